"""Gives the casts in torch-mlir's output the results of the installed PyTorch.

Each correction stays inside the cast's own op and has no float constant, so it adds no rounding.
"""

import functools
import math
from collections.abc import Collection
from typing import Any

import torch
from torch_mlir import ir

from .._walk import find_ops
from .builders import apply, compare, constant, convert, get_integer_type, select
from .private import unset_fake_temporarily

_LARGEST_E4M3FN = 0x7E


@functools.cache
def _try_cast(number: float, dtype: torch.dtype, source: torch.dtype = torch.float32) -> float:
    """Some results depend on PyTorch's release for floats, and on the CPU for integers."""
    with unset_fake_temporarily():
        return torch.tensor(number, dtype=source, device="cpu").to(dtype).item()


def _to_integer(value: Any, result: Any) -> Any:
    """MLIR's cast will saturate. PyTorch's wraps around, from 32 bits."""
    if result.width < 32:
        return convert("arith.trunci", result, _to_integer(value, get_integer_type(32)))
    if _try_cast(math.inf, torch.int32) > 0:
        return convert("arith.fptosi", result, value)
    # An x86 CPU gives the least integer for all that is out of range.
    least, is_nan = -(2 ** (result.width - 1)), compare(value, "uno", value)
    if result.width == 32 and value.type.width == 64:
        wide = convert("arith.fptosi", get_integer_type(64), value)
        number = convert("arith.trunci", result, wide)
        fits = compare(convert("arith.extsi", wide.type, number), "eq", wide)
        return select(is_nan, least, select(fits, number, constant(result, least)))
    # No float of this width is the largest integer.
    number = convert("arith.fptosi", result, value)
    return select(apply("arith.ori", is_nan, compare(number, "eq", -least - 1)), least, number)


def _saturate(value: Any, rounded: Any) -> Any:
    byte, bits = get_integer_type(8), get_integer_type(value.type.width)
    is_negative = compare(convert("arith.bitcast", bits, value), "slt", 0)
    code = select(is_negative, _LARGEST_E4M3FN - 128, constant(byte, _LARGEST_E4M3FN))
    overflows = apply("arith.andi", compare(value, "ord", value), compare(rounded, "uno", rounded))
    return select(overflows, convert("arith.bitcast", rounded.type, code), rounded)


def _to_power_of_two(value: Any, result: Any) -> Any:
    """Older releases round up all that lies between the two least values of the type."""
    bits = convert("arith.bitcast", get_integer_type(value.type.width), value)
    rounded = convert("arith.truncf", result, value)
    if str(value.type) == "f16" or _try_cast(1.25 * 2**-127, torch.float8_e8m0fnu) == 2**-127:
        return rounded
    least_normal = 1 << (value.type.width - 9)
    above_least = compare(constant(bits.type, least_normal // 2), "slt", bits)
    is_between = apply("arith.andi", above_least, compare(bits, "slt", least_normal))
    second = convert("arith.bitcast", result, constant(get_integer_type(8), 1))
    return select(is_between, second, rounded)


def _to_narrow_float(value: Any, result: Any) -> Any:
    """PyTorch goes through f32 from an integer, and its older releases from f64 too."""
    if isinstance(value.type, ir.IntegerType):
        value = convert("arith.sitofp", ir.F32Type.get(), value)
    elif (
        value.type.width > 32 and _try_cast(1 + 2**-8 + 2**-40, torch.bfloat16, torch.float64) == 1
    ):
        value = convert("arith.truncf", ir.F32Type.get(), value)
    if str(result) == "f8E8M0FNU":
        return _to_power_of_two(apply("math.absf", value), result)
    rounded = convert("arith.truncf", result, value)
    if str(result) == "f8E4M3FN" and math.isfinite(_try_cast(math.inf, torch.float8_e4m3fn)):
        return _saturate(value, rounded)
    return rounded


def correct_casts(module: Any, proxies: Collection[str]) -> None:
    """A cast to one of the `proxies` is a rounding to another format, and stays as it is."""
    for op in find_ops(module, "arith.fptosi", "arith.truncf", "arith.sitofp"):
        [value], result = op.operands, op.result.type
        if op.name == "arith.fptosi":
            correct = _to_integer
        elif getattr(result, "width", 32) < 32 and str(result) not in proxies:
            correct = _to_narrow_float
        else:
            continue
        with ir.InsertionPoint(op), op.location:
            op.result.replace_all_uses_with(correct(value, result))
        op.erase()
