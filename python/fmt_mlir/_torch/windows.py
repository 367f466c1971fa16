"""Rewrites of convolutions and pooling, for the table of decompositions."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .halves import is_half

aten = torch.ops.aten


def _repeat(rank: int, *settings: Sequence[int]) -> list[list[int]]:
    """In ATen, a list of one number stands for all dimensions. torch-mlir reads past its end."""
    return [([*each] * rank)[:rank] for each in settings]


def _get_adaptive_bounds(size: int, count: int) -> tuple[Any, Any]:
    """The starts and the ends of the windows, as columns."""
    windows = torch.arange(count)[:, None]
    return windows * size // count, ((windows + 1) * size + count - 1) // count


def _adaptive_pool_backward(rank: int, slope: Any, values: Any) -> Any:
    for dim in range(-rank, 0):
        places = torch.arange(values.shape[dim])
        starts, ends = _get_adaptive_bounds(values.shape[dim], slope.shape[dim])
        shares = slope.movedim(dim, -1)[..., None] / (ends - starts)
        slope = shares.where((starts <= places) & (places < ends), 0).sum(-2).movedim(-1, dim)
    return slope


def _average_pool(
    rank: int,
    values: Any,
    kernel: list[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (),
    *settings: Any,
) -> Any:
    """torch-mlir needs a batch, and every number of every list."""
    padding = padding or [0] * rank
    lists = _repeat(rank, kernel, stride or kernel, padding)
    pool = getattr(aten, f"avg_pool{rank}d")
    if values.ndim == rank + 1:
        return pool(values[None], *lists, *settings)[0]
    if lists == [kernel, stride, padding]:
        return NotImplemented
    return pool(values, *lists, *settings)


def _average_pool_backward(
    rank: int,
    slope: Any,
    values: Any,
    kernel: list[int],
    stride: list[int],
    padding: list[int],
    ceil_mode: bool,
    count_include_pad: bool,
    divisor: int | None,
) -> Any:
    """Each window spreads its share of the slope, as a transposed convolution with ones does."""
    kernel, stride, padding = _repeat(rank, kernel, stride or kernel, padding)
    sizes = values.shape[-rank:]
    if divisor or (not ceil_mode and (count_include_pad or not any(padding))):
        shares = slope / (divisor or math.prod(kernel))
    else:
        counts = torch.ones((), dtype=torch.int64)
        for size, count, length, step, pad in zip(
            sizes, slope.shape[-rank:], kernel, stride, padding, strict=True
        ):
            starts, margin = torch.arange(count) * step - pad, pad if count_include_pad else 0
            ends = (starts + length).clamp(max=size + margin)
            counts = counts[..., None] * (ends - starts.clamp(min=-margin))
        shares = slope / counts
    planes, ones = shares.reshape(-1, 1, *slope.shape[-rank:]), values.new_ones(1, 1, *kernel)
    spread = aten.convolution(
        planes, ones, None, stride, [0] * rank, [1] * rank, True, [0] * rank, 1
    )
    # The windows may end before the last row and column do.
    spread = aten.constant_pad_nd(spread, [each for step in stride[::-1] for each in (0, step)])
    kept = (slice(pad, pad + size) for pad, size in zip(padding, sizes, strict=True))
    return spread[..., *kept].reshape(values.shape)


def _take_maxima(values: Any, windows: list[Any]) -> tuple[Any, Any]:
    """Takes a matrix for each dimension, with the places of one window in each row."""
    rank = len(windows)
    places = torch.zeros(1, 1, dtype=torch.int64)
    for size, rows in zip(values.shape[-rank:], windows, strict=True):
        places = (places[:, None, :, None] * size + rows[:, None]).flatten(2).flatten(0, 1)
    maxima, choices = values.flatten(-rank)[..., places].max(-1)
    shape = *values.shape[:-rank], *(rows.shape[0] for rows in windows)
    return maxima.reshape(shape), places[torch.arange(places.shape[0]), choices].reshape(shape)


def _max_pool(
    rank: int,
    values: Any,
    kernel: list[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (0,),
    dilation: Sequence[int] = (1,),
    ceil_mode: bool = False,
) -> tuple[Any, Any]:
    """torch-mlir finds no place for a NaN, and may find one in the padding."""
    windows = []
    lists = _repeat(rank, kernel, stride or kernel, padding, dilation)
    for size, length, step, pad, gap in zip(values.shape[-rank:], *lists, strict=True):
        last = (size + 2 * pad - gap * (length - 1) - 1 + (step - 1 if ceil_mode else 0)) // step
        starts = torch.arange(min(last, (size + pad - 1) // step) + 1)[:, None] * step - pad
        places = starts + torch.arange(length) * gap
        # The first place inside stands in for those outside.
        first = starts.where(starts >= 0, starts % gap)
        windows.append(places.where((places >= 0) & (places < size), first))
    return _take_maxima(values, windows)


def _adaptive_max_pool(values: Any, counts: list[int]) -> tuple[Any, Any]:
    windows = []
    for size, count in zip(values.shape[-len(counts) :], counts, strict=True):
        starts, ends = _get_adaptive_bounds(size, count)
        longest = size // count + (2 if size % count else 0)
        windows.append((starts + torch.arange(longest)).minimum(ends - 1))
    return _take_maxima(values, windows)


def _max_pool_backward(rank: int, slope: Any, values: Any, *settings: Any) -> Any:
    """torch-mlir's own is faster, but it takes only a batch of images."""
    if rank == 2 and values.ndim == 4 and len(settings) > 1:
        return NotImplemented
    places, slope = settings[-1].flatten(-rank), slope.flatten(-rank)
    return torch.zeros_like(values).flatten(-rank).scatter_add(-1, places, slope).view_as(values)


def _get_excess(weight: Any, padding: list[int], dilation: list[int]) -> list[int]:
    """By how much the padding exceeds the filter's reach. torch-mlir cannot transpose that."""
    sides = zip(weight.shape[2:], padding, dilation, strict=True)
    return [max(pad - gap * (length - 1), 0) for length, pad, gap in sides]


def _convolution(values: Any, weight: Any, bias: Any, *settings: Any) -> Any:
    """torch-mlir fails on a depthwise transposed one. It is a plain one on a spread input."""
    stride, padding, dilation, transposed, output_padding, groups = settings
    rank = weight.ndim - 2
    lists = _repeat(rank, stride, padding, dilation, output_padding)
    if lists != [stride, padding, dilation, output_padding]:
        return aten.convolution(values, weight, bias, *lists[:3], transposed, lists[3], groups)
    if transposed and any(excess := _get_excess(weight, padding, dilation)):
        padding = [pad - cut for pad, cut in zip(padding, excess, strict=True)]
        whole = aten.convolution(values, weight, bias, stride, padding, *settings[2:])
        return whole[..., *(slice(cut, -cut or None) for cut in excess)].contiguous()
    if not transposed or groups != weight.shape[0] or groups == 1:
        return NotImplemented
    for dim, (step, cut, gap, extra) in enumerate(zip(*lists, strict=True), 2):
        size, reach = values.shape[dim], gap * (weight.shape[dim] - 1)
        row = aten.constant_pad_nd(values.movedim(dim, -1)[..., None], [0, step - 1]).flatten(-2)
        row = aten.constant_pad_nd(row, [reach, reach + extra])
        values = row[..., cut : (size - 1) * step + 1 + 2 * reach + extra - cut].movedim(-1, dim)
    filters = weight.flatten(0, 1)[:, None].flip(list(range(2, weight.ndim)))
    ones, zeros = [1] * rank, [0] * rank
    return aten.convolution(values, filters, bias, ones, zeros, dilation, False, zeros, groups)


def _plain_backward(slope: Any, values: Any, weight: Any, *settings: Any) -> tuple[Any, Any]:
    """The gradients of a plain convolution's input and weight, as convolutions."""
    stride, padding, dilation, _, zeros, groups = settings
    sides = zip(values.shape[2:], weight.shape[2:], stride, padding, dilation, strict=True)
    unread = [(n + 2 * pad - gap * (k - 1) - 1) % step for n, k, step, pad, gap in sides]
    inputs = aten.convolution(slope, weight, None, stride, padding, dilation, True, unread, groups)
    # The slope is the filter, and the batch takes the place of a group's channels.
    images = values.unflatten(1, (groups, -1)).transpose(0, 2).flatten(1, 2)
    exchanged = dilation, padding, stride, False, zeros, groups
    weights = aten.convolution(images, slope.transpose(0, 1), None, *exchanged)
    return inputs, weights[..., *map(slice, weight.shape[2:])].transpose(0, 1)


def _convolution_backward(
    slope: Any, values: Any, weight: Any, bias_sizes: list[int] | None, *settings: Any
) -> Any:
    """torch-mlir takes no transposed one, and gives a grouped one's gradients wrong shapes."""
    stride, padding, dilation, transposed, _, groups, wanted = settings
    rank = weight.ndim - 2
    stride, padding, dilation = _repeat(rank, stride, padding, dilation)
    plain = stride, padding, dilation, False, [0] * rank, groups
    if not transposed and groups == 1 and not any(_get_excess(weight, padding, dilation)):
        # It also adds up the bias's gradient in the type of the slope.
        if plain == settings[:-1] and not (wanted[2] and is_half(slope.dtype)):
            return NotImplemented
        no_bias = [*wanted[:2], False]
        inputs, weights, _ = aten.convolution_backward(slope, values, weight, None, *plain, no_bias)
    elif transposed:
        # This is a plain one's gradient, with input and output exchanged.
        inputs = aten.convolution(slope, weight, None, *plain)
        # An output padding of a whole stride makes room for windows that no input has.
        extra = [(0, inputs.shape[-dim] - values.shape[-dim]) for dim in range(1, rank + 1)]
        inputs = inputs[..., *map(slice, values.shape[2:])]
        if any(amount for _, amount in extra):
            values = aten.constant_pad_nd(values, sum(extra, ()))
        only_weights = [False, True, False]
        weights = aten.convolution_backward(values, slope, weight, None, *plain, only_weights)[1]
    else:
        inputs, weights = _plain_backward(slope, values, weight, *plain)
    slopes = inputs, weights, slope.sum([0, *range(2, slope.ndim)])
    return tuple(each if is_used else None for each, is_used in zip(slopes, wanted, strict=True))


_BY_RANK: dict[str, Callable[..., Any]] = {
    "_adaptive_avg_pool{}d_backward": _adaptive_pool_backward,
    "avg_pool{}d": _average_pool,
    "avg_pool{}d_backward": _average_pool_backward,
    "max_pool{}d_with_indices": _max_pool,
    "max_pool{}d_with_indices_backward": _max_pool_backward,
    "adaptive_max_pool{}d_backward": _max_pool_backward,
}
DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    aten.convolution.default: _convolution,
    aten.convolution_backward.default: _convolution_backward,
    aten.adaptive_max_pool2d.default: _adaptive_max_pool,
    aten.adaptive_max_pool3d.default: _adaptive_max_pool,
    **{
        getattr(aten, name.format(rank)).default: functools.partial(rewrite, rank)
        for name, rewrite in _BY_RANK.items()
        for rank in (2, 3)
    },
}
