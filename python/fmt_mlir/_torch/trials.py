"""Calls a PyTorch model many times from the same state."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from .._capi import Array
from .._front_ends import Call
from . import devices
from .calls import get_results
from .containers import copy_containers, find_weights, list_tensors
from .model import Model
from .private import tree_map_only
from .runner import to_arrays


def list_arrays(result: Any) -> list[Array]:
    return to_arrays(get_results(result))


class Isolation:
    """Gives the arguments of a call, and afterwards undoes what that has changed.

    The first time that a call runs shows which tensors it writes to. Only those are saved later.
    """

    def __init__(self, root: Any, calls: Sequence[Call]) -> None:
        self._is_module = isinstance(root, torch.nn.Module)
        self._model = Model(root, {"calls": [(*args, *kwargs.values()) for args, kwargs in calls]})
        self._held = [x for _, x, _ in find_weights("", root) if torch.is_tensor(x)]
        self._num_calls = len(calls)
        self._written: dict[int, list[Any]] = {}

    def copy_result(self, result: Any) -> Any:
        """It may be one of the tensors that are about to be restored."""
        is_pure = len(self._written) == self._num_calls and not any(self._written.values())
        copier = torch.Tensor.detach if is_pure else lambda x: x.detach().clone()
        return tree_map_only(torch.Tensor, copier, result)

    @contextlib.contextmanager
    def __call__(self, call: Call) -> Iterator[Call]:
        with (
            devices.keep_random_state(),
            torch.no_grad() if self._is_module else contextlib.nullcontext(),
            self._model.replace_weights(lambda x: x, lambda _, before: before) as weights,
        ):
            tensors = list(
                {id(x): x for x in (*weights, *self._held, *list_tensors(call))}.values()
            )
            saved = [(x, x.detach().clone()) for x in self._written.get(id(call), tensors)]
            gradients = [(x, x.grad) for x in tensors if x.is_leaf and x.requires_grad]
            try:
                for tensor, gradient in gradients:
                    tensor.grad = None if gradient is None else gradient.clone()
                yield copy_containers(call, self._model.modules, lambda x: x)
            finally:
                changed = [(x, old) for x, old in saved if not torch.equal(x, old)]
                self._written.setdefault(id(call), [x for x, _ in changed])
                for tensor, old in changed:
                    tensor.detach().copy_(old)
                for tensor, gradient in gradients:
                    tensor.grad = gradient
