"""Captures a call of a PyTorch function or module as one graph, and runs that emulated."""

import contextlib
import contextvars
import functools
import itertools
import types
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from .._capi import warn
from .._emulator import Engine
from .._formats import Format
from .._report import Report
from . import private
from .eager_ops import is_float
from .names import Known, Names, Place
from .notes import find_notes
from .passes import Pass, split
from .private import (
    BackendCompilerFailed,
    FailOnRecompileLimitHit,
    TorchDynamoException,
    counters,
    reset_code,
    tree_leaves,
)
from .runner import Runner, choose_export, remember_scales, warn_of_narrowing
from .settings import capture_layers, configure
from .sizes import DataDependentError
from .stages import check_sizes
from .stand_ins import get_carrier, get_link, refresh
from .undo import undoing
from .waits import stopwatch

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
    # Backends read these to find what Dynamo has left unemulated, which nothing here is.
    gaps = {key: counters[key].copy() for key in ("graph_break", "unimplemented")}
    with (
        undoing(counters.update, gaps),
        undoing(is_capturing.set, is_capturing.get(), is_shared=False),
        # Its decompositions split an op such as `addcmul_`, which eager mode runs as one.
        capture_layers(
            recompile_limit=_MAX_RECOMPILATIONS, enable_dynamo_decompositions=not has_edges
        ),
        # A backward pass is meant to run outside of autocast.
        configure(private.functorch_config, backward_pass_autocast="off"),
    ):
        is_capturing.set(True)
        yield


class Host(Protocol):
    """The call that is running."""

    engine: Engine

    def get_known(self) -> Known: ...

    def record(self, report: Report) -> None:
        """Takes the report of each pass that runs."""

    def make_result(self, carrier: Any, is_rounded: bool) -> Any:
        """Gives the stand-in of a graph's result."""

    def forbid_writes(self, copy: Any) -> None:
        """Takes a result that in eager mode is a view of an argument."""


def _warn_of_uncast_weights(examples: Sequence[Any], names: Names, known: Known) -> None:
    for index, value in enumerate(examples):
        is_weight = isinstance(value, torch.nn.Parameter) or id(value) in known.captured
        if is_weight and is_float(value) and not get_link(value):
            warn(
                f"dtype= did not cast {names.get_input_name(index)}, so what meets it runs in "
                f"{value.dtype} without emulation; pass it, or its module, as an argument"
            )
            return


def _copy_views_of_bits(module: fx.GraphModule, proxy: torch.dtype) -> list[int]:
    """Copies the results that view a `proxy` argument as another type, and gives their places.

    PyTorch would take such a view from the carrier, which has other bits.
    """

    def list_aliased(node: fx.Node) -> list[fx.Node]:
        return [
            each
            for each in node.all_input_nodes
            for own in tensors[node]
            if any(private.is_alias_of(own, other) for other in tensors[each])
        ]

    graph = module.graph
    tensors = {
        node: list(filter(torch.is_tensor, tree_leaves(node.meta.get("example_value"))))
        for node in graph.nodes
    }
    given = {x for x in graph.nodes if x.op == "placeholder" and tensors[x]}
    given = {node for node in given if tensors[node][0].dtype == proxy}
    bits: set[fx.Node] = set()
    for node in graph.nodes:
        if sources := given.intersection(list_aliased(node)):
            given.add(node)
            if sources & bits or any(x.dtype.to_real() != proxy for x in tensors[node]):
                bits.add(node)
    end = graph.output_node()
    places = [place for place, node in enumerate(end.args[0]) if node in bits]
    for node in dict.fromkeys(end.args[0][place] for place in places):
        with graph.inserting_before(end):
            copy = graph.call_method("clone", (node,))
        copy.meta = dict(node.meta)
        end.replace_input_with(node, copy)
    module.recompile()
    return places


class _Graph:
    """One graph, which runs on the carriers of its arguments.

    Dynamo keeps it for as long as it likes, so it must not keep the host, and with that the model.
    """

    def __init__(
        self, host: "weakref.ref[Host]", place: Place, module: fx.GraphModule, examples: Any
    ) -> None:
        self._host = host
        self._engine, known = self._get_host().engine, self._get_host().get_known()
        names, port = Names(module, examples, known, place), self._engine.port
        if port and not port.is_autocast:
            _warn_of_uncast_weights(examples, names, known)
        self._notes, export = find_notes(module.graph, self._engine), choose_export(self._engine)
        self._proxy = export.proxy
        values = [each.meta.get("example_value") for each in module.graph.output_node().args[0]]
        self._gives_proxy = [getattr(each, "dtype", None) == self._proxy for each in values]
        self._copies = _copy_views_of_bits(module, self._proxy) if self._proxy else []
        self._mutated: list[int] = []
        # These describe the arguments of the last call.
        self._rounded: tuple[bool, ...] = ()
        self._narrow_type: torch.dtype | None = None
        self._compiled = split(module, examples, names, export, self._compile_pass)

    def _get_host(self) -> Host:
        host = self._host()
        assert host, "only its host traces a graph and runs its forward pass"
        return host

    def _compile_pass(self, half: Pass) -> Callable[..., Any]:
        if half.direction == "backward":
            return functools.partial(self._run_backward, Runner(self._engine, half, True))
        check_sizes(half.module.graph)
        self._mutated = half.get_mutated_inputs()
        return functools.partial(self._run_forward, Runner(self._engine, half, True, self._notes))

    def _run_forward(self, runner: Runner, *args: Any) -> list[Any]:
        if not runner.has_run:
            stopwatch.charge(self._engine)
        outputs, report = runner.run(args, self._rounded)
        self._get_host().record(report)
        return outputs

    def _run_backward(self, runner: Runner, *args: Any) -> list[Any]:
        port = self._engine.port
        if (
            port
            and self._narrow_type
            and not runner.has_run
            and Format(self._narrow_type) != port.format
        ):
            warn_of_narrowing(self._narrow_type)
        outputs, report = runner.run(args)
        if host := self._host():
            host.record(runner.judge(report, outputs))
        return outputs

    def _call(self, args: Sequence[Any]) -> Sequence[Any]:
        results = self._compiled(*args)
        remember_scales(self._engine, results)
        return results

    def run(self, *args: Any) -> Sequence[Any]:
        if not self._proxy:
            return self._call(args)
        links, carriers = list(map(get_link, args)), list(map(get_carrier, args))
        self._rounded = tuple(bool(link and link.is_rounded) for link in links)
        trained = (each.dtype for each in carriers if getattr(each, "requires_grad", False))
        self._narrow_type = next((dtype for dtype in trained if dtype.itemsize == 2), None)
        results = self._call(carriers)
        for index in self._mutated:
            if links[index]:
                refresh(args[index])
        for index in self._copies:
            self._get_host().forbid_writes(results[index])

        def is_rounded(result: Any) -> bool:
            """PyTorch takes a view of an argument from the argument, and not from the program."""
            return private.get_base(result) is None or not any(
                link and not link.is_rounded and private.is_alias_of(link.carrier, result)
                for link in links
            )

        # An op that works in place gives its argument.
        stand_ins = dict(zip(map(id, carriers), args, strict=True))
        for each in itertools.compress(results, self._gives_proxy):
            if id(each) not in stand_ins:
                stand_ins[id(each)] = self._get_host().make_result(each, is_rounded(each))
        pairs = zip(results, self._gives_proxy, strict=True)
        return [stand_ins[id(each)] if is_proxy else each for each, is_proxy in pairs]


class Graphs:
    """The graphs of the calls at one place in a model.

    Only those of one op may have sizes that depend on values. A larger graph would be compiled
    again for each such size, and all of its backward pass too.
    """

    def __init__(self, host: Host, place: Place, is_one_op: bool) -> None:
        weak_host, self._engine = weakref.ref(host), host.engine

        def compile_graph(module: fx.GraphModule, examples: Any) -> Any:
            if not is_one_op and any(x.meta.get("unbacked_bindings") for x in module.graph.nodes):
                raise NotCapturedError(_DEPENDS_ON_DATA)
            return _Graph(weak_host, place, module, examples).run

        # Dynamo keeps its graphs, and what it learns of sizes, for each code object.
        code = _call.__code__.replace(co_name=f"emulated{next(_numbers)}")
        weakref.finalize(self, reset_code, code).atexit = False
        self._compiled = torch.compile(
            types.FunctionType(code, dict(globals())),
            backend=compile_graph,
            fullgraph=True,
        )

    def __call__(self, function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        stopwatch.restart()
        try:
            return self._compiled(function, args, kwargs)
        except BackendCompilerFailed as failure:
            stopwatch.charge(self._engine)
            if isinstance(
                failure.inner_exception, GuardOnDataDependentSymNode | DataDependentError
            ):
                raise NotCapturedError(_DEPENDS_ON_DATA) from failure
            raise failure.inner_exception from None
        except (TorchDynamoException, FailOnRecompileLimitHit, DataDependentError) as error:
            stopwatch.charge(self._engine)
            raise NotCapturedError(str(error).partition("\n")[0]) from error
