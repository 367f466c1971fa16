"""Computes in f32 the ops on f16 and bf16 tensors that PyTorch computes in f32.

torch-mlir keeps them in the tensor's type, where a sum of bf16 ones stops at 256 and a division
of f16 by 65536 gives zero.
"""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import ml_dtypes
import numpy as np
import torch

from .private import tree_map

aten = torch.ops.aten

_HALVES = {torch.float16: np.float16, torch.bfloat16: ml_dtypes.bfloat16}
_SUMS = (
    *(aten.sum.dim_IntList, aten.mean.default, aten.mean.dim, aten.prod.default, aten.prod.dim_int),
    *(aten.cumsum.default, aten.cumprod.default, aten.var.correction, aten.var_mean.correction),
    *(aten.std.correction, aten.std_mean.correction, aten.norm.Scalar, aten.norm.ScalarOpt_dim),
    *(aten.linalg_vector_norm.default, aten.avg_pool2d.default, aten.avg_pool3d.default),
    *(aten._adaptive_avg_pool2d.default, aten._adaptive_avg_pool3d.default),
)
_SCALINGS = aten.mul.Tensor, aten.mul.Scalar, aten.div.Tensor, aten.div.Scalar


def is_half(dtype: Any) -> bool:
    return dtype in _HALVES


def _sum(op: Any, otherwise: Callable[..., Any], values: Any, *args: Any, **kwargs: Any) -> Any:
    dtype = kwargs.get("dtype") or values.dtype
    if not is_half(dtype):
        return otherwise(values, *args, **kwargs)
    kwargs.pop("dtype", None)
    results = op(values.to(dtype).float(), *args, **kwargs)
    return tree_map(lambda result: result.to(dtype), results)


def _holds(dtype: Any, scalar: Any) -> bool:
    """Whether a number or a tensor is sure to lose nothing in `dtype`."""
    if isinstance(scalar, torch.Tensor):
        return scalar.numel() != 1 or scalar.dtype in (dtype, torch.bool)
    if not isinstance(scalar, int | float):
        return False
    with np.errstate(over="ignore"):
        return float(_HALVES[dtype](float(scalar))) == scalar


def _scale(op: Any, values: Any, factor: Any) -> Any:
    dtype = torch.result_type(values, factor)
    if not is_half(dtype) or values.dtype != dtype or _holds(dtype, factor):
        return NotImplemented
    return op(values.float(), factor).to(dtype)


def get_decompositions(table: Mapping[Any, Callable[..., Any]]) -> dict[Any, Callable[..., Any]]:
    """These leave tensors of other types to `table`."""
    return {
        **{
            op: functools.partial(_sum, op, table.get(op, lambda *_, **__: NotImplemented))
            for op in _SUMS
        },
        **{op: functools.partial(_scale, op) for op in _SCALINGS},
    }
