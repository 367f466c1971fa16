"""Emulates code that Dynamo cannot capture, one PyTorch call at a time."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import torch
from torch import overrides
from torch.utils import checkpoint

from .._capi import warn
from . import private
from .eager_ops import aten, is_float, is_inexact, only_moves
from .private import tree_leaves, tree_map
from .stand_ins import get_carrier, get_link, link, make_stand_in
from .undo import replacing, undoing

# These work on a tensor's values or history, without an op that shows it.
_ON_CARRIERS = {
    *("tolist", "numpy", "__array__", "__repr__", "__format__", "__deepcopy__", "__reduce_ex__"),
    *("backward", "grad", "register_hook", "retain_grad"),
}
_ON_BOTH = ("requires_grad_", "requires_grad", "detach_")
_EXACT_FACTORIES = (
    *(aten.empty, aten.empty_like, aten.empty_strided, aten.new_empty, aten.zero_),
    *(aten.zeros, aten.zeros_like, aten.new_zeros, aten.ones, aten.ones_like, aten.new_ones),
)


class Host(Protocol):
    """The call that the ops are part of."""

    proxy: torch.dtype | None
    carrier: torch.dtype | None
    has_rules: bool

    def run_op(self, op: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """Compiles and runs one call."""


class _Computes(Exception):
    """Ends a call at its first op that needs emulation."""

    def __init__(self, op: Any) -> None:
        self.mutates = private.is_mutable(op)


class _Spy(private.TorchDispatchMode):  # type: ignore[misc]
    """Lets those ATen ops run that give the same in any format."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        self.reads_proxy = self.leaves_proxy = False

    def _needs_emulation(self, op: Any, tensors: list[Any], dtype: Any) -> bool:
        proxy, packet = self._host.proxy, op.overloadpacket
        reads_proxy = any(each.dtype == proxy for each in tensors)
        has_proxy = reads_proxy or (proxy is not None and dtype == proxy)
        has_rule = self._host.has_rules and any(map(is_inexact, tensors))
        if not (has_proxy or has_rule) or packet in _EXACT_FACTORIES:
            return False
        if packet in (aten.lift_fresh, aten.view_as_complex):
            return reads_proxy
        if packet in (aten._to_copy, aten.copy_):
            # A cast to a wider type changes no value.
            source, target = tensors[-1].dtype, dtype or tensors[0].dtype
            return target != source and target.is_floating_point and target.itemsize <= 2
        if packet == aten.index_put_:
            return False
        return not only_moves(op, tensors, tensors[0] if tensors else None)

    def _stop(self, op: Any) -> None:
        raise _Computes(op)

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        tensors = list(filter(torch.is_tensor, tree_leaves((args, kwargs))))
        needs_emulation = self._needs_emulation(op, tensors, kwargs.get("dtype"))
        if op == aten.view.dtype:
            needs_emulation = self._needs_emulation(op, tensors, args[1])
        if op.overloadpacket == aten.index_put_ and any(args[3:]):
            needs_emulation = self._needs_emulation(aten.add.Tensor, tensors, None)
        draws = (
            torch.Tag.nondeterministic_seeded in op.tags and op.overloadpacket != aten.multinomial
        )
        # The bits of a stand-in are not those of its format.
        reads_bits = op == aten.view.dtype and tensors[0].dtype == self._host.proxy
        if needs_emulation and (private.is_mutable(op) or draws or reads_bits):
            self._stop(op)
        result = op(*args, **kwargs)
        results = tree_leaves(result)
        reads_proxy = any(each.dtype == self._host.proxy for each in tensors)
        # A comparison reads rounded values and numbers. An argmax or a count needs no rounding.
        compares = (
            (reads_proxy or not self._host.proxy)
            and torch.Tag.pointwise in op.tags
            and torch.is_tensor(result)
        )
        if needs_emulation and (compares or any(map(is_inexact, results))):
            self._stop(op)
        self.reads_proxy |= reads_proxy
        self.leaves_proxy |= reads_proxy and any(
            getattr(each, "dtype", None) != self._host.proxy for each in results
        )
        return result


class _Net(_Spy):
    """Sees the ops that no call of Python makes, as those of TorchScript and of C++ extensions."""

    has_warned = False

    def _stop(self, op: Any) -> None:
        if not self.has_warned:
            self.has_warned = True
            warn(
                f"{op} is called from TorchScript or C++, so it runs without emulation; give "
                "fm.emulate the model as it was before it was scripted or traced"
            )

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        with private.DisableTorchFunction():
            result = super().__torch_dispatch__(op, types, args, kwargs)
        if self.reads_proxy:
            self._stop(op)
        return result


def _get_name(function: Any) -> str:
    """Of a property's getter or setter, the property's."""
    name = getattr(function, "__name__", "")
    return getattr(function.__self__, "__name__", "") if name in ("__get__", "__set__") else name


def _forget_real_base(value: Any) -> Any:
    """Dynamo fails on a complex view of a real tensor that is itself a view."""
    base = private.get_base(value) if torch.is_tensor(value) and value.is_complex() else None
    return value if base is None or base.is_complex() else value.clone()


class _OpByOp(overrides.TorchFunctionMode):  # type: ignore[misc]
    """Arithmetic is compiled. What only moves values runs in PyTorch, and on the carriers too."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._needs_gradients = host, torch.is_grad_enabled()

    def _get_rounded(self, value: Any) -> Any:
        found = get_link(value)
        if found and not found.is_rounded:
            value = self._host.run_op(torch.clone, (value,), {})
        return value

    def _run_on_carriers(self, function: Any, args: Any, kwargs: Any, rounds: bool) -> Any:
        def widen(value: Any) -> Any:
            if value is self._host.proxy and value is not None:
                return self._host.carrier
            return get_carrier(self._get_rounded(value) if rounds else value)

        args, kwargs = tree_map(widen, (args, kwargs))
        return function(*args, **kwargs)

    def _warn_of_custom_function(self) -> None:
        """Forward differentiation is off only inside `autograd.Function.forward`."""
        is_inside = not private.is_forward_grad_enabled() and not torch.is_inference_mode_enabled()
        if self._needs_gradients and is_inside:
            self._needs_gradients = False
            warn(
                "Dynamo cannot capture the code around a custom autograd.Function, so its backward "
                "pass runs without emulation; move the call into a module that has no graph break"
            )

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        with leave_op_by_op():
            return self._run(function, args, kwargs or {})

    def _run(self, function: Any, args: Any, kwargs: Any) -> Any:
        proxy, name = self._host.proxy, _get_name(function)
        tensors = list(filter(torch.is_tensor, tree_leaves((args, kwargs))))
        stand_ins = [each for each in tensors if each.dtype == proxy]
        for each in stand_ins:
            if not get_link(each):
                link(each, each.to(self._host.carrier), False)
        if name in _ON_CARRIERS:
            reads_values = "grad" not in name and "hook" not in name and name != "backward"
            result = self._run_on_carriers(function, args, kwargs, reads_values)
            if name == "__deepcopy__" and stand_ins:
                return make_stand_in(result, proxy, True)
            return result
        if name in _ON_BOTH:
            self._run_on_carriers(function, args, kwargs, False)
            return function(*args, **kwargs)

        try:
            with _Spy(self._host) as spy:
                result = function(*args, **kwargs)
        except _Computes as computes:
            self._warn_of_custom_function()
            if not computes.mutates:
                args, kwargs = tree_map(_forget_real_base, (args, kwargs))
            return self._host.run_op(function, args, kwargs)
        if not stand_ins or not (spy.reads_proxy or is_float(result)):
            return result

        exact = self._run_on_carriers(function, args, kwargs, spy.leaves_proxy)
        is_rounded = all(get_link(each).is_rounded for each in stand_ins)  # type: ignore[union-attr]

        def choose(seen: Any, value: Any) -> Any:
            if any(seen is each for each in tensors):
                return seen
            if getattr(seen, "dtype", None) == proxy:
                return link(seen, value, is_rounded)
            # A cast of the carrier may be the carrier itself.
            return value.to(seen.dtype, copy=True) if torch.is_tensor(seen) else value

        return tree_map(choose, result, exact)


@contextlib.contextmanager
def _without_checkpoints() -> Iterator[None]:
    """A checkpoint would run its function again after the call, and so without emulation.

    Saving its activations instead changes no value.
    """

    def skip(*args: Any, **kwargs: Any) -> Iterator[None]:
        yield

    with (
        replacing(checkpoint, private.name_checkpoint_steps(), skip),
        replacing(checkpoint.CheckpointFunction, "apply", lambda f, _, *args: f(*args)),
    ):
        yield


def _get_top(mode: _Net | _OpByOp) -> Any:
    """The innermost mode of the same kind."""
    if isinstance(mode, _Net):
        return private.get_dispatch_mode()
    return private.get_function_mode()


def _leave(mode: _Net | _OpByOp) -> None:
    if _get_top(mode) is mode:
        mode.__exit__(None, None, None)


def _resume(mode: _Net | _OpByOp, push: Callable[[Any], None]) -> None:
    if _get_top(mode) is not mode:
        push(mode)


@contextlib.contextmanager
def run_op_by_op(host: Host) -> Iterator[None]:
    with _without_checkpoints(), contextlib.ExitStack() as stack:
        for mode in _Net(host), _OpByOp(host):
            stack.enter_context(undoing(_leave, mode, is_shared=False))
            mode.__enter__()
        yield


@contextlib.contextmanager
def leave_op_by_op() -> Iterator[None]:
    """Gives PyTorch and Dynamo their usual ways again, for a while."""
    with contextlib.ExitStack() as stack:
        for mode, push, pop in (
            (private.get_function_mode(), private.push_function_mode, private.pop_function_mode),
            (private.get_dispatch_mode(), private.push_dispatch_mode, private.pop_dispatch_mode),
        ):
            if isinstance(mode, _Net | _OpByOp):
                stack.enter_context(undoing(_resume, mode, push, is_shared=False))
                pop()
        yield
