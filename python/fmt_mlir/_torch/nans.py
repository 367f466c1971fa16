"""Corrects the comparisons in torch-mlir's output that lose a NaN.

A decomposition cannot reach them all: some are inside sorts, and some come from
torch-mlir's own decompositions. Only conditions change, so no rounding is added.
"""

from typing import Any

from torch_mlir import ir

from .._walk import find_ops
from .builders import apply, convert, get_integer_type

# The predicates of arith.cmpf. Adding _OR_UNORDERED gives the one that a NaN satisfies.
_GT, _GE, _LT, _LE, _ORDERED, _UNORDERED = 2, 3, 4, 5, 7, 14
_OR_UNORDERED = 7


def _compare(predicate: int, left: Any, right: Any) -> Any:
    number = ir.IntegerAttr.get(get_integer_type(64), predicate)
    return convert("arith.cmpf", get_integer_type(1), left, right, predicate=number)


def _correct(comparison: Any, user: Any) -> Any:
    """The condition that `user` needs, or None. A body holds the steps of only one ATen op."""
    left, right = comparison.operands
    predicate, parent = comparison.attributes["predicate"].value, comparison.parent
    order = predicate - _OR_UNORDERED if predicate > _ORDERED else predicate
    if order not in (_GT, _GE, _LT, _LE):
        return None
    if parent.name == "tm_tensor.sort":
        # A NaN is greater than any number.
        greater = left if order == _GE else right
        return apply("arith.ori", comparison.result, _compare(_UNORDERED, greater, greater))
    if user.name != "arith.select":
        return None
    _, chosen, other = user.operands
    if (chosen, other) in ((left, right), (right, left)):
        # A maximum, a minimum or a clamp.
        is_nan = _compare(_UNORDERED, chosen, chosen)
        return apply("arith.ori", _compare(order, left, right), is_nan)
    if parent.name == "linalg.generic" and len(parent.results) == 2:
        # The place of a maximum or minimum, which is `right` so far. The first NaN keeps it.
        beats = _compare(order + _OR_UNORDERED, left, right)
        return apply("arith.andi", beats, _compare(_ORDERED, right, right))
    return None


def keep_nans(module: Any) -> None:
    for comparison in find_ops(module, "arith.cmpf"):
        for user in [use.owner.operation for use in comparison.result.uses]:
            with ir.InsertionPoint(user), comparison.location:
                if (condition := _correct(comparison, user)) is not None:
                    user.operands[0] = condition
