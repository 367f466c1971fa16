"""Rewrites of elementwise functions, for the table of decompositions.

Most only bring the operands to the one shape and type that `bypass` needs.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch

from .bypass import integer_power

aten = torch.ops.aten

_INTEGERS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
_BYPASSED = (
    *(aten.erfc.default, aten.erfinv.default, aten.lgamma.default, aten.digamma.default),
    *(aten.special_i1e.default, aten.special_zeta.default, aten.nextafter.default),
    *(aten.copysign.Tensor, aten.hypot.default),
)
# That depends on the release.
_ZERO_HAS_AN_ANGLE = bool(torch.tensor(-0.0, device="cpu").angle())


def promote(*operands: Any, dtype: torch.dtype | None = None) -> list[Any]:
    dtype = dtype or torch.result_type(*operands)
    return [
        each.to(dtype) if isinstance(each, torch.Tensor) else torch.full((), each, dtype=dtype)
        for each in operands
    ]


def make_constant(tensor: Any) -> Any:
    """Takes a real tensor into the graph. `torch.tensor` would add an op that works in place."""
    return aten.lift_fresh_copy(tensor)


def _as_floats(*operands: Any) -> Any:
    dtype = torch.result_type(operands[0], operands[-1])
    dtype = dtype if dtype.is_floating_point else torch.get_default_dtype()
    return torch.broadcast_tensors(*promote(*operands, dtype=dtype))


def _align(op: Any, *operands: Any) -> Any:
    first = operands[0]
    if all(
        torch.is_tensor(each)
        and each.is_floating_point()
        and (each.dtype, each.shape) == (first.dtype, first.shape)
        for each in operands
    ):
        return NotImplemented
    return op(*_as_floats(*operands))


def _signbit(values: Any) -> Any:
    return (torch.ones_like(values).copysign(values) if values.is_floating_point() else values) < 0


def _polygamma(order: int, values: Any) -> Any:
    if not order:
        return values.digamma()
    [values] = _as_floats(values)
    sums = torch.special.zeta(
        order + 1, values.to(torch.promote_types(values.dtype, torch.float32))
    )
    return (sums * float((-1) ** (order + 1) * math.factorial(order))).to(values.dtype)


def _angle(values: Any) -> Any:
    if values.is_complex():
        return NotImplemented
    [values] = _as_floats(values)
    is_negative = _signbit(values) if _ZERO_HAS_AN_ANGLE else values < 0
    return values.where(values.isnan(), torch.zeros_like(values).masked_fill(is_negative, math.pi))


def _choose_number(beats: Any, left: Any, right: Any) -> Any:
    left, right = torch.broadcast_tensors(*promote(left, right))
    return right.where(beats(right, left) | left.isnan(), left)


def power(base: Any, exponent: Any) -> Any:
    """torch-mlir has no powers of integers."""
    dtype = torch.result_type(base, exponent)
    if dtype.is_floating_point or dtype.is_complex:
        return NotImplemented
    base, exponent = torch.broadcast_tensors(*promote(base, exponent, dtype=torch.int64))
    # A negative exponent gives a fraction, which is cut, unless the base is 1 or -1.
    powers = integer_power(base, exponent.where(exponent >= 0, exponent & 1))
    return powers.masked_fill((exponent < 0) & (base.abs() != 1), 0).to(dtype)


def _frexp(values: Any) -> tuple[Any, Any]:
    wide = values.double()
    shifts = torch.zeros_like(values, dtype=torch.int64)
    if values.dtype == torch.float64:
        shifts = shifts.masked_fill(wide.abs() < 2.0**-1022, 54)
        wide = wide.where(shifts == 0, wide.where(shifts != 0, 0) * 2.0**54)
    bits = wide.view(torch.int64)
    fields = (bits >> 52) & 0x7FF
    is_special = (fields == 0) | (fields == 0x7FF)
    steps = (fields - 1022).masked_fill(is_special, 0)
    fractions = (bits - (steps << 52)).view(torch.float64)
    return fractions.to(values.dtype), (steps - shifts).masked_fill(is_special, 0).int()


def _fake_quantize(values: Any, scale: Any, zero: Any, *limits: int) -> tuple[Any, Any]:
    """It also tells which values were in range, for the gradient."""
    [scale], (low, high) = promote(scale, dtype=torch.float32), limits
    steps = (values.float() * (1 / scale)).round() + zero
    results = (steps.clamp(low, high) - zero) * scale
    return results.to(values.dtype), (steps >= low) & (steps <= high)


def _fake_quantize_if(
    values: Any, scale: Any, zero: Any, is_enabled: Any, *limits: int
) -> tuple[Any, Any]:
    scale, zero, is_enabled = (each.reshape(()) for each in (scale, zero, is_enabled > 0))
    results, mask = _fake_quantize(values, scale, zero, *limits)
    return results.where(is_enabled, values), mask | ~is_enabled


def _fake_quantize_channels(
    values: Any, scale: Any, zero: Any, dim: int, *limits: int
) -> tuple[Any, Any]:
    shape = -1, *[1] * (values.ndim - 1 - dim)
    return _fake_quantize(values, scale.view(shape), zero.view(shape), *limits)


def _shift(op: Any, values: Any, amounts: Any) -> Any:
    return op(*promote(values, amounts))


def _regroup(bits: Any, size: int) -> Any:
    """Splits or joins the integers of the last dimension, with the low bytes first."""
    width = 8 * min(size, bits.itemsize)
    shifts = torch.arange(8 * max(size, bits.itemsize) // width) * width
    if size < bits.itemsize:
        return (bits.long()[..., None] >> shifts).flatten(-2).to(_INTEGERS[size])
    parts = bits.long().unflatten(-1, (-1, len(shifts))) & (2**width - 1)
    return (parts << shifts).sum(-1).to(_INTEGERS[size])


def _view_as(values: Any, dtype: torch.dtype) -> Any:
    """What is left is between a float and the signed integer of its size."""
    source = values.dtype
    if source == dtype:
        return aten.alias(values)
    if source.is_complex:
        return torch.view_as_real(values).flatten(-min(2, values.ndim + 1)).view(dtype)
    if dtype.is_complex:
        return torch.view_as_complex(values.view(dtype.to_real()).unflatten(-1, (-1, 2)))
    integer = _INTEGERS[dtype.itemsize]
    if (source == integer and dtype.is_floating_point) or (
        source.is_floating_point and dtype == _INTEGERS[source.itemsize]
    ):
        return NotImplemented
    own = _INTEGERS[source.itemsize]
    bits = values.view(own) if source.is_floating_point else values.to(own)
    bits = bits if own == integer else _regroup(bits, dtype.itemsize)
    return bits.view(dtype) if dtype.is_floating_point else bits.to(dtype)


def _convert(values: Any, dtype: torch.dtype) -> Any:
    """torch-mlir compares with zero, which this type does not hold."""
    if (values.dtype, dtype) == (torch.float8_e8m0fnu, torch.bool):
        return torch.ones_like(values, dtype=dtype)
    return NotImplemented


DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    **{op: functools.partial(_align, op) for op in _BYPASSED},
    aten.copysign.Scalar: functools.partial(_align, aten.copysign.Tensor),
    aten.special_zeta.self_scalar: functools.partial(_align, aten.special_zeta.default),
    aten.special_zeta.other_scalar: functools.partial(_align, aten.special_zeta.default),
    aten.signbit.default: _signbit,
    aten.polygamma.default: _polygamma,
    aten.angle.default: _angle,
    aten.fmax.default: functools.partial(_choose_number, torch.gt),
    aten.fmin.default: functools.partial(_choose_number, torch.lt),
    aten.pow.Scalar: power,
    aten.pow.Tensor_Tensor: power,
    aten.__lshift__.Tensor: functools.partial(_shift, aten.bitwise_left_shift),
    aten.__rshift__.Tensor: functools.partial(_shift, aten.bitwise_right_shift),
    aten.frexp.Tensor: _frexp,
    aten.fake_quantize_per_tensor_affine_cachemask.default: _fake_quantize,
    aten._fake_quantize_per_tensor_affine_cachemask_tensor_qparams.default: _fake_quantize_if,
    aten.fake_quantize_per_channel_affine_cachemask.default: _fake_quantize_channels,
    aten._neg_view.default: torch.neg,
    aten.view.dtype: _view_as,
    torch.ops.prims.convert_element_type.default: _convert,
}
