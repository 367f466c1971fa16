"""Corrects the constants in torch-mlir's output that are not PyTorch's.

A decomposition would split an op, and so add roundings at storage level.
"""

import math
from typing import Any

from torch_mlir import ir


def _get_source(value: Any, name: str) -> Any:
    """The op that gives `value`, if it has this name."""
    owner = value.owner
    return None if isinstance(owner, ir.Block) or owner.operation.name != name else owner.operation


def _correct_gelu(tanh: Any) -> None:
    """torch-mlir takes 22/7 for pi. No other ATen op has a product and its tanh in one body."""
    if product := _get_source(tanh.operands[0], "arith.mulf"):
        factor = product.operands[1]
        constant = _get_source(factor, "arith.constant")
        if constant and math.isclose(
            constant.attributes["value"].value, (7 / 11) ** 0.5, rel_tol=1e-6
        ):
            value = ir.FloatAttr.get(factor.type, (2 / math.pi) ** 0.5, loc=tanh.location)
            with ir.InsertionPoint(product), product.location:
                product.operands[1] = ir.Operation.create(
                    "arith.constant", [factor.type], attributes={"value": value}
                ).result


def _round_threshold(comparison: Any) -> None:
    """PyTorch rounds a number to the type of the tensor that it is compared with."""
    left, right = comparison.operands
    widening = _get_source(left, "arith.extf")
    if widening and _get_source(right, "arith.constant"):
        [value] = widening.operands
        with ir.InsertionPoint(comparison), comparison.location:
            comparison.operands[0] = value
            comparison.operands[1] = ir.Operation.create(
                "arith.truncf", [value.type], [right]
            ).result


def correct_constants(module: Any) -> None:
    corrections = {"math.tanh": _correct_gelu, "arith.cmpf": _round_threshold}

    def visit(op: Any) -> Any:
        if op.name in corrections:
            corrections[op.name](op)
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
