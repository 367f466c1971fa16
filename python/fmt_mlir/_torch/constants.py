"""Corrects the constants in torch-mlir's output that are not PyTorch's.

A decomposition would split an op, and so add roundings at storage level.
"""

import math
from typing import Any

from torch_mlir import ir

from .._walk import find_ops
from .builders import constant, convert


def _get_source(value: Any, name: str) -> Any:
    """The op that gives `value`, if it has this name."""
    owner = value.owner
    return None if isinstance(owner, ir.Block) or owner.operation.name != name else owner.operation


def _correct_gelu(tanh: Any) -> None:
    """torch-mlir takes 22/7 for pi. No other ATen op has a product and its tanh in one body."""
    if product := _get_source(tanh.operands[0], "arith.mulf"):
        factor = _get_source(product.operands[1], "arith.constant")
        if factor and math.isclose(factor.attributes["value"].value, (7 / 11) ** 0.5, rel_tol=1e-6):
            with ir.InsertionPoint(product), product.location:
                product.operands[1] = constant(factor.result.type, (2 / math.pi) ** 0.5)


def _round_threshold(comparison: Any) -> None:
    """PyTorch rounds a number to the type of the tensor that it is compared with."""
    left, right = comparison.operands
    widening = _get_source(left, "arith.extf")
    if widening and _get_source(right, "arith.constant"):
        [value] = widening.operands
        with ir.InsertionPoint(comparison), comparison.location:
            comparison.operands[0] = value
            comparison.operands[1] = convert("arith.truncf", value.type, right)


def correct_constants(module: Any) -> None:
    corrections = {"math.tanh": _correct_gelu, "arith.cmpf": _round_threshold}
    for op in find_ops(module, *corrections):
        corrections[op.name](op)
