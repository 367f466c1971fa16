"""Gives a scalar the dimension that an op works along. torch-mlir takes few such ops of one."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import torch

from .private import tree_map, tree_map_only

aten = torch.ops.aten

_ALONG_A_DIMENSION = (
    *(aten.cumsum.default, aten.cumprod.default, aten.logcumsumexp.default),
    *(aten.cummax.default, aten.cummin.default, aten.prod.dim_int, aten.logsumexp.default),
    *(aten.amax.default, aten.amin.default, aten.argmax.default, aten.argmin.default),
    *(aten.max.dim, aten.min.dim, aten.median.dim, aten.nanmedian.dim, aten.mode.default),
    *(aten.kthvalue.default, aten.topk.default, aten.sort.default, aten._softmax.default),
    *(aten.scatter.src, aten.scatter.value, aten.scatter_add.default, aten.scatter_reduce.two),
    *(aten.index_reduce.default, aten.index_select.default, aten.gather.default, aten.any.dim),
)


def _lift(op: Any, otherwise: Callable[..., Any] | None, *args: Any, **kwargs: Any) -> Any:
    if args[0].ndim:
        return otherwise(*args, **kwargs) if otherwise else NotImplemented
    results = op(*tree_map_only(torch.Tensor, torch.atleast_1d, args), **kwargs)
    shape = args[2].shape if op == aten.gather.default else ()
    return tree_map(lambda each: each.reshape(shape), results)


def get_decompositions(table: Mapping[Any, Callable[..., Any]]) -> dict[Any, Callable[..., Any]]:
    """These leave other tensors to `table`."""
    return {op: functools.partial(_lift, op, table.get(op)) for op in _ALONG_A_DIMENSION}
