"""Runs the kernels that round NumPy's arrays."""

import ctypes
import functools
from typing import Any

import numpy as np

from . import _capi, _program
from ._capi import DTYPES, Array, Error
from ._formats import Format, to_json
from ._options import resolve


class _RoundingKernel:
    """A handle of the C library's Rounder: one format, compiled for one type of input."""

    def __init__(self, format: Format, dtype: str, codes: bool) -> None:
        self._handle = ctypes.c_void_p()
        _capi.call("fmtRounderCreate", to_json(format), dtype, codes, self._handle)
        _capi.destroy_with(self, "fmtRounderDestroy", self._handle)

    def __call__(self, values: Array, options: _capi.RunOptions, into: Array | None) -> Array:
        given = self._handle, _capi.borrow([values]), options
        if into is not None:
            _capi.call("fmtRounderRunInto", *given, _capi.borrow([into]))
            return into
        _capi.call("fmtRounderRun", *given, result := _capi.Tensor())
        return _capi.adopt(result)


_get_kernel = functools.lru_cache(maxsize=256)(_RoundingKernel)


def _choose_input(dtype: np.dtype[Any]) -> str:
    """The type that kernels round such values from."""
    for name in "f32", "i64", "f64":
        # NumPy calls the inexact cast from 64-bit integers to f64 safe.
        if np.can_cast(dtype, DTYPES[name]) and (name != "f64" or dtype.kind == "f"):
            return name
    if dtype.hasobject:
        raise Error("expected one array of numbers; for a tree of arrays, round each leaf")
    if dtype == np.uint64:
        return "i64"
    raise Error(f"cannot round these values of {dtype}: neither f64 nor i64 holds them")


def _widen(values: Array) -> tuple[Array, str]:
    if values.dtype == np.uint64 and values.max(initial=0) >= 2**63:
        raise Error("cannot round these values of uint64: neither f64 nor i64 holds them")
    name = _choose_input(values.dtype)
    return values.astype(DTYPES[name], copy=False), name


def get_result_type(dtype: np.dtype[Any], format: Format) -> np.dtype[Any]:
    """That of values of `dtype`, once they are rounded."""
    name = _choose_input(dtype)
    if not format.is_block:
        return DTYPES["f32" if dtype.itemsize <= 4 and format._info["fits_f32"] else "f64"]
    if name == "i64":
        raise Error(f"{format.name} is a block format, which rounds floats; convert the integers")
    return DTYPES[name]


def _round_blocks(
    values: Array, dtype: str, format: Format, options: _capi.RunOptions, into: Array | None
) -> Array:
    shape = "".join(f"{size}x" for size in values.shape or (1,))
    tensor = f"tensor<{shape}{dtype}>"
    identity = f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"
    rules = [{"match": {"op": "return"}, "result": format}]
    program = _program.compile(
        _program.Source(identity, "round"),
        resolve({"policy": {"rules": rules}}).text,
        _program.Target(counters=False),
    )
    destinations = None if into is None else [np.atleast_1d(into)]
    [result], _ = program.run([np.atleast_1d(values)], options, destinations)
    return result.reshape(values.shape) if into is None else into


def _make_options(seed: int, threads: int) -> _capi.RunOptions:
    if threads < 0:
        raise Error("threads= must be a number of threads, or 0 for one on each core")
    return _capi.RunOptions(seed=seed, threads=threads)


def round_array(
    values: Array, format: Format, seed: int, threads: int, out: Array | None = None
) -> Array:
    """`out` has the shape of `values`, and the type that `get_result_type` gives."""
    result_type, options = get_result_type(values.dtype, format), _make_options(seed, threads)
    array, dtype = _widen(values)
    into = out
    # The kernel for integers gives f64, and no kernel may write what it reads.
    if out is not None and (
        dtype == "i64" or not out.flags.carray or np.may_share_memory(array, out)
    ):
        into = None
    if format.is_block:
        rounded = _round_blocks(array, dtype, format, options, into)
    else:
        rounded = _get_kernel(format, dtype, False)(array, options, into)
    if out is None:
        return rounded.astype(result_type, copy=False)
    if into is None:
        np.copyto(out, rounded)
    return out


def encode_array(values: Array, format: Format, seed: int) -> Array:
    code_type = np.min_scalar_type(2**format.width - 1)
    array, dtype = _widen(values)
    return _get_kernel(format, dtype, True)(array, _make_options(seed, 0), None).astype(code_type)
