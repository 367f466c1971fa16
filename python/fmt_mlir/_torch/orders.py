"""Rewrites of the ops that scan, rank or search values, for the table of decompositions."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch

from .bypass import running_max

aten = torch.ops.aten


def _number(values: Any) -> Any:
    """The place of each element along the first dimension."""
    return torch.arange(values.shape[0]).view(-1, *[1] * (values.ndim - 1))


def _running_extreme(is_min: bool, values: Any, dim: int) -> tuple[Any, Any]:
    """Of equal values the last one wins, and a NaN beats any number."""
    lines = values.movedim(dim, 0)
    keys = lines if lines.is_floating_point() else lines.long()
    if is_min:
        keys = -keys if keys.is_floating_point() else ~keys
    wins = (keys >= running_max(keys)) | keys.isnan()
    places = running_max(_number(lines) * wins).movedim(0, dim).contiguous()
    return values.gather(dim, places), places


def _logcumsumexp(values: Any, dim: int) -> Any:
    """`bypass` scans the first dimension."""
    if values.itemsize < 4:
        return values.float().logcumsumexp(dim).to(values.dtype)
    if dim % values.ndim == 0:
        return NotImplemented
    return values.movedim(dim, 0).logcumsumexp(0).movedim(0, dim).contiguous()


def _pick(values: Any, places: Any, dim: int, keepdim: bool) -> tuple[Any, Any]:
    picked = values.gather(dim, places)
    return (picked, places) if keepdim else (picked.squeeze(dim), places.squeeze(dim))


def _find_middle(skips_nans: bool, values: Any, dim: int) -> Any:
    """The rank of the lower one of two in the middle, or of the first NaN. Those come last."""
    size, numbers = values.shape[dim], (~values.isnan()).sum(dim, keepdim=True)
    if skips_nans:
        return (numbers.where(numbers != 0, numbers + size) - 1) >> 1
    return numbers.where(numbers != size, (numbers - 1) >> 1)


def _median(skips_nans: bool, values: Any, dim: int, keepdim: bool = False) -> tuple[Any, Any]:
    ranks = _find_middle(skips_nans, values, dim)
    return _pick(values, values.argsort(dim).gather(dim, ranks), dim, keepdim)


def _median_of_all(skips_nans: bool, values: Any) -> Any:
    """Without values, the rank is -1."""
    values = values.flatten()
    nothing = math.nan if values.is_floating_point() else torch.iinfo(values.dtype).min
    ordered = torch.cat([values.new_full([1], nothing), values.sort().values])
    return ordered.gather(0, _find_middle(skips_nans, values, 0) + 1)[0]


def _mode(values: Any, dim: int = -1, keepdim: bool = False) -> tuple[Any, Any]:
    """The least of the most frequent values, at its last place."""
    ordered, places = values.movedim(dim, 0).sort(0)
    steps = _number(ordered)
    starts = running_max(steps * (ordered != ordered.roll(1, 0)))
    longest = (steps - starts).argmax(0, keepdim=True)
    return _pick(values, places.gather(0, longest).movedim(0, dim), dim, keepdim)


def _search(
    ordered: Any,
    values: Any,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Any = None,
) -> Any:
    """Bisects as PyTorch does, which decides where a NaN goes."""
    if not torch.is_tensor(values):
        values = torch.full((), values, dtype=torch.result_type(ordered, values))
    if sorter is not None:
        ordered = ordered.gather(-1, sorter)
    size, rows = int(ordered.shape[-1]), values.flatten() if ordered.ndim == 1 else values
    low = torch.zeros(rows.shape, dtype=torch.int64)
    high = low + size
    for _ in range(size.bit_length()):
        middle = (low + high) >> 1
        pivots = ordered.gather(-1, middle.clamp(max=size - 1))
        is_below = (pivots > rows if right or side == "right" else pivots >= rows) | (low == high)
        low, high = low.where(is_below, middle + 1), middle.where(is_below, high)
    return low.reshape(values.shape).to(torch.int32 if out_int32 else torch.int64)


def _histogram(values: Any, bins: int = 100, min: float = 0, max: float = 0) -> Any:
    wide = values.flatten().to(torch.promote_types(values.dtype, torch.float32))
    low: Any = min
    high: Any = max
    if min == max:
        low, high = wide.amin(), wide.amax()
        low, high = low.where(low != high, low - 1), high.where(low != high, high + 1)
    places = ((wide - low) * bins / (high - low)).long().clamp(0, bins - 1)
    counts = ((wide >= low) & (wide <= high)).long()
    return counts.new_zeros(bins).index_put([places], counts, accumulate=True).to(values.dtype)


DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    aten.cummax.default: functools.partial(_running_extreme, False),
    aten.cummin.default: functools.partial(_running_extreme, True),
    aten.logcumsumexp.default: _logcumsumexp,
    aten.median.dim: functools.partial(_median, False),
    aten.nanmedian.dim: functools.partial(_median, True),
    aten.median.default: functools.partial(_median_of_all, False),
    aten.nanmedian.default: functools.partial(_median_of_all, True),
    aten.mode.default: _mode,
    aten.searchsorted.Tensor: _search,
    aten.searchsorted.Scalar: _search,
    aten.histc.default: _histogram,
}
