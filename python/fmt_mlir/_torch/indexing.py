"""Rewrites of the ops that select and move elements, for the table of decompositions."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import statically_known_true

aten = torch.ops.aten

_SUM, _MEAN, _MAX = range(3)  # The modes of an embedding bag.


def _pad(values: Any, padding: list[int], filler: float = 0) -> Any:
    """torch-mlir ignores or misplaces a negative amount, which cuts."""
    if min(padding, default=0) >= 0:
        return NotImplemented
    values = aten.constant_pad_nd(values, [max(amount, 0) for amount in padding], filler)
    for dim, (front, back) in enumerate(zip(padding[::2], padding[1::2], strict=True), 1):
        size = values.shape[-dim] + min(front, 0) + min(back, 0)
        values = values.narrow(-dim, max(-front, 0), size)
    return values.clone()


def _roll(values: Any, shifts: list[int], dims: Sequence[int] = ()) -> Any:
    """torch-mlir's is right only for short shifts along the first dimension."""
    if not dims:
        return _roll(values.flatten(), shifts, [0]).reshape(values.shape)
    for shift, dim in zip(shifts, dims, strict=True):
        size = values.shape[dim]
        if cut := size and -shift % size:
            values = torch.cat(
                [values.narrow(dim, cut, size - cut), values.narrow(dim, 0, cut)], dim
            )
    return values.clone()


def _set_diagonal(
    values: Any, diagonal: Any, offset: int = 0, row: int = 0, column: int = 1
) -> Any:
    steps = torch.arange(diagonal.shape[-1])
    places = [steps + max(-offset, 0), steps + max(offset, 0)]
    matrix = values.movedim((row, column), (0, 1)).index_put(places, diagonal.movedim(-1, 0))
    return matrix.movedim((0, 1), (row, column))


def _add_rows(rows: Any, places: Any, count: int) -> Any:
    return rows.new_zeros(count, *rows.shape[1:]).index_put([places], rows, accumulate=True)


def _replication_backward(slope: Any, values: Any, padding: list[int]) -> Any:
    for dim, front in enumerate(padding[::2], 1):
        size = values.shape[-dim]
        sources = (torch.arange(slope.shape[-dim]) - front).clamp(0, size - 1)
        slope = _add_rows(slope.movedim(-dim, 0), sources, size).movedim(0, -dim)
    return slope


def _widen(indices: list[Any]) -> list[Any] | None:
    """The indices with int32 as int64, which torch-mlir needs, or None if there is no such one."""
    is_narrow = [getattr(each, "dtype", None) == torch.int32 for each in indices]
    wide = [
        each.long() if narrow else each for each, narrow in zip(indices, is_narrow, strict=True)
    ]
    return wide if any(is_narrow) else None


def _index(values: Any, indices: list[Any]) -> Any:
    return aten.index(values, wide) if (wide := _widen(indices)) else NotImplemented


def _find_places(index: Any) -> Sequence[Any]:
    is_mask = index is not None and index.dtype in (torch.bool, torch.uint8)
    return index.nonzero().unbind(1) if is_mask else [index]


def _index_put(values: Any, indices: list[Any], updates: Any, accumulate: bool = False) -> Any:
    """torch-mlir takes no indices that have a slice between them, nor only scalar ones."""
    if wide := _widen(indices):
        return aten.index_put(values, wide, updates, accumulate)
    dims = [dim for dim, each in enumerate(indices) if each is not None]
    tensors, front = [indices[dim] for dim in dims], list(range(len(dims)))
    if [each.dtype for each in tensors] == [torch.bool] and not (updates.ndim or accumulate):
        [mask] = tensors
        return updates.where(mask[..., *[None] * (values.ndim - dims[0] - mask.ndim)], values)
    if any(each.dtype in (torch.bool, torch.uint8) for each in tensors):
        if not (accumulate and statically_known_true(updates.numel() == 1)):
            return NotImplemented
        # torch-mlir would add the update somewhere though the mask selects nothing.
        places = [place for each in indices for place in _find_places(each)]
        return aten.index_put(values, places, updates, accumulate)
    if any(each.ndim for each in tensors) and dims[-1] - dims[0] < len(dims):
        return NotImplemented
    tensors = [torch.atleast_1d(each) for each in tensors]
    return values.movedim(dims, front).index_put(tensors, updates, accumulate).movedim(front, dims)


def _masked_scatter_backward(slope: Any, mask: Any, sizes: list[int]) -> Any:
    mask = mask.expand(slope.shape).flatten()
    places = (mask.cumsum(0) - 1).clamp(min=0)
    return _add_rows(slope.flatten().where(mask, 0), places, math.prod(sizes)).view(sizes)


def _take(values: Any, places: Any) -> Any:
    return values.flatten()[places.flatten()].view(places.shape)


def _put(values: Any, places: Any, updates: Any, accumulate: bool = False) -> Any:
    flat = values.flatten().index_put([places.flatten()], updates.flatten(), accumulate)
    return flat.view(values.shape)


def _set_strided(
    values: Any, updates: Any, sizes: list[int], strides: list[int], offset: int | None = None
) -> Any:
    """The strides count in memory, which has no other order here."""
    if not values.is_contiguous() or values.storage_offset():
        return NotImplemented
    places = torch.full((), offset or 0)
    for size, stride in zip(sizes, strides, strict=True):
        places = places[..., None] + torch.arange(size) * stride
    return _put(values, places, updates)


def _scatter_with(values: Any, dim: int, places: Any, updates: Any, *, reduce: str) -> Any:
    if not torch.is_tensor(updates):
        updates = torch.full(places.shape, updates, dtype=values.dtype)
    return values.scatter_reduce(dim, places, updates, "sum" if reduce == "add" else "prod")


def _index_reduce(
    values: Any, dim: int, places: Any, updates: Any, reduce: str, *, include_self: bool = True
) -> Any:
    spread = places.long().view(-1, *[1] * (values.ndim - 1 - dim % values.ndim))
    spread = spread.expand(updates.shape)
    return values.scatter_reduce(dim, spread, updates, reduce, include_self=include_self)


def _limit_norms(weight: Any, indices: Any, limit: float, power: float) -> Any:
    ones = torch.ones(indices.numel(), dtype=torch.int64)
    is_used = _add_rows(ones, indices.flatten().long(), weight.shape[0])[:, None] > 0
    norms = torch.linalg.vector_norm(weight, power, 1, keepdim=True)
    scales = limit / (norms + 1e-7).where(is_used & (norms > limit), limit)
    return weight * scales


def _sort(values: Any, dim: int = -1, descending: bool = False) -> Any:
    """torch-mlir takes True for -1."""
    if values.dtype != torch.bool:
        return NotImplemented
    numbers, places = values.int().sort(dim, descending)
    return numbers.bool(), places


def _stable_sort(
    values: Any, *, stable: bool | None, dim: int = -1, descending: bool = False
) -> Any:
    """Every sort is stable here, but torch-mlir does not take the keyword."""
    return aten.sort.default(values, dim, descending)


def _embedding_bag(
    weight: Any,
    indices: Any,
    offsets: Any,
    scale_by_frequency: bool = False,
    mode: int = _SUM,
    sparse: bool = False,
    factors: Any = None,
    include_last_offset: bool = False,
    padding: int = -1,
) -> Any:
    """torch-mlir takes only sums, and ignores the weights of the samples."""
    if mode == _MAX:
        return NotImplemented
    length, count = indices.shape[0], offsets.shape[0] - include_last_offset
    starts = offsets[:count].long()
    bags = _add_rows(torch.ones_like(starts), starts, length + 1).cumsum(0)[:length] - 1
    is_used = indices != padding
    rows = aten.embedding(weight, indices).where(is_used[:, None], 0)
    sums = _add_rows(rows if factors is None else rows * factors[:, None], bags, count)
    sizes = _add_rows(is_used.long(), bags, count)
    results = sums / sizes.clamp(min=1)[:, None] if mode == _MEAN else sums
    return results, bags, sizes, torch.zeros_like(sizes)


def _embedding_bag_backward(
    slope: Any,
    indices: Any,
    offsets: Any,
    bags: Any,
    sizes: Any,
    maxima: Any,
    count: int,
    scale_by_frequency: bool,
    mode: int,
    sparse: bool,
    factors: Any,
    padding: int = -1,
) -> Any:
    if mode == _MAX or scale_by_frequency or sparse:
        return NotImplemented
    shares = slope / sizes.clamp(min=1)[:, None] if mode == _MEAN else slope
    rows = shares[bags].where(indices[:, None] != padding, 0)
    return _add_rows(rows if factors is None else rows * factors[:, None], indices.long(), count)


def _sample_weights_backward(
    slope: Any, weight: Any, indices: Any, offsets: Any, bags: Any, mode: int, padding: int = -1
) -> Any:
    return (slope[bags] * aten.embedding(weight, indices)).sum(1).where(indices != padding, 0)


DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    aten.constant_pad_nd.default: _pad,
    aten.roll.default: _roll,
    aten.diagonal_scatter.default: _set_diagonal,
    aten.replication_pad1d_backward.default: _replication_backward,
    aten.replication_pad2d_backward.default: _replication_backward,
    aten.replication_pad3d_backward.default: _replication_backward,
    aten.index.Tensor: _index,
    aten.index_put.default: _index_put,
    aten.masked_scatter_backward.default: _masked_scatter_backward,
    aten.as_strided_scatter.default: _set_strided,
    aten.take.default: _take,
    aten.put.default: _put,
    aten.scatter.reduce: _scatter_with,
    aten.scatter.value_reduce: _scatter_with,
    aten.index_reduce.default: _index_reduce,
    aten.embedding_renorm.default: _limit_norms,
    aten.as_strided_copy.default: lambda *args: aten.as_strided(*args).clone(),
    aten.narrow_copy.default: lambda *args: aten.narrow(*args).clone(),
    aten.permute_copy.default: lambda *args: aten.permute(*args).clone(),
    aten.view_copy.default: lambda *args: aten.reshape(*args).clone(),
    aten.unbind_copy.int: lambda *args: [each.clone() for each in aten.unbind(*args)],
    aten.sort.default: _sort,
    aten.sort.stable: _stable_sort,
    aten._embedding_bag.default: _embedding_bag,
    aten._embedding_bag_forward_only.default: _embedding_bag,
    aten._embedding_bag_backward.default: _embedding_bag_backward,
    aten._embedding_bag_per_sample_weights_backward.default: _sample_weights_backward,
}
