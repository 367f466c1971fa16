"""Rewrites of the ops that torch-mlir gets wrong only for booleans or integers."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import torch

aten = torch.ops.aten

_ARITHMETIC = (
    *(aten.clamp.default, aten.clamp.Tensor, aten.scatter_add.default),
    *(aten.scatter_reduce.two, aten.index_put.default),
)


def _widen(*args: Any) -> list[Any]:
    """torch-mlir takes True for -1, and True + True for False."""
    return [each.long() if getattr(each, "dtype", None) == torch.bool else each for each in args]


def _scatter_mean(
    values: Any, dim: int, places: Any, updates: Any, include_self: bool = True
) -> Any:
    """PyTorch floors the quotient."""
    sums = values.scatter_reduce(dim, places, updates, "sum", include_self=include_self)
    counts = torch.full_like(values, include_self).scatter_add(
        dim, places, torch.ones_like(updates)
    )
    return sums // counts.clamp(min=1)


def _clamp(op: Any, values: Any, *limits: Any) -> Any:
    """torch-mlir takes no float limit of an integer."""
    types = (torch.result_type(values, each) for each in limits if each is not None)
    dtype = functools.reduce(torch.promote_types, types, values.dtype)
    if dtype.is_floating_point:
        return op(values.to(dtype), *limits)
    return op(*_widen(values, *limits)).to(dtype) if values.dtype == torch.bool else NotImplemented


def _rewrite(op: Any, otherwise: Callable[..., Any] | None, *args: Any, **kwargs: Any) -> Any:
    values = args[0]
    if not values.is_floating_point() and not values.is_complex():
        if op.overloadpacket == aten.clamp:
            return _clamp(op, *args)
        if op == aten.scatter_reduce.two and args[4] == "mean":
            return _scatter_mean(values, args[1], args[2], args[3], **kwargs)
        if values.dtype == torch.bool and (op != aten.index_put.default or any(args[3:])):
            return op(*_widen(*args), **kwargs).bool()
    return otherwise(*args, **kwargs) if otherwise else NotImplemented


def get_decompositions(table: Mapping[Any, Callable[..., Any]]) -> dict[Any, Callable[..., Any]]:
    """These leave other tensors to `table`."""
    return {op: functools.partial(_rewrite, op, table.get(op)) for op in _ARITHMETIC}
