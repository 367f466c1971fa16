"""Captures a call of a PyTorch function or module as one graph, and runs that emulated."""

import contextlib
import contextvars
import functools
import itertools
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import torch
from torch import fx
from torch._dynamo.exc import BackendCompilerFailed, FailOnRecompileLimitHit, TorchDynamoException
from torch._dynamo.utils import counters
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from ._eager_ops import is_float
from ._emulator import Engine, warn
from ._report import Report
from ._sizes import DataDependentError
from ._stand_ins import get_carrier, get_link, refresh
from ._torch_names import Known, Names, Place
from ._torch_notes import find_notes
from ._torch_passes import Pass, split
from ._torch_runner import Runner, choose_export

_MAX_RECOMPILATIONS = 256
_DEPENDS_ON_DATA = "a size or a number depends on a tensor's values"
_numbers = itertools.count()
is_capturing = contextvars.ContextVar("is_capturing", default=False)


class NotCapturedError(Exception):
    """Dynamo cannot make one graph of the call. Nothing of it has run."""


def _call(function: Any, args: Any, kwargs: Any) -> Any:
    if not torch.compiler.is_dynamo_compiling():
        raise NotCapturedError("torch.compile is turned off")
    return function(*args, **kwargs)


@contextlib.contextmanager
def compiler_settings(has_edges: bool) -> Iterator[None]:
    dynamo = {
        "recompile_limit": _MAX_RECOMPILATIONS,
        "allow_rnn": True,
        # These split an op such as `addcmul_`, which eager mode runs as one.
        "enable_dynamo_decompositions": not has_edges,
    }
    # Backends read these to find what Dynamo has left unemulated, which nothing here is.
    gaps = {key: counters[key].copy() for key in ("graph_break", "unimplemented")}
    had_fast_path = torch.backends.mha.get_fastpath_enabled()
    # In inference, PyTorch's transformer layers are one op, which has no decomposition.
    torch.backends.mha.set_fastpath_enabled(False)
    token = is_capturing.set(True)
    try:
        # A backward pass is meant to run outside of autocast.
        with (
            torch._dynamo.config.patch(dynamo),
            torch._functorch.config.patch(backward_pass_autocast="off"),
        ):
            yield
    finally:
        is_capturing.reset(token)
        counters.update(gaps)
        torch.backends.mha.set_fastpath_enabled(had_fast_path)


class Host(Protocol):
    """The call that is running."""

    def get_known(self) -> Known: ...

    def record(self, report: Report) -> None:
        """Takes the report of each pass that runs."""

    def make_result(self, carrier: Any) -> Any:
        """Gives the stand-in of a graph's result."""


class Graphs:
    """The graphs of the calls at one place in a model."""

    def __init__(self, engine: Engine, place: Place, host: Host) -> None:
        self._engine, self._place, self._host = engine, place, host
        self._export = choose_export(engine)
        # Dynamo keeps its graphs, and what it learns of sizes, for each code object.
        code = _call.__code__.replace(co_name=f"emulated{next(_numbers)}")
        self._compiled = torch.compile(
            types.FunctionType(code, dict(globals())), backend=self._compile, fullgraph=True
        )

    def __call__(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        try:
            return self._compiled(function, args, kwargs)
        except BackendCompilerFailed as failure:
            if isinstance(failure.inner_exception, GuardOnDataDependentSymNode):
                raise NotCapturedError(_DEPENDS_ON_DATA) from failure
            raise failure.inner_exception from None
        except (TorchDynamoException, FailOnRecompileLimitHit, DataDependentError) as error:
            raise NotCapturedError(str(error).partition("\n")[0]) from error

    def _warn_of_uncast_weights(self, examples: Sequence[Any], names: Names) -> None:
        port = self._engine.port
        for index, value in enumerate(examples if port and not port.is_autocast else ()):
            if isinstance(value, torch.nn.Parameter) and is_float(value) and not get_link(value):
                warn(
                    f"dtype= did not find the parameter {names.get_input_name(index)} before the "
                    f"call, so it stays {value.dtype}; pass its module as an argument"
                )
                return

    def _compile(self, module: fx.GraphModule, examples: Sequence[Any]) -> Callable[..., Any]:
        if any(node.meta.get("unbacked_bindings") for node in module.graph.nodes):
            raise NotCapturedError(_DEPENDS_ON_DATA)
        names = Names(module, examples, self._host.get_known(), self._place)
        self._warn_of_uncast_weights(examples, names)
        notes, proxy = find_notes(module.graph, self._engine), self._export.proxy
        mutated: list[int] = []
        rounded: tuple[bool, ...] = ()

        def run_pass(runner: Runner, is_backward: bool, *args: Any) -> list[Any]:
            outputs, report = runner.run(args, () if is_backward else rounded)
            self._host.record(runner.judge(report, outputs) if is_backward else report)
            return outputs

        def compile_pass(half: Pass) -> Callable[..., Any]:
            is_backward = half.direction == "backward"
            mutated.extend(half.get_mutated_inputs())
            runner = Runner(self._engine, half, True, () if is_backward else notes)
            return functools.partial(run_pass, runner, is_backward)

        values = [each.meta.get("example_value") for each in module.graph.output_node().args[0]]
        gives_proxy = [getattr(each, "dtype", None) == proxy for each in values]
        compiled = split(module, examples, names, self._export, compile_pass)
        if not proxy:
            return compiled

        def run_on_carriers(*args: Any) -> list[Any]:
            nonlocal rounded
            rounded = tuple(bool(link and link.is_rounded) for link in map(get_link, args))
            carriers = list(map(get_carrier, args))
            results = compiled(*carriers)
            for index in mutated:
                if get_link(args[index]):
                    refresh(args[index])
            # An op that works in place gives its argument.
            stand_ins = dict(zip(map(id, carriers), args, strict=True))
            for each in itertools.compress(results, gives_proxy):
                if id(each) not in stand_ins:
                    stand_ins[id(each)] = self._host.make_result(each)
            pairs = zip(results, gives_proxy, strict=True)
            return [stand_ins[id(each)] if is_proxy else each for each, is_proxy in pairs]

        return run_on_carriers
