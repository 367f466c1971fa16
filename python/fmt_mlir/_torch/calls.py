"""One emulated call of a PyTorch function, a module or a method.

A call is one graph if Dynamo can capture it. If not, its Python runs as written, each module that
it calls is tried in the same way, and the ops between those are emulated one by one.
"""

import contextlib
import dataclasses
import inspect
import sys
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import torch
from torch.utils.weak import WeakTensorKeyDictionary

from .._capi import Error, warn
from .._emulator import Emulator
from .._pending import add_later
from .._report import Report
from . import devices, private
from .containers import copy_containers, list_tensors, replace_tensors
from .eager_ops import is_float
from .graphs import Graphs, NotCapturedError, compiler_settings
from .model import Model
from .names import Known, Place, is_ours, is_pytorchs
from .op_by_op import leave_op_by_op, run_op_by_op
from .private import tree_leaves
from .runner import choose_export, to_arrays
from .settings import set_autocast
from .stand_ins import Weights, get_carrier, get_link, link, make_stand_in, refresh
from .undo import run_alone, undoing


def _name_arguments(function: Any, args: Any, kwargs: Any) -> dict[str, Any]:
    try:
        signature = inspect.signature(getattr(function, "forward", function))
        names = [p.name for p in signature.parameters.values() if p.kind < p.VAR_POSITIONAL]
    except (TypeError, ValueError):
        names = []
    names += [f"args.{index}" for index in range(len(names), len(args))]
    return dict(zip(names, args, strict=False)) | kwargs


def _find_callers_line() -> tuple[str, int] | None:
    frame: Any = sys._getframe()
    while frame and (is_ours(file := frame.f_code.co_filename) or is_pytorchs(file)):
        frame = frame.f_back
    return frame and (frame.f_code.co_filename, frame.f_lineno)


def _copy_tensor(tensor: Any) -> Any:
    copied = tensor.detach().clone()
    if isinstance(tensor, torch.nn.Parameter):
        return torch.nn.Parameter(copied, tensor.requires_grad)
    return copied.requires_grad_(tensor.requires_grad)


def _read_bytes(tensor: Any) -> Any:
    return tensor.detach().contiguous().view(-1).view(torch.uint8)


def get_results(value: Any) -> list[Any]:
    """The tensors of a pytree, or of a plain object. A cache beside those is no result."""
    leaves = list(filter(torch.is_tensor, tree_leaves(value)))
    return leaves or list_tensors(value)


def _uncast_in_place(containers: Any) -> None:
    replace_tensors(containers, lambda tensor, _: get_carrier(tensor))


def _warn_of_wide_step(optimizer: Any, *_: Any) -> None:
    if not all(get_link(x) for group in optimizer.param_groups for x in group["params"]):
        warn(
            f"{type(optimizer).__name__} holds the model's own parameters, which dtype= does not "
            "cast, so its step runs without emulation; to round that too, use format="
        )


class Caller:
    """Emulates calls of `root` and of its parts, and adds their reports to `emulator`."""

    def __init__(self, root: Any, emulator: Emulator) -> None:
        self._root, self._emulator, self.engine = root, emulator, emulator._engine
        self._export = choose_export(self.engine)
        self.proxy, self.carrier = self._export.proxy, self._export.carriers.get(self._export.proxy)
        self.has_rules = self.engine.policy.has_rules or bool(
            self.engine.policy.proxies and not self.proxy
        )
        port = self.engine.port
        self._weights = Weights(self.proxy) if port and not port.is_autocast else None
        self._graphs: dict[Hashable, Graphs] = {}
        self._uncaptured: set[Hashable] = set()
        # State that the model itself keeps in f32 is not cast when it comes back.
        self._wide_state = WeakTensorKeyDictionary()

        # These belong to the call that is running.
        self._model: Model
        self._place, self._is_step, self._is_uncaptured = Place(), False, False
        self._blanks: list[weakref.ref[Any]] = []
        self._copies: list[tuple[Any, Any]] = []
        self._reports: list[Report] | None = None

    def get_known(self) -> Known:
        return Known(self._model.places, self._model.names, self._model.captured)

    def make_result(self, carrier: Any, is_rounded: bool) -> Any:
        if self._is_uncaptured:
            return make_stand_in(carrier, self.proxy, is_rounded)
        # After the one graph of a call, most stand-ins are dropped without being read.
        blank = link(torch.empty_like(carrier, dtype=self.proxy), carrier, is_rounded)
        self._blanks.append(weakref.ref(blank))
        return blank

    def forbid_writes(self, copy: Any) -> None:
        if self._is_uncaptured:
            self._copies.append((copy, _read_bytes(copy).clone()))

    def _check_copies(self) -> None:
        if not all(torch.equal(_read_bytes(copy), before) for copy, before in self._copies):
            raise Error(
                f"beside a graph break, a view of a {self.proxy} tensor as another dtype is a "
                "copy, so a write to it cannot reach the tensor; compute new bits and view those "
                "back, as in (x.view(torch.int16) & mask).view(x.dtype)"
            )

    def record(self, report: Report) -> None:
        """A backward pass that runs after a call counts as a part of the last one."""
        history = self._emulator.history
        if self._reports is not None:
            self._reports.append(report)
        elif history:
            history[-1] += report
        else:
            history.append(report)

    def _expect_other_lengths(self, tensor: Any, is_state: bool) -> Any:
        """Dynamo would compile the first length, and then again for all others.

        A cache grows along its last dimension but one. In a step of a loop such as `generate`,
        that also holds an encoder's tokens, and the last one of token numbers and masks does.
        """
        is_encoded = self._is_step and tensor.ndim == 3 and id(tensor) not in self._model.names
        if tensor.is_floating_point():
            if (is_state and tensor.ndim > 2) or is_encoded:
                private.maybe_mark_dynamic(tensor, tensor.ndim - 2)
        elif self._is_step and not is_state and tensor.ndim > 1:
            tensor = tensor.detach()
            private.maybe_mark_dynamic(tensor, tensor.ndim - 1)
        return tensor

    def _capture(
        self,
        function: Any,
        args: Any,
        kwargs: Any,
        place: Place,
        key: Hashable,
        is_one_op: bool = False,
    ) -> Any:
        if key not in self._graphs:
            self._graphs[key] = Graphs(self, place, is_one_op)
        with leave_op_by_op():
            return self._graphs[key](function, args, kwargs)

    def run_op(self, op: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        place = dataclasses.replace(self._place, line=_find_callers_line())
        try:
            return self._capture(op, args, kwargs, place, (op, place), is_one_op=True)
        except NotCapturedError as error:
            file, line = place.line or ("", 0)
            name = getattr(op, "__name__", op)
            warn(
                f"{file}:{line}: Dynamo cannot capture {name}, so it runs without emulation: {error}"
            )
            return op(*args, **kwargs)

    def _run(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Takes a module, or the function or method that the user called."""
        is_module = isinstance(function, torch.nn.Module)
        owner = function if is_module else getattr(function, "__self__", None)
        place = self._model.places.get(id(owner), self._place)
        if self._is_uncaptured and not self._is_step:
            place = dataclasses.replace(place, line=_find_callers_line())
        key: Any = type(function) if is_module else getattr(function, "__func__", function), place
        mode = key, getattr(owner, "training", None), torch.is_grad_enabled(), frozenset(kwargs)
        # A module's other methods, such as `generate`, are mostly loops around its calls.
        is_method = not is_module and id(owner) in self._model.places
        if mode not in self._uncaptured and (not is_method or function is self._root):
            marked_args, marked_kwargs = replace_tensors(
                (args, dict(kwargs)), self._expect_other_lengths
            )
            with contextlib.suppress(NotCapturedError), self._model.intercept_calls(None):
                return self._capture(function, marked_args, marked_kwargs, place, key)

        with contextlib.ExitStack() as stack:
            if not self._is_uncaptured:
                stack.callback(setattr, self, "_is_uncaptured", False)
                self._is_uncaptured = True
                stack.enter_context(self._model.intercept_calls(self._run))
                stack.enter_context(run_op_by_op(self))
                if self._weights:
                    stack.enter_context(undoing(private.step_hooks.pop, self, None))
                    private.step_hooks[self] = _warn_of_wide_step
                self._is_step = not is_module
            stack.callback(setattr, self, "_place", self._place)
            self._place = place
            result = (private.get_plain_call(function) if is_module else function)(*args, **kwargs)
        # A mistake in the arguments is no reason to stop capturing.
        self._uncaptured.add(mode)
        return result

    def _run_as_written(self, function: Any, args: Any, kwargs: Any) -> list[Any]:
        """On copies, so that the emulated call starts from the same state."""
        weights = (x for each in self._model.modules for x in each.parameters(recurse=False))
        if self.proxy and (
            narrow := next((x.dtype for x in weights if is_float(x) and x.itemsize == 2), None)
        ):
            warn(
                f"the model's weights are {narrow}, so compare=True measures against a run in that "
                "type; for the error against float32, load the model in float32"
            )
        args, kwargs = copy_containers((args, kwargs), self._model.modules, _copy_tensor)
        with (
            devices.keep_random_state(),
            self._model.replace_weights(_copy_tensor, lambda _, before: before),
        ):
            return to_arrays(get_results(function(*args, **kwargs)))

    def _leave_autocast(self) -> contextlib.AbstractContextManager[Any]:
        """The caller's would cast to a real type, in the reference too."""
        return set_autocast(None) if self.proxy else contextlib.nullcontext()

    @contextlib.contextmanager
    def _cast(self, args: Any, kwargs: Any) -> Iterator[tuple[Any, Any]]:
        """Gives the model and its arguments the proxy type, or turns on autocast."""
        weights, stand_ins = self._weights, {}
        if not self.proxy:
            yield args, kwargs
            return
        if not weights:
            with set_autocast(self.proxy), undoing(_uncast_in_place, (args, kwargs)):
                yield args, kwargs
            return

        def cast(tensor: Any, is_state: bool) -> Any:
            if (
                not is_float(tensor)
                or get_link(tensor)
                or (is_state and tensor in self._wide_state)
            ):
                return tensor
            if id(tensor) not in stand_ins:
                is_weight = isinstance(tensor, torch.nn.Parameter)
                made = (
                    weights.get(tensor) if is_weight else make_stand_in(tensor, self.proxy, False)
                )
                stand_ins[id(tensor)] = made
                self._model.names[id(made)] = self._model.names.get(id(tensor), "")
            return stand_ins[id(tensor)]

        def cast_weight(weight: Any) -> Any:
            return weights.get(weight) if is_float(weight) else weight

        with (
            self._model.replace_weights(cast_weight, lambda now, _: get_carrier(now)) as used,
            undoing(_uncast_in_place, (args, kwargs)),
        ):
            yield replace_tensors((args, kwargs), cast)
        weights.keep_only([*used, *stand_ins.values()])

    def _uncast(self, tensor: Any, is_state: bool) -> Any:
        if not is_float(tensor):
            return tensor
        found = get_link(tensor)
        if tensor.dtype != self.proxy:
            if is_state:
                self._wide_state[tensor] = True
            return tensor
        if not found:
            return tensor.to(self.carrier)
        # No op has rounded a result such as a slice of a weight.
        if not found.is_rounded and not is_state:
            tensor = self.run_op(torch.clone, (tensor,), {})
        return get_carrier(tensor)

    def _end_call(self) -> None:
        self._reports, self._place, self._copies = None, Place(), []
        self._is_step = self._is_uncaptured = False
        vars(self).pop("_model", None)

    def _refresh_blanks(self) -> None:
        while self._blanks:
            if (kept := self._blanks.pop()()) is not None:
                refresh(kept)

    def _run_cast(self, function: Any, given: tuple[Any, Any]) -> Any:
        with (
            compiler_settings(self._export.has_edges),
            self._leave_autocast(),
            # A backward pass on a GPU would leave this thread, and with it the emulation.
            torch.autograd.set_multithreading_enabled(False),
            self._cast(*given) as (args, kwargs),
        ):
            if not self.proxy:
                return self._run(function, *args, **kwargs)
            return replace_tensors(self._run(function, *args, **kwargs), self._uncast)

    def _call(self, function: Any, args: Any, kwargs: Any) -> Any:
        if self._reports is not None:
            return self._run(function, *args, **kwargs)
        if self._emulator.history:
            self.engine.warn_of_unused_rules()
        if self._weights and any(map(torch.is_autocast_enabled, devices.list_device_types())):
            warn(
                "dtype= ignores the torch.autocast around the call; to emulate that, use "
                "fm.emulate(model, autocast=...)"
            )
        named, expected = _name_arguments(function, args, kwargs), None
        with undoing(self._refresh_blanks), undoing(self._end_call):
            self._model = Model(self._root, named)
            self._model.names |= {id(x): name for name, x in named.items() if torch.is_tensor(x)}
            if self.engine.options.get("compare"):
                with self._leave_autocast():
                    expected = self._run_as_written(function, args, kwargs)
            reports = self._reports = []
            result = self._run_cast(function, (args, kwargs))
            self._check_copies()
        report = add_later(reports) if reports else Report._of_nothing()
        arrays = (array for each in get_results(result) for array in to_arrays([each]))
        self._emulator.history.append(report._judge(arrays, expected))
        return result

    def call(self, function: Any, args: Any, kwargs: Any) -> Any:
        """`function` is the root, one of its modules, or a method of one."""
        return run_alone(self._call, function, args, kwargs)
