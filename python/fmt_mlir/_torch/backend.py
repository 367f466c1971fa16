"""A backend for torch.compile, and the export of one call."""

import atexit
import contextlib
import contextvars
import functools
import inspect
import logging
import sys
import warnings
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode
from torch.utils.weak import WeakTensorKeyDictionary

from .._capi import Array, EmulationWarning, Error, warn
from .._emulator import Emulator, Engine
from .._options import Options
from .._program import Source
from .._report import Report
from . import devices, private
from .graphs import is_capturing
from .names import Known, Names
from .notes import find_notes
from .passes import Export, Pass, split
from .private import OptimizedModule, callback_handler, counters, innermost_backend, tree_leaves
from .runner import Runner, choose_export
from .settings import capture_layers
from .sizes import DataDependentError
from .stages import check_sizes
from .undo import undoing
from .waits import stopwatch

_RECOMPILATIONS = 8
_CAN_ISOLATE = "isolate_recompiles" in inspect.signature(torch.compile).parameters
_NO_LIMITS = {"recompile_limit": sys.maxsize, "accumulated_recompile_limit": sys.maxsize}
_is_in_call = contextvars.ContextVar("_is_in_call", default=False)
_GAP = (
    "torch.compile cannot capture a part of the model, and runs that without emulation; "
    "fullgraph=True makes this an error that shows the place, and fm.emulate(model, ...) emulates "
    "such parts too. The reason: "
)
_SELECTION_KINDS = ("Dynamic shape operator", "Dynamic shape operator (no meta kernel)")
_SELECTION_GAP = (
    "torch.compile leaves an op whose size depends on values to PyTorch, which runs it without "
    "emulation; fullgraph=True captures a selection such as x[mask], and so does "
    "fm.emulate(model, ...)"
)


def _describe_gap(reason: str) -> str:
    """Dynamo puts the kind of a graph break on the first line of its reason."""
    kind = reason.partition("\n")[0]
    return _SELECTION_GAP if kind in _SELECTION_KINDS else _GAP + kind


def _count_gaps() -> Counter[str]:
    """Why Dynamo has left code to PyTorch, in this whole process."""
    return counters["graph_break"] + counters["unimplemented"]


def _warn_of_recompile_limit(record: logging.LogRecord) -> bool:
    """Only its log tells that Dynamo has stopped compiling: with the one warning of `_compile`."""
    if (
        _backends
        and not is_capturing.get()
        and (record.funcName, record.levelno) == (private.FRAME_COMPILER, logging.WARNING)
    ):
        warn(_GAP + record.getMessage())
    return True


_backends: "weakref.WeakSet[Backend]" = weakref.WeakSet()
logging.getLogger(private.FRAME_LOGGER).addFilter(_warn_of_recompile_limit)


@atexit.register
def _warn_of_idle_backends() -> None:
    """Dynamo skips PyTorch's own modules in `model.compile()`, and tells no one."""
    if any(each._is_installed and not each._has_graphs for each in _backends):
        warn(
            "torch.compile captured nothing for a backend of fm.torch_backend, so whatever ran "
            "was not emulated; use fm.emulate(model, ...)"
        )


@functools.cache
def _watch_methods() -> None:
    """A compiled module hands out the other methods of the original, which call no backend."""
    get_attribute = OptimizedModule.__getattr__

    def get_watched(compiled: Any, name: str) -> Any:
        value = get_attribute(compiled, name)
        callback = getattr(vars(compiled).get("dynamo_ctx"), "callback", None)
        if not inspect.ismethod(value) or name.startswith("_") or not callback:
            return value
        if not isinstance(getattr(innermost_backend(callback), "compiler_fn", None), Backend):
            return value

        @functools.wraps(value)
        def call(*args: Any, **kwargs: Any) -> Any:
            result = value(*args, **kwargs)
            if any(map(torch.is_tensor, tree_leaves((args, kwargs, result)))):
                warn(
                    f"torch.compile compiles only forward(), so {name}() ran without emulation; "
                    f"use fm.emulate(model, ...).{name}(...)"
                )
            return result

        return call

    OptimizedModule.__getattr__ = get_watched


def _check_idle_backends(_: Any) -> None:
    """Dynamo may capture nothing at all, and so never call a backend."""
    if not is_capturing.get():
        for backend in list(_backends):
            if not backend._has_run:
                backend._warn_of_gaps()


@contextlib.contextmanager
def _backend_settings() -> Iterator[None]:
    """Dynamo's limits count a function's compilations for all backends together."""
    config, limits = private.dynamo_config, {}
    for name in "recompile_limit", "accumulated_recompile_limit":
        # A user who has lowered a limit wants to hear of it.
        if (limit := getattr(config, name)) >= private.get_default(config, name):
            limits[name] = limit + _RECOMPILATIONS * Backend._count
    with (
        capture_layers(**limits),
        undoing(_is_in_call.set, _is_in_call.get(), is_shared=False),
    ):
        _is_in_call.set(True)
        stopwatch.restart()
        yield


def _refuse(reason: str, *_: Any) -> None:
    """Dynamo would wrap an error that comes before the call."""
    raise DataDependentError(reason)


class Backend(Emulator):
    """Each graph is compiled once for each set of sizes. `history` has one report for each run."""

    _count = 0

    def __init__(self, options: Options) -> None:
        super().__init__(Engine(options))
        if self._engine.port:
            option = "autocast" if self._engine.port.is_autocast else "dtype"
            raise Error(
                f"a backend gets the model only once it is traced in its own types; use "
                f"fm.emulate(model, {option}=...)"
            )
        self._parameter_names = WeakTensorKeyDictionary()
        self._is_installed = self._has_graphs = self._has_run = False
        _backends.add(self)
        _watch_methods()
        Backend._count += 1
        self._gaps = _count_gaps()
        if _check_idle_backends not in callback_handler.end_callbacks:
            callback_handler.register_end_callback(_check_idle_backends)
        # Dynamo enters this around each call of a compiled function, in the thread that calls.
        self.backend_ctx_ctor = _backend_settings

    def __deepcopy__(self, memo: Any) -> "Backend":
        """The copy of a compiled module reports to the same backend."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Backend, (self._engine.options,)

    @property
    def __name__(self) -> str:
        """torch.compile asks for this as it wraps the backend, which hides `backend_ctx_ctor`."""
        wrapper = sys._getframe(1).f_locals.get("self")
        if isinstance(wrapper, private.TorchCompileWrapper):
            wrapper.backend_ctx_ctor = self.backend_ctx_ctor
        self._is_installed = True
        return "fmt_mlir"

    @property
    def report(self) -> Report:
        """The sum of `history`, because one step is several graphs."""
        self._warn_of_gaps()
        return self.total

    def __call__(self, module: fx.GraphModule, examples: Sequence[Any], **settings: Any) -> Any:
        if settings:
            raise Error(
                f"torch.compile's {min(settings)}= is for its own compiler; give options to "
                "fm.torch_backend"
            )
        if not _is_in_call.get():
            stopwatch.restart()
        try:
            return self._compile(module, examples)
        except (DataDependentError, GuardOnDataDependentSymNode) as error:
            return functools.partial(_refuse, str(error).partition("\n")[0])

    def _compile(self, module: fx.GraphModule, examples: Sequence[Any]) -> Any:
        reason = module.compile_subgraph_reason
        if reason.graph_break:
            self._gaps, place = _count_gaps(), reason.user_stack[-1]
            message = _describe_gap(reason.reason)
            warnings.warn_explicit(message, EmulationWarning, place.filename, place.lineno)
        self._has_graphs = True
        # An optimiser's graph names its state after the parameters that a model's has shown.
        known = Known(tensors={id(each): name for each, name in self._parameter_names.items()})
        names = Names(module, examples, known, None)
        for index, value in enumerate(examples):
            if isinstance(value, torch.nn.Parameter):
                self._parameter_names.setdefault(value, names.get_input_name(index))
        notes = find_notes(module.graph, self._engine)

        def compile_pass(half: Pass) -> Callable[..., Any]:
            if half.direction == "forward":
                check_sizes(half.module.graph)
            runner = Runner(self._engine, half, False, notes if half.direction == "forward" else ())
            return functools.partial(self._run, runner, half)

        return split(module, examples, names, choose_export(self._engine), compile_pass)

    def explain(self) -> str:
        """The rule that each op of the graphs so far has got."""
        if not self._engine.programs:
            raise Error("there is nothing to explain yet; call the compiled model first")
        return super().explain()

    def _warn_of_gaps(self) -> None:
        """Dynamo tells a backend nothing when it gives up on a whole function."""
        before, self._gaps = self._gaps, _count_gaps()
        for reason in self._gaps - before:
            warn(_describe_gap(reason))

    def _run(self, runner: Runner, half: Pass, *args: Any) -> list[Any]:
        self._warn_of_gaps()
        if runner.has_run:
            self._engine.warn_of_unused_rules()
        elif half.direction == "forward":
            stopwatch.charge(self._engine)
        expected = None
        if self._engine.options.get("compare") and half.direction == "forward":
            with devices.keep_random_state():
                expected = half.run_as_written(args)
        self._has_run = True
        outputs, report = runner.run(args)
        self.history.append(runner.judge(report, outputs, expected))
        stopwatch.restart()
        return outputs


def capture(
    model: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], has_edges: bool
) -> tuple[Source, list[Array]]:
    """The module of one forward pass, and its arguments."""

    class Captured(Exception):
        """Ends the call before it changes the model's buffers."""

    def stop(half: Pass, *values: Any) -> None:
        plain, source = half.lower(values)
        raise Captured(source, half.get_arguments(plain, values))

    def compile_graph(module: fx.GraphModule, examples: Sequence[Any]) -> Any:
        names = Names(module, examples, Known(), None)
        export = Export(has_edges, has_edges, knows_types=False)
        return split(module, examples, names, export, lambda half: functools.partial(stop, half))

    try:
        with torch.no_grad(), capture_layers(**({} if _CAN_ISOLATE else _NO_LIMITS)):
            # Dynamo limits how often it compiles one function, so each export gets its own cache.
            own = {"isolate_recompiles": True} if _CAN_ISOLATE else {}
            compiled = torch.compile(
                model, backend=compile_graph, fullgraph=True, dynamic=False, **own
            )
            compiled(*args, **kwargs)
    except Captured as captured:
        return captured.args[0], captured.args[1]
    raise Error("the model computes nothing with tensors, so there is nothing to export")
