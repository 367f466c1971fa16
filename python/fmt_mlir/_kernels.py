"""Runs the kernels that round NumPy's arrays."""

import ctypes
import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _capi, _program
from ._capi import DTYPES, Array, Error
from ._device import DeviceArray, Place, StartedRun, choose_device, find_gpu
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


class _DeviceKernel:
    """The same for a GPU."""

    def __init__(self, format: Format, dtype: str, gives_f32: bool) -> None:
        self._handle = ctypes.c_void_p()
        _capi.call("fmtRounderCreateOnDevice", to_json(format), dtype, gives_f32, self._handle)
        _capi.destroy_with(self, "fmtProgramDestroy", self._handle)


_get_kernel = functools.lru_cache(maxsize=256)(_RoundingKernel)
_get_device_kernel = functools.lru_cache(maxsize=256)(_DeviceKernel)


@dataclass(frozen=True)
class Workers:
    """What rounds: `fm.round`'s options of these names."""

    threads: int = 0
    device: str | None = None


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


def _compile_blocks(
    shape: tuple[int, ...], dtype: str, format: Format, device: str
) -> _program.Program:
    tensor = f"tensor<{''.join(f'{size}x' for size in shape)}{dtype}>"
    identity = f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"
    rules = [{"match": {"op": "return"}, "result": format}]
    return _program.compile(
        _program.Source(identity, "round"),
        resolve({"policy": {"rules": rules}}).text,
        _program.Target(counters=False, device=device),
    )


def _round_blocks(
    values: Array, dtype: str, format: Format, options: _capi.RunOptions, into: Array | None
) -> Array:
    program = _compile_blocks(values.shape or (1,), dtype, format, "cpu")
    destinations = None if into is None else [np.atleast_1d(into)]
    [result], _ = program.run([np.atleast_1d(values)], options, destinations)
    return result.reshape(values.shape) if into is None else into


def _round_on_device(
    values: DeviceArray, format: Format, options: _capi.RunOptions, out: DeviceArray | None
) -> DeviceArray:
    """No rounding can fail, so nothing waits for it."""
    if values.dtype == np.uint64:
        raise Error("cannot round values of uint64 on a GPU; convert them to int64 or float64")
    place, dtype = values.place, _choose_input(values.dtype)
    result_type = get_result_type(values.dtype, format)
    if format.is_block:
        shape = values.shape or (1,)
        kernel: Any = _compile_blocks(shape, dtype, format, f"cuda:{place.gpu}")
    else:
        shape = (math.prod(values.shape),)
        kernel = _get_device_kernel(format, dtype, result_type == np.float32)
    out = out or place.allocate(values.shape, result_type)
    arguments, into = [values.reshape(shape)], [out.reshape(shape)]
    StartedRun(kernel._handle, arguments, options, place, [result_type], into)
    return out


def _make_options(seed: int, threads: int) -> _capi.RunOptions:
    if threads < 0:
        raise Error("threads= must be a number of threads, or 0 for one on each core")
    return _capi.RunOptions(seed=seed, threads=threads)


def _round_on_host(
    values: Array, format: Format, options: _capi.RunOptions, out: Array | None
) -> Array:
    result_type = get_result_type(values.dtype, format)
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


def round_array(values: Any, format: Format, seed: int, workers: Workers, out: Any = None) -> Any:
    """Takes an array of NumPy or a DeviceArray, and gives one of the same kind.

    `out` has the shape of `values`, and the type that `get_result_type` gives.
    """
    options = _make_options(seed, workers.threads)
    place = values.place if isinstance(values, DeviceArray) else None
    gpu = find_gpu(choose_device(workers.device, place.gpu if place else None))
    if gpu is None and not place:
        return _round_on_host(values, format, options, out)
    if gpu is not None and place:
        return _round_on_device(values, format, options, out)
    if place:
        rounded = _round_on_host(np.asarray(values), format, options, None)
    else:
        copy = Place(gpu or 0).take(_widen(values)[0])
        rounded = np.asarray(_round_on_device(copy, format, options, None))
        rounded = rounded.astype(get_result_type(values.dtype, format), copy=False)
    if out is None:
        return place.take(rounded) if place else rounded
    out[...] = rounded
    return out


def encode_array(values: Array, format: Format, seed: int) -> Array:
    code_type = np.min_scalar_type(2**format.width - 1)
    array, dtype = _widen(values)
    return _get_kernel(format, dtype, True)(array, _make_options(seed, 0), None).astype(code_type)
