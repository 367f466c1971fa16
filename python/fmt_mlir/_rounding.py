"""Rounding, encoding and decoding of arrays."""

import ctypes
import functools
from typing import Any

import numpy as np

from . import _capi, _program
from ._arrays import convert_like, to_numpy
from ._capi import Array, Error, default_floats
from ._formats import Format, FormatLike, as_format, to_json
from ._options import resolve


class _RoundingKernel:
    """A handle of the C library's Rounder: one format, compiled for one type of input."""

    def __init__(self, format: Format, dtype: str, codes: bool) -> None:
        self._handle = ctypes.c_void_p()
        _capi.call("fmtRounderCreate", to_json(format), dtype, codes, self._handle)
        _capi.destroy_with(self, "fmtRounderDestroy", self._handle)

    def __call__(self, values: Array, seed: int) -> Array:
        result = _capi.Tensor()
        options = _capi.RunOptions(seed=seed)
        _capi.call("fmtRounderRun", self._handle, _capi.borrow([values]), options, result)
        return _capi.adopt(result)


_get_kernel = functools.lru_cache(maxsize=256)(_RoundingKernel)


def _widen(values: Array) -> tuple[Array, str]:
    """The same values in a type that kernels round from, and its name."""
    for name in "f32", "i64", "f64":
        dtype = _capi.DTYPES[name]
        # NumPy calls the inexact cast from 64-bit integers to f64 safe.
        if np.can_cast(values.dtype, dtype) and (name != "f64" or values.dtype.kind == "f"):
            return values.astype(dtype, copy=False), name
    if values.dtype == np.uint64 and values.max(initial=0) < 2**63:
        return values.view(np.int64), "i64"
    raise Error(f"cannot round these values of {values.dtype}: neither f64 nor i64 holds them")


def _round_blocks(values: Array, dtype: str, format: Format, seed: int) -> Array:
    if dtype == "i64":
        raise Error(f"{format.name} is a block format, which rounds floats; convert the integers")
    shape = "".join(f"{size}x" for size in values.shape or (1,))
    tensor = f"tensor<{shape}{dtype}>"
    identity = f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"
    rules = [{"match": {"op": "return"}, "result": format}]
    program = _program.compile(
        _program.Source(identity, "round"),
        resolve({"policy": {"rules": rules}}).text,
        _program.Target(counters=False),
    )
    results, _ = program.run([np.atleast_1d(values)], _capi.RunOptions(seed=seed))
    return results[0].reshape(values.shape)


@default_floats()
def round(values: Any, format: FormatLike, *, seed: int = 0) -> Any:
    """Rounds each value once, from its own type, with the kernels that models get.

    The result is of the same framework and has no gradient. It is f32 where f32 holds both the
    input's type and the format, and f64 otherwise. `seed` is that of stochastic rounding.
    """
    format = as_format(format)
    array, dtype = _widen(to_numpy(values))
    if format.is_block:
        return convert_like(_round_blocks(array, dtype, format, seed), values)
    rounded = _get_kernel(format, dtype, False)(array, seed)
    if to_numpy(values).itemsize <= 4 and format._info["fits_f32"]:
        rounded = rounded.astype(np.float32, copy=False)
    return convert_like(rounded, values)


@default_floats()
def encode(values: Any, format: FormatLike, *, seed: int = 0) -> Any:
    """The codes of the rounded values, in the smallest unsigned type that holds them."""
    format = as_format(format)
    code_type = np.min_scalar_type(2**format.width - 1)
    array, dtype = _widen(to_numpy(values))
    return convert_like(_get_kernel(format, dtype, True)(array, seed).astype(code_type), values)


@default_floats()
def decode(codes: Any, format: FormatLike) -> Any:
    """The values of codes: f32 where that holds the format, and f64 otherwise.

    A signed type of the format's width is read as the bits that it holds.
    """
    format = as_format(format)
    array = to_numpy(codes)
    if array.dtype.kind not in "iu":
        raise Error(f"codes are integers, but these are {array.dtype}")
    if 8 * array.itemsize == format.width:
        array = array.astype(f"u{array.itemsize}", copy=False)
    if array.min(initial=0) < 0:
        raise Error(f"{array.min()} is no code of {format.name}: codes are not negative")
    wide, values = np.array(array, np.uint64, order="C"), np.empty(array.shape, np.float64)
    _capi.call("fmtFormatDecode", to_json(format), wide.ctypes.data, wide.size, values.ctypes.data)
    with np.errstate(invalid="ignore"):  # Narrowing makes a signalling NaN quiet.
        return convert_like(values.astype("f4" if format._info["fits_f32"] else "f8"), codes)
