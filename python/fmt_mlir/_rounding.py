"""Rounding, encoding and decoding of arrays."""

import sys
from typing import Any, Literal

import numpy as np

from . import _capi
from ._arrays import convert_like, is_instance, to_numpy
from ._capi import Array, Error, default_floats
from ._device import list_gpus, spell_device
from ._formats import FormatLike, as_format, to_json
from ._kernels import Workers, encode_array, get_result_type, round_array


def _view_out(out: Any, values: Array, dtype: np.dtype[Any]) -> Array:
    is_tensor = is_instance(out, "torch", "Tensor")
    if is_tensor and (out.device.type != "cpu" or out.requires_grad or out.is_neg()):
        raise Error("out= must be a plain tensor on the CPU, which needs no gradient")
    view = to_numpy(out)
    if not (is_tensor or isinstance(out, np.ndarray)) or not view.flags.writeable:
        raise Error("out= must be an array of NumPy or PyTorch that can be written")
    if view.shape != values.shape or view.dtype != dtype:
        raise Error(
            f"the result is {dtype} of shape {values.shape}, but out= is {view.dtype} of shape "
            f"{view.shape}"
        )
    return view


@default_floats()
def _round_now(values: Any, format: FormatLike, seed: int, workers: Workers, out: Any) -> Any:
    format, array = as_format(format), to_numpy(values)
    if out is None:
        return convert_like(round_array(array, format, seed, workers), values)
    view = _view_out(out, array, get_result_type(array.dtype, format))
    round_array(array, format, seed, workers, view)
    if is_instance(out, "torch", "Tensor") and not out.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(out)
    return out


def round(
    values: Any,
    format: FormatLike,
    *,
    seed: int = 0,
    gradient: "Literal['identity'] | FormatLike | None" = None,
    out: Any = None,
    threads: int = 0,
    device: Any = None,
) -> Any:
    """Rounds each value once, from its own type, with the kernels that models get.

    The result is of the same framework, or is `out`. It is f32 where f32 holds both the input's type
    and the format, and f64 otherwise. `seed` is that of stochastic rounding. It runs on the device
    of `values`, unless `device` names another.

    No gradient passes, unless `gradient` is `"identity"`, or a format to round it to on the way.
    """
    if out is not None and gradient is not None:
        raise Error("no gradient can pass through out=; give one of out= and gradient=")
    name = spell_device(device)
    if is_instance(values, "torch", "Tensor"):
        import torch

        if gradient is not None or torch.compiler.is_compiling() or values.is_cuda:
            from ._torch.rounding import round_tensor

            return round_tensor(values, format, seed, gradient, threads, name, out)
    if gradient is not None and not (isinstance(gradient, str) and gradient == "identity"):
        gradient = as_format(gradient)
    workers = Workers(threads, name)
    is_traced = any(is_instance(each, "jax.core", "Tracer") for each in (values, seed))
    if is_traced or (out is None and is_instance(values, "jax", "Array") and [*list_gpus(values)]):
        from ._jax.rounding import round_traced

        if out is not None:
            raise Error("JAX cannot trace a write to out=; use the result")
        return round_traced(values, as_format(format), seed, gradient, workers)
    return _round_now(values, format, seed, workers, out)


@default_floats()
def encode(values: Any, format: FormatLike, *, seed: int = 0) -> Any:
    """The codes of the rounded values, in the smallest unsigned type that holds them."""
    return convert_like(encode_array(to_numpy(values), as_format(format), seed), values)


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
