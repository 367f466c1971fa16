"""Tensors of the proxy type that stand for values which it cannot hold.

Under `dtype=`, the model's Python sees a real f16 or bf16 tensor, so its dtype checks act as in a
real port. Each such stand-in is linked to a carrier: a wider tensor that has the values, and that
programs and autograd work on. The stand-in's own values serve only code that escapes emulation.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch

from . import private

_LINK = "_fmt_link"


class Link(NamedTuple):
    carrier: Any
    is_rounded: bool
    """Whether an emulated op made the carrier. If not, each program that reads it rounds it."""


def get_link(value: Any) -> Link | None:
    return vars(value).get(_LINK) if isinstance(value, torch.Tensor) else None


def link(stand_in: Any, carrier: Any, is_rounded: bool) -> Any:
    setattr(stand_in, _LINK, Link(carrier, is_rounded))
    return stand_in


def make_stand_in(carrier: Any, proxy: torch.dtype, is_rounded: bool) -> Any:
    with torch.enable_grad():
        return link(carrier.to(proxy, copy=True), carrier, is_rounded)


class _Reattach(torch.autograd.Function):  # type: ignore[misc]
    """Gives a carrier the history that only its stand-in has."""

    @staticmethod
    def forward(context: Any, stand_in: Any, carrier: Any) -> Any:
        return carrier.clone()

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, None]:
        return gradient, None


def get_carrier(value: Any) -> Any:
    """Anything that is no stand-in comes back as it is."""
    found = get_link(value)
    if not found:
        return value
    if value.requires_grad and not found.carrier.requires_grad and torch.is_grad_enabled():
        link(value, _Reattach.apply(value, found.carrier), found.is_rounded)
        return get_carrier(value)
    return found.carrier


def refresh(stand_in: Any) -> None:
    """Call it once the carrier has changed in place."""
    carrier = get_carrier(stand_in)
    with torch.set_grad_enabled(carrier.requires_grad and not stand_in.requires_grad):
        stand_in.copy_(carrier)


class Weights:
    """The stand-ins of parameters and buffers, which last from call to call."""

    def __init__(self, proxy: torch.dtype) -> None:
        self._proxy = proxy
        self._stand_ins: dict[int, tuple[Any, Any]] = {}

    def keep_only(self, stand_ins: Iterable[Any]) -> None:
        """Lets go of the weights that a model has replaced."""
        used = set(map(id, stand_ins))
        self._stand_ins = {key: x for key, x in self._stand_ins.items() if id(x[0]) in used}

    def get(self, weight: Any) -> Any:
        version = 0 if weight.is_inference() else private.get_version(weight)
        state = version, weight.data_ptr(), weight.shape, weight.requires_grad
        stand_in, earlier = self._stand_ins.get(id(weight), (None, None))
        if earlier != state:
            with torch.inference_mode(False):
                stand_in = weight.detach().to(self._proxy, copy=True)
                if isinstance(weight, torch.nn.Parameter):
                    stand_in = torch.nn.Parameter(stand_in, weight.requires_grad)
                elif weight.requires_grad:
                    return make_stand_in(weight, self._proxy, False)
            if weight.requires_grad:
                stand_in.register_post_accumulate_grad_hook(_pass_gradient_on)
            self._stand_ins[id(weight)] = link(stand_in, weight, False), state
        return stand_in


def _pass_gradient_on(stand_in: Any) -> None:
    """Only a backward pass that runs without emulation reaches a stand-in."""
    weight, gradient, stand_in.grad = vars(stand_in)[_LINK].carrier, stand_in.grad, None
    gradient = gradient.to(weight.dtype)
    weight.grad = gradient if weight.grad is None else weight.grad + gradient
