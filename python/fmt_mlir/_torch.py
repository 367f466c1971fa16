"""The PyTorch front end: a backend for torch.compile."""

import atexit
import copy
import functools
import logging
import warnings
import weakref
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._dynamo.callback import on_compile_end
from torch._dynamo.utils import counters
from torch._functorch._aot_autograd import descriptors
from torch._functorch.aot_autograd import make_boxed_func
from torch._functorch.partitioners import default_partition
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import CheckpointPolicy

from ._arrays import to_numpy, to_torch
from ._capi import Array, EmulationWarning, Error, default_floats
from ._decompositions import get_decompositions, is_draw
from ._emulator import Emulator, Options, find_unused_rules, get_other_warnings
from ._fx import StaticGraph, spell_path
from ._program import Program, Source
from ._report import Layout, Report

_RECOMPILATIONS = 8
_GAP = (
    "torch.compile cannot capture a part of the model, and runs that without emulation; "
    "fullgraph=True makes this an error that shows the place. The reason: "
)


def _count_gaps() -> Counter[str]:
    """Why Dynamo has left code to PyTorch, in this whole process."""
    return counters["graph_break"] + counters["unimplemented"]


def _warn_of_recompile_limit(record: logging.LogRecord) -> bool:
    """Only its log tells that Dynamo has stopped compiling a function."""
    if _backends and str(record.msg).startswith("torch._dynamo hit config."):
        warnings.warn(_GAP + record.getMessage(), EmulationWarning, stacklevel=1)
    return True


_backends: "weakref.WeakSet[Backend]" = weakref.WeakSet()
logging.getLogger("torch._dynamo.convert_frame").addFilter(_warn_of_recompile_limit)


@atexit.register
def _give_held_warnings() -> None:
    for backend in _backends:
        backend._warn_of_unused_rules()


def _avoid_fused_layers() -> None:
    """In inference, PyTorch's transformer layers are one op, which has no decomposition."""
    torch.backends.mha.set_fastpath_enabled(False)


def _spell(descriptor: Any, inputs: list[str]) -> str:
    """What a user calls an argument or a result of a graph."""
    match descriptor:
        case descriptors.PlainAOTInput():
            return inputs[descriptor.idx]
        case descriptors.PlainAOTOutput():
            return f"output[{descriptor.idx}]"
        case descriptors.GradAOTOutput():
            return _spell(descriptor.grad_of, inputs) + ".grad"
        case descriptors.TangentAOTInput():
            return _spell(descriptor.output, inputs) + ".grad"
        case descriptors.InputMutationAOTOutput():
            return _spell(descriptor.mutated_input, inputs)
    return "saved"


class _Pass:
    """The forward or the backward half of a graph that Dynamo captured."""

    def __init__(self, module: fx.GraphModule, direction: str, inputs: list[str]) -> None:
        self.module, self.direction, self._inputs = module, direction, inputs
        self.may_narrow = direction == "backward"
        """Whether the types of its gradients are still to be checked."""

    def lower(self, args: Sequence[Any]) -> tuple[StaticGraph, Source]:
        graph = self.module.graph
        taken = [node.meta.get("desc") for node in graph.find_nodes(op="placeholder")]
        given = graph.output_node().meta["desc"]
        names = ([_spell(each, self._inputs) for each in side] for side in (taken, given))
        static = StaticGraph(self.module, args)
        return static, static.lower(self.direction, *names)

    def keeps_strides(self) -> list[bool]:
        """For each result, whether PyTorch or the user may take a view of it."""
        seen = descriptors.PlainAOTOutput | descriptors.IntermediateBaseAOTOutput
        return [isinstance(each, seen) for each in self.module.graph.output_node().meta["desc"]]


def _restride(tensor: Any, node: fx.Node) -> Any:
    """Lays a result out as eager mode does."""
    like = node.meta["val"]
    if like.is_contiguous():
        return tensor
    # The elements of a broadcast overlap, so it comes out dense.
    strides = torch.empty_like(like).stride()
    return torch.empty_strided(tensor.shape, strides, dtype=tensor.dtype).copy_(tensor)


def _partition(joint: fx.GraphModule, *args: Any, **kwargs: Any) -> Any:
    """Saves the random numbers of a checkpoint, as a program cannot draw them again."""
    for node in joint.graph.nodes:
        if is_draw(node.target) and "recompute" in node.meta:
            node.meta["recompute"] = CheckpointPolicy.MUST_SAVE
    return default_partition(joint, *args, **kwargs)


def _get_arguments(static: StaticGraph, args: Sequence[Any]) -> list[Array]:
    tensors = [args[position] for position in static.positions]
    if devices := {tensor.device.type for tensor in tensors} - {"cpu"}:
        raise Error(f"emulation runs on the CPU, but a tensor is on {min(devices)}")
    return [to_numpy(tensor) for tensor in tensors + [draw() for draw in static.draws]]


def _split(module: fx.GraphModule, examples: Sequence[Any], run: Callable[..., Any]) -> Any:
    """Compiles a captured graph into calls of `run(its_pass, *args)`."""
    placeholders = module.graph.find_nodes(op="placeholder")
    inputs = [spell_path(node._dynamo_source.name) for node in placeholders]

    def get_compiler(direction: str) -> Callable[..., Any]:
        return lambda half, _: make_boxed_func(
            functools.partial(run, _Pass(half, direction, inputs))
        )

    split = aot_autograd(
        fw_compiler=get_compiler("forward"),
        bw_compiler=get_compiler("backward"),
        partition_fn=_partition,
        decompositions=get_decompositions(),
    )
    # The fused kernels of attention and of recurrent layers have no decomposition.
    with sdpa_kernel(SDPBackend.MATH), torch.backends.mkldnn.flags(False, None, None, None):
        return split(module, examples)


def _warn_of_narrowing(types: Sequence[Any], gradients: Sequence[Array]) -> None:
    """Autograd gives a gradient the type of its tensor, even if that is a proxy."""
    for dtype, gradient in zip(types, gradients, strict=True):
        if dtype != to_torch(gradient).dtype:
            warnings.warn(
                f"PyTorch rounds the gradients of {dtype} tensors to that type again, uncounted; "
                "keep the parameters in float32, and run the model under torch.autocast",
                EmulationWarning,
                stacklevel=1,
            )
            return


class Backend(Emulator):
    """Each graph is compiled once for each set of sizes. `history` has one report for each run."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._options = options
        self._layouts: list[Layout] = []
        self._rules_checked = False
        _backends.add(self)
        # Dynamo's limits count a function's compilations for all backends together.
        config: Any = torch._dynamo.config
        config.recompile_limit += _RECOMPILATIONS
        config.accumulated_recompile_limit += _RECOMPILATIONS
        config.allow_rnn = True
        _avoid_fused_layers()
        self._gaps = _count_gaps()
        # Dynamo may capture nothing at all, and so never call this backend.
        check = weakref.WeakMethod(self._check_before_first_run)
        on_compile_end(lambda _: (method := check()) and method())

    def __deepcopy__(self, memo: Any) -> "Backend":
        """The copy of a compiled module reports to the same backend."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Backend, (self._options,)

    def _check_before_first_run(self) -> None:
        if not self._prepared:
            self._warn_of_gaps()

    @property
    def report(self) -> Report:
        """The sum of `history`, because one step is several graphs."""
        self._warn_of_gaps()
        self._warn_of_unused_rules()
        return self.total

    def __call__(self, module: fx.GraphModule, examples: Sequence[Any], **settings: Any) -> Any:
        if settings:
            raise Error(
                f"torch.compile's {min(settings)}= is for its own compiler; give options to "
                "fm.torch_backend"
            )
        reason = module.compile_subgraph_reason
        if reason.graph_break:
            self._gaps, place = _count_gaps(), reason.user_stack[-1]
            message = _GAP + reason.reason.partition("\n")[0]
            warnings.warn_explicit(message, EmulationWarning, place.filename, place.lineno)
        return _split(module, examples, self._run_pass)

    def _warn_of_gaps(self) -> None:
        """Dynamo tells a backend nothing when it gives up on a whole function."""
        before, self._gaps = self._gaps, _count_gaps()
        for reason in self._gaps - before:
            warnings.warn(_GAP + reason.partition("\n")[0], EmulationWarning, stacklevel=1)

    def _select_warnings(self, layout: Layout) -> list[str]:
        self._layouts.append(layout)
        return get_other_warnings(layout)

    def _warn_of_unused_rules(self) -> None:
        """Waits for a whole step, as a rule may be meant for one of its later graphs."""
        if self._layouts and not self._rules_checked:
            self._rules_checked = True
            for message in find_unused_rules(self._layouts):
                warnings.warn(message, EmulationWarning, stacklevel=1)

    @default_floats()
    def _run_pass(self, half: _Pass, *args: Any) -> list[Any]:
        def prepare() -> tuple[StaticGraph, Program]:
            static, source = half.lower(args)
            return static, self._compile(source)

        self._warn_of_gaps()
        sizes = tuple(getattr(value, "shape", value) for value in args)
        if (half, sizes) in self._prepared:
            self._warn_of_unused_rules()
        static, program = self._prepare_once((half, sizes), prepare)
        arrays = self._run(program, _get_arguments(static, args))
        # The program gives uint8 as int64.
        results = (
            to_torch(array).to(dtype) if dtype == torch.uint8 else to_torch(array)
            for array, dtype in zip(arrays, static.types, strict=True)
        )
        # Autograd marks the tensors that it gets, so an empty result must be a new one, too.
        outputs = [
            next(results) if isinstance(each, fx.Node) else copy.copy(each)
            for each in static.outputs
        ]
        for index, keeps in enumerate(half.keeps_strides()):
            if keeps and isinstance(static.outputs[index], fx.Node):
                outputs[index] = _restride(outputs[index], static.outputs[index])
        if half.may_narrow:
            half.may_narrow = False
            _warn_of_narrowing(static.types, arrays)
        return outputs


def capture(
    model: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[Source, list[Array]]:
    """The module of one forward pass, and its arguments."""

    class Captured(Exception):
        """Ends the call before it changes the model's buffers."""

    def stop(half: _Pass, *values: Any) -> None:
        static, source = half.lower(values)
        raise Captured(source, _get_arguments(static, values))

    _avoid_fused_layers()
    # Dynamo limits how often it compiles one function, so each export gets a cache of its own.
    compiled = torch.compile(
        model,
        backend=lambda module, examples: _split(module, examples, stop),
        fullgraph=True,
        dynamic=False,
        isolate_recompiles=True,
    )
    try:
        with torch.no_grad():
            compiled(*args, **kwargs)
    except Captured as captured:
        return captured.args[0], captured.args[1]
    raise Error("the model computes nothing with tensors, so there is nothing to export")
