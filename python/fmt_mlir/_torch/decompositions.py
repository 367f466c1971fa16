"""Rewrites of the ATen ops that torch-mlir does not take, or not as emulation needs them."""

import ctypes
import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import statically_known_true
from torch_mlir.extras import fx_decomp_util

from . import functions, halves, indexing, integers, orders, private, resampling, scalars, windows
from .functions import promote
from .private import inductor_prims

aten = torch.ops.aten

# These read only the shapes of their tensors. PyTorch draws them, so that its seeds apply.
_DRAWS = {
    *(aten.rand, aten.randn, aten.randint, aten.randperm, aten.uniform, aten.normal_functional),
    *(aten.rand_like, aten.randn_like, aten.randint_like, aten.bernoulli.p),
}
_COMPARISONS = aten.eq, aten.ne, aten.lt, aten.le, aten.gt, aten.ge


def _dropout(values: Any, probability: float, train: bool | None) -> tuple[Any, Any]:
    """The usual decomposition compares random floats, which emulation would round."""
    everything = torch.ones_like(values, dtype=torch.bool)
    if train is False:
        return values.clone(), everything
    kept = aten.bernoulli.p(everything, 1 - probability)
    return values * kept * (0 if probability == 1 else 1 / (1 - probability)), kept


def _compare(op: Any, left: Any, right: Any) -> Any:
    """torch-mlir compares f32 with a scalar in f64, where 0.1 is less than f32's 0.1."""
    if isinstance(right, torch.Tensor):
        if left.dtype != right.dtype and torch.result_type(left, right) == torch.float32:
            return op(left.float(), right.float())
        # It also takes `x == x` for true, and so a NaN for finite.
        if op == aten.eq and left.is_floating_point():
            return ~(left != right)
    elif left.dtype == torch.float32 and isinstance(right, float):
        rounded = ctypes.c_float(right).value
        if abs(rounded - right) > 0:
            return op(left, rounded)
    return NotImplemented


def _power(base: Any, exponent: Any) -> Any:
    """PyTorch takes roots, which differ from powers at -0 and at minus infinity."""
    if exponent in (0.5, -0.5):
        return base.sqrt() if exponent > 0 else base.rsqrt()
    return functions.power(base, exponent)


def _variance(
    values: Any, dim: Any = None, *, correction: Any = None, keepdim: bool = False
) -> Any:
    """torch-mlir divides by a negative number if the correction exceeds the count."""
    count = math.prod(values.shape[each] for each in dim) if dim and values.ndim else values.numel()
    if correction is None or correction <= 1 or correction <= count:
        return NotImplemented
    return aten.var.correction(values, dim, correction=count, keepdim=keepdim)


def _safe_softmax(otherwise: Any, values: Any, dim: int, dtype: torch.dtype | None = None) -> Any:
    """A row's maximum shows whether all of it is masked. PyTorch's takes two more passes for that."""
    if (
        dtype
        or values.dtype != torch.float32
        or not values.ndim
        or statically_known_true(values.numel() == 0)
    ):
        return otherwise(values, dim, dtype)
    top = values.amax(dim, keepdim=True)
    powers = (values - top).exp()
    shares = powers / powers.sum(dim, keepdim=True)
    return torch.where(top == -math.inf, torch.zeros_like(shares), shares)


def _running_product(values: Any, dim: int, *, dtype: torch.dtype | None = None) -> Any:
    """torch-mlir takes no `dtype`."""
    return NotImplemented if dtype is None else values.to(dtype).cumprod(dim).to(dtype)


def _reciprocal(values: Any) -> Any:
    """torch-mlir's stops the program at a zero or a NaN."""
    return torch.ones((), dtype=values.dtype) / values


def _fmod(dividend: Any, divisor: Any) -> Any:
    """torch-mlir's goes through a rounded quotient. Its remainder is exact."""
    dividend, divisor = promote(dividend, divisor)
    if not dividend.is_floating_point():
        return dividend - dividend.div(divisor, rounding_mode="trunc") * divisor
    rest = dividend.abs().remainder(divisor.abs())
    # Only the dividend has the sign of a zero.
    return dividend.where(dividend == rest, (-rest).where(dividend < 0, rest))


def _divide(dividend: Any, divisor: Any, *, rounding_mode: str | None = None) -> Any:
    """torch-mlir floors a rounded quotient, even of integers, so that 1 // 0.1 is 10."""
    if rounding_mode != "floor":
        return NotImplemented
    dividend, divisor = promote(dividend, divisor)
    rest = dividend.fmod(divisor)
    is_above = ((rest != 0) & ((rest < 0) != (divisor < 0))).to(rest.dtype)
    if not dividend.is_floating_point():
        return dividend.div(divisor, rounding_mode="trunc") - is_above
    quotient = dividend.where(divisor == 0, dividend - rest) / divisor
    return (quotient.round() - is_above).where(divisor != 0, quotient)


def _distances(left: Any, right: Any, power: float, mode: int | None = None) -> Any:
    return torch.linalg.vector_norm(left[..., None, :] - right[..., None, :, :], power, -1)


def _pair_distances(values: Any, power: float = 2) -> Any:
    rows, columns = torch.triu_indices(len(values), len(values), 1)
    return torch.linalg.vector_norm(values[rows] - values[columns], power, -1)


def _pair_distances_backward(slope: Any, values: Any, power: float, distances: Any) -> Any:
    rows, columns = torch.triu_indices(len(values), len(values), 1)
    blank = values.new_zeros(len(values), len(values))
    triangles = (blank.index_put([rows, columns], each) for each in (slope, distances))
    slopes, distances = (each + each.T for each in triangles)
    return _distances_backward(slopes, values, values, power, distances)


def _distances_backward(slope: Any, left: Any, right: Any, power: float, distances: Any) -> Any:
    gaps, distances = left[..., None, :] - right[..., None, :, :], distances[..., None]
    if power == 0:
        return torch.zeros_like(gaps[..., 0, :])
    if power == 1:
        slopes = gaps.sign()
    elif power == 2:
        slopes = gaps / distances
    elif power == math.inf:
        slopes = gaps.sign().where(gaps.abs() >= distances, 0)
    else:
        slopes = gaps.sign() * (gaps.abs() / distances) ** (power - 1)
    return (slope[..., None] * slopes.where(gaps != 0, 0)).sum(-2)


def _weight_norm_backward(
    slope: Any, direction: Any, length: Any, norms: Any, dim: int
) -> tuple[Any, Any]:
    along = (slope * direction).sum_to_size(norms.shape) / norms
    slopes = (slope - direction * (along / norms)) * (length / norms)
    return slopes.to(direction.dtype), along.to(length.dtype)


class _SelectingClamps(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """The gradient of a clamp writes in place, which a decomposition must not do."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is not torch.clamp:
            return func(*args, **(kwargs or {}))
        values, low, high = args
        return torch.where(values <= low, low, torch.where(values >= high, high, values))


def _grid_sample_backward(slope: Any, values: Any, grid: Any, *settings: Any) -> tuple[Any, ...]:
    """Differentiates the forward decomposition, so it turns on autograd, which is off here."""
    sample = private.decomp.decomposition_table[aten.grid_sampler_2d.default]
    with private.allow_autograd(), torch.enable_grad():
        leaves = [each.detach().requires_grad_() for each in (values, grid)]
        with _SelectingClamps():
            samples = sample(*leaves, *settings[:-1])
        return torch.autograd.grad(samples, leaves, slope, materialize_grads=True)


@functools.cache
def get_decompositions() -> dict[Any, Callable[..., Any]]:
    table = {
        **fx_decomp_util.get_decomposition_table(),
        **private.decomp.get_decompositions(
            [aten.addmv, aten.all.dims, aten.dist, aten._batch_norm_with_update_functional]
        ),
        **functions.DECOMPOSITIONS,
        **orders.DECOMPOSITIONS,
        **resampling.DECOMPOSITIONS,
        **indexing.DECOMPOSITIONS,
        **windows.DECOMPOSITIONS,
        aten.native_dropout.default: _dropout,
        **{
            each: functools.partial(_compare, op)
            for op in _COMPARISONS
            for each in (op.Scalar, op.Tensor)
        },
        aten.pow.Tensor_Scalar: _power,
        aten.var.correction: _variance,
        aten.reciprocal.default: _reciprocal,
        aten.fmod.Scalar: _fmod,
        aten.fmod.Tensor: _fmod,
        aten.div.Scalar_mode: _divide,
        aten.div.Tensor_mode: _divide,
        aten.cumprod.default: _running_product,
        aten._pdist_forward.default: _pair_distances,
        aten._pdist_backward.default: _pair_distances_backward,
        aten._cdist_forward.default: _distances,
        aten._cdist_backward.default: _distances_backward,
        aten.grid_sampler_2d_backward.default: _grid_sample_backward,
        aten._weight_norm_interface_backward.default: _weight_norm_backward,
        aten._efficientzerotensor.default: torch.zeros,
        inductor_prims.fma: lambda x, y, z: x * y + z,
    }
    safe = aten._safe_softmax.default
    table[safe] = functools.partial(_safe_softmax, private.decomp.decomposition_table[safe])
    table |= halves.get_decompositions(table)
    table |= integers.get_decompositions(table)
    table |= scalars.get_decompositions(table)
    return {op: decomposition for op, decomposition in table.items() if not is_draw(op)}


def is_draw(op: Any) -> bool:
    return op in _DRAWS or getattr(op, "overloadpacket", None) in _DRAWS
