"""The forward and the backward pass of a graph that Dynamo captured."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import fx
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import CheckpointPolicy

from .._arrays import to_torch
from .._device import DeviceArray, Place
from .._program import Source
from . import devices, eager_ops, linalg, weights
from .decompositions import get_decompositions, is_draw
from .linalg import Argument
from .names import Label, Names
from .plain_graphs import PlainGraph
from .private import aot_autograd, default_partition, descriptors, make_boxed_func
from .real_graphs import make_real
from .sizes import SYMBOLIC, Sizes

_SEEN = descriptors.PlainAOTOutput | descriptors.IntermediateBaseAOTOutput


@dataclass(frozen=True)
class Export:
    """How a graph becomes a module."""

    has_edges: bool = False
    """Whether it marks the tensors that eager mode stores."""
    rounds_all_types: bool = False
    """Whether f32 stands for a format too, and not only the dtypes of `carriers`."""
    carriers: dict[torch.dtype, torch.dtype] = field(default_factory=dict)
    """With edges, the type in which the module computes each of these dtypes."""
    proxy: torch.dtype | None = None
    """The dtype whose tensors are passed as their carriers, in and out."""
    knows_types: bool = True
    """Whether the module will only get arguments of the types that it is lowered with."""
    proxies: Collection[str] = ()
    """MLIR's names of the types that stand for a format in the module itself."""
    names_linears: bool = False
    """Whether it says which weight each product of a linear layer belongs to."""
    saves_parameters: bool = False
    """Whether a backward pass gets the parameters themselves, and not what a forward one rounded."""
    repeats_rounding: bool = False
    """Whether it then only rounds them as the forward pass did, which is cheaper than a copy."""


class Pass:
    def __init__(
        self, module: fx.GraphModule, direction: str, names: Names, export: Export
    ) -> None:
        self.module, self.direction, self.names, self._export = module, direction, names, export
        self._placeholders = module.graph.find_nodes(op="placeholder")
        self._results = module.graph.output_node().meta["desc"]
        self._passed_on: dict[int, int] = {}
        """For each result that is a saved parameter, its position among the arguments."""
        if export.saves_parameters:
            places = {
                x: at
                for at, x in enumerate(self._placeholders)
                if x.meta.get("fmt_role") == "weight"
            }
            for at, node in enumerate(module.graph.output_node().args[0]):
                if (
                    isinstance(self._results[at], descriptors.SavedForBackwardsAOTOutput)
                    and node in places
                ):
                    self._passed_on[at] = places[node]
        results = (node.meta.get("val") for node in module.graph.output_node().all_input_nodes)
        self._result_devices = {each.device for each in results if isinstance(each, torch.Tensor)}

    def with_module(self, module: fx.GraphModule) -> "Pass":
        """Takes a part of this one's."""
        return Pass(module, self.direction, self.names, self._export)

    def _describe(self, node: fx.Node, value: Any, is_rounded: Callable[[int], bool]) -> Argument:
        descriptor = node.meta.get("desc")
        label, role = self.names.label_port(descriptor), node.meta.get("fmt_role", "activation")
        needs_rounding = not node.meta.get("fmt_is_rounded")
        if "fmt_source" in node.meta and self.direction == "backward":
            made = node.meta["fmt_source"]
            line = made.line if self._export.has_edges else None
            label = dataclasses.replace(label, classes=made.classes, line=line, scope=made.scope)
            needs_rounding = isinstance(descriptor, descriptors.TangentAOTInput) or (
                role == "weight" and self._export.saves_parameters
            )
        elif isinstance(descriptor, descriptors.PlainAOTInput):
            needs_rounding = not is_rounded(descriptor.idx)
        dtype = (
            value.dtype.to_real() if self._export.knows_types and torch.is_tensor(value) else None
        )
        is_repeated = (
            self._export.repeats_rounding and self.direction == "backward" and role == "weight"
        )
        return Argument(label, role, dtype, needs_rounding, not is_repeated)

    def lower(
        self,
        args: Sequence[Any],
        is_rounded: Callable[[int], bool] = lambda _: False,
        is_dynamic: bool = False,
    ) -> tuple[PlainGraph, Source]:
        """`is_rounded` tells of each argument of Dynamo's graph whether emulation made it."""
        plain = PlainGraph(self.module, args, self._export.carriers, is_dynamic, self._passed_on)
        arguments, draws = [], 0
        for each in plain.inputs:
            if isinstance(each, int):
                arguments.append(self._describe(self._placeholders[each], args[each], is_rounded))
            else:
                arguments.append(Argument(Label(f"random[{draws}]"), "activation", None, True))
                draws += 1
        results = [
            self.names.label_port(descriptor)
            for descriptor, output in zip(self._results, plain.outputs, strict=True)
            if isinstance(output, fx.Node)
        ]
        return plain, linalg.lower(
            plain, self.names, self.direction, arguments, results, self._export.proxies
        )

    def find_place(self, args: Sequence[Any]) -> Place | None:
        """A GPU runs the whole pass if one of its arguments or results is there."""
        tensors = (each.device for each in args if isinstance(each, torch.Tensor))
        return devices.find_place([*tensors, *self._result_devices])

    def get_arguments(
        self, plain: PlainGraph, args: Sequence[Any], place: Place | None = None
    ) -> list[Any]:
        """Without a `place`, they are copied to the host."""
        values = [args[each] if isinstance(each, int) else each() for each in plain.inputs]
        return [devices.to_array(value, place) for value in values]

    def get_outputs(self, plain: PlainGraph, args: Sequence[Any], arrays: list[Any]) -> list[Any]:
        """The results of the program, as PyTorch expects them."""
        get_sizes = functools.cache(lambda: Sizes(self.module.graph, args))
        tensors = (x.owner if isinstance(x, DeviceArray) else to_torch(x) for x in arrays)
        results, outputs = zip(tensors, plain.types, strict=True), []
        for each, descriptor in zip(plain.outputs, self._results, strict=True):
            if not isinstance(each, fx.Node):
                # Autograd marks the tensors that it gets, so an empty one must be new, too.
                is_size = isinstance(each, SYMBOLIC)
                outputs.append(get_sizes().evaluate(each) if is_size else copy.copy(each))
                continue
            tensor, dtype = next(results)
            if tensor.device != each.meta["fmt_device"]:
                tensor = tensor.to(each.meta["fmt_device"])
            if dtype == torch.uint8:
                tensor = tensor.to(dtype)
            elif each.meta.get("fmt_stored") and plain.narrow.get(each) not in (
                None,
                self._export.proxy,
            ):
                tensor = tensor.to(plain.narrow[each])
            # PyTorch or the user may take a view of it.
            if isinstance(descriptor, _SEEN) and not each.meta["fmt_is_contiguous"]:
                # The elements of a broadcast overlap, so it comes out dense.
                like = get_sizes().make_like(each.meta["val"], tensor.dtype, "meta")
                tensor = torch.empty_like(like, device=tensor.device).copy_(tensor)
            outputs.append(torch.view_as_complex(tensor) if each.meta["fmt_is_complex"] else tensor)
        for result, argument in self._passed_on.items():
            outputs[result] = args[argument]
        return outputs

    def run_as_written(self, args: Sequence[Any]) -> Sequence[Any]:
        traced = [node.meta["val"] for node in self._placeholders]
        pairs = zip(args, traced, strict=True)
        return self.module(*(x.to(like.dtype) if torch.is_tensor(x) else x for x, like in pairs))

    def select_seen(self, outputs: Sequence[Any]) -> list[Any]:
        """Of the outputs, those tensors that are not only saved for the backward pass."""
        seen = _SEEN | descriptors.GradAOTOutput | descriptors.InputMutationAOTOutput
        pairs = zip(outputs, self._results, strict=True)
        return [each for each, kind in pairs if isinstance(kind, seen) and torch.is_tensor(each)]

    def get_mutated_inputs(self) -> list[int]:
        """Their positions among the arguments of Dynamo's graph."""
        return [
            each.mutated_input.idx
            for each in self._results
            if isinstance(each, descriptors.InputMutationAOTOutput)
            and isinstance(each.mutated_input, descriptors.PlainAOTInput)
        ]


def _annotate(graph: fx.Graph, names: Names, export: Export) -> None:
    """Notes what only the whole graph shows, before it is split."""
    for node in graph.nodes:
        # PyTorch adds this for a quotient of Python floats, once it has decomposed the graph.
        if node.target == torch.ops.aten.true_divide.Tensor:
            node.target = torch.ops.aten.div.Tensor
        descriptor = node.meta.get("desc") if node.op == "placeholder" else None
        if isinstance(descriptor, descriptors.TangentAOTInput):
            # A gradient belongs to the op that it enters.
            user = next((each for each in node.users if each.op != "output"), node)
            label = names.label_op(user, "backward")
            scope, role = label.name, "gradient"
        elif descriptor:
            label = names.label_port(descriptor)
            scope = f"forward/{label.name.rpartition('.')[0]}/"
            role = "gradient" if label.name.endswith(".grad") else "activation"
            role = "weight" if names.is_weight(descriptor) else role
            node.meta["fmt_number"] = names.is_number(descriptor)
        else:
            label = names.label_op(node, "forward")
            is_weight = eager_ops.rearranges(node) and node.args[0].meta["fmt_role"] == "weight"
            scope, role = label.name, "weight" if is_weight else "activation"
        node.meta |= {"fmt_source": dataclasses.replace(label, scope=scope), "fmt_role": role}
    if export.names_linears:
        weights.name_linears(graph)
    if export.saves_parameters:
        weights.save_parameters(graph, repeats_casts=not export.repeats_rounding)
    if export.has_edges:
        eager_ops.mark_stored(graph)


def split(
    module: fx.GraphModule,
    examples: Sequence[Any],
    names: Names,
    export: Export,
    compile_pass: Callable[[Pass], Callable[..., Any]],
) -> Any:
    """Compiles a captured graph into calls of what `compile_pass` gives for each of its passes."""

    def get_compiler(direction: str) -> Callable[..., Any]:
        return lambda half, _: make_boxed_func(compile_pass(Pass(half, direction, names, export)))

    def compile_inference(whole: fx.GraphModule, args: Any) -> Any:
        make_real(whole)
        _annotate(whole.graph, names, export)
        return get_compiler("forward")(whole, args)

    def partition(joint: fx.GraphModule, *args: Any, **kwargs: Any) -> Any:
        make_real(joint)
        _annotate(joint.graph, names, export)
        # A checkpoint saves its random numbers, as a program cannot draw them again.
        for node in joint.graph.nodes:
            if is_draw(node.target) and "recompute" in node.meta:
                node.meta["recompute"] = CheckpointPolicy.MUST_SAVE
        return default_partition(joint, *args, **kwargs)

    def is_narrow(dtype: torch.dtype) -> bool:
        return export.rounds_all_types or dtype in export.carriers

    eager_ops.specialize_divided_floats(module.graph)
    decompositions = eager_ops.take_floats(get_decompositions())
    if export.has_edges:
        decompositions = eager_ops.track_ops(decompositions, is_narrow)
    if export.proxy:
        for each in module.modules():
            if isinstance(each, fx.GraphModule):
                eager_ops.keep_literals_wide(each.graph, export.proxy)
                each.recompile()
    compile_graph = aot_autograd(
        fw_compiler=get_compiler("forward"),
        bw_compiler=get_compiler("backward"),
        inference_compiler=compile_inference,
        partition_fn=partition,
        decompositions=decompositions,
    )
    # The fused kernels of attention and of recurrent layers have no decomposition.
    with sdpa_kernel(SDPBackend.MATH), torch.backends.mkldnn.flags(False, None, None, None):
        return compile_graph(module, examples)
