"""`fm.round` as an operator of PyTorch, for autograd and torch.compile. It needs no torch-mlir."""

import functools
import os
from typing import Any

import numpy as np
import torch

from .._arrays import convert_like, to_numpy
from .._capi import Error, default_floats
from .._formats import Format
from .._kernels import Workers, get_result_type, round_array
from . import devices

# The operator takes a format as the text of its file.
_read_format = functools.lru_cache(maxsize=256)(Format)


@torch.compiler.assume_constant_result
def _look_up(format: Any) -> str:
    return Format(format)._document


def _spell(format: Any) -> str:
    """Dynamo traces this, and compiles again if what it reads has changed."""
    if isinstance(format, Format):
        return format._document
    return _look_up(os.fspath(format) if isinstance(format, os.PathLike) else format)


@torch.library.custom_op("fmt_mlir::round", mutates_args=())
def _round(
    values: torch.Tensor, format: str, gradient: str, seed: int, threads: int, device: str | None
) -> torch.Tensor:
    place = devices.find_place([values.device], allows_others=True)
    with default_floats():
        array = devices.to_array(values, place) if place else to_numpy(values)
        rounded = round_array(array, _read_format(format), seed, Workers(threads, device))
    return rounded.owner if place else convert_like(rounded, values)


@_round.register_fake
def _describe(values: Any, format: str, *_: Any) -> Any:
    # Every float of at most 32 bits is rounded from f32.
    is_narrow = values.dtype.is_floating_point and values.itemsize <= 4
    name = "float32" if is_narrow else str(values.dtype).removeprefix("torch.")
    dtype = get_result_type(np.dtype(name), _read_format(format))
    return values.new_empty(values.shape, dtype=getattr(torch, dtype.name))


def _keep_settings(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.gradient, *ctx.settings = inputs[2:]


def _pass_back(context: Any, gradient: Any) -> tuple[Any, ...]:
    if context.gradient != "identity":
        gradient = _round(gradient, context.gradient, "identity", *context.settings)
    return gradient, None, None, None, None, None


_round.register_autograd(_pass_back, setup_context=_keep_settings)


def is_rounding(op: Any) -> bool:
    return op is torch.ops.fmt_mlir.round.default


def round_tensor(
    values: Any, format: Any, seed: int, gradient: Any, threads: int, device: str | None, out: Any
) -> Any:
    if gradient is None:
        values = values.detach()
    passes = gradient is None or (isinstance(gradient, str) and gradient == "identity")
    # An operator's integers are signed.
    signed = seed - 2**64 if seed >= 2**63 else seed
    result = _round(
        values, _spell(format), "identity" if passes else _spell(gradient), signed, threads, device
    )
    if out is None:
        return result
    if out.shape != result.shape or out.dtype != result.dtype:
        raise Error("out= must have the shape and the dtype of the result")
    return out.copy_(result)
