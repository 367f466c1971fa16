"""Rewrites of antialiased interpolation, for the table of decompositions."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .functions import make_constant
from .private import disable_dispatch_modes

aten = torch.ops.aten


def _get_weights(op: Any, size: int, count: int, corners: bool, scale: Any, dtype: Any) -> Any:
    """What each place adds to each sample. PyTorch's own kernel tells, from rows of the identity."""
    rows = torch.eye(size, dtype=torch.promote_types(dtype, torch.float32))[None, :, None]
    return op(rows, [1, count], corners, None, scale)[0, :, 0]


def _mix(values: Any, dim: int, weights: Any) -> Any:
    """A product with a banded matrix, in which an infinity reaches only its neighbours."""
    with disable_dispatch_modes():
        is_used = weights != 0
        width = max(int(is_used.sum(1).max()), 1)
        places = is_used.byte().argsort(dim=1, descending=True, stable=True)[:, :width]
        bands, places = weights.gather(1, places), places.contiguous()
    factors = make_constant(bands)
    terms = values.movedim(dim, -1)[..., make_constant(places)].where(factors != 0, 0) * factors
    return terms.sum(-1).movedim(-1, dim)


def _resample(
    op: Any,
    values: Any,
    counts: Sequence[int],
    corners: bool,
    *scales: float | None,
    sizes: Sequence[int] = (),
) -> Any:
    """With the `sizes` of the input, it takes the gradient of the result instead."""
    if not values.is_floating_point():
        return NotImplemented
    dtype, result = values.dtype, values
    for dim in -1, -2:
        size, scale = int((sizes or values.shape)[dim]), (*scales, None, None)[dim + 2]
        with disable_dispatch_modes():
            weights = _get_weights(op, size, int(counts[dim]), corners, scale, dtype)
            weights = weights if sizes else weights.T
        result = _mix(result, dim, weights)
    return result.to(dtype).contiguous()


def _backward(op: Any, slope: Any, counts: Any, sizes: Any, *settings: Any) -> Any:
    return _resample(op, slope, counts, *settings, sizes=sizes)


DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    getattr(aten, name + suffix).default: functools.partial(rewrite, getattr(aten, name).default)
    for name in ("_upsample_bilinear2d_aa", "_upsample_bicubic2d_aa")
    for suffix, rewrite in (("", _resample), ("_backward", _backward))
}
