"""Builds ops in torch-mlir's output. Its Python package has no classes for them."""

from collections.abc import Callable, Sequence
from typing import Any

from torch_mlir import ir

_FLOAT_PREDICATES = {"oeq": 1, "ogt": 2, "olt": 4, "ord": 7, "uge": 10, "uno": 14}
_INTEGER_PREDICATES = {"eq": 0, "slt": 2}


def get_integer_type(width: int) -> Any:
    return ir.IntegerType.get_signless(width)


def convert(name: str, result: Any, *operands: Any, **attributes: Any) -> Any:
    return ir.Operation.create(name, [result], operands, attributes).result


def apply(name: str, *operands: Any) -> Any:
    """An op whose result has the type of its last operand."""
    return convert(name, operands[-1].type, *operands)


def constant(of_type: Any, value: float) -> Any:
    kind = ir.FloatAttr if isinstance(of_type, ir.FloatType) else ir.IntegerAttr
    return convert("arith.constant", of_type, value=kind.get(of_type, value))


def compare(left: Any, predicate: str, right: Any) -> Any:
    is_float = predicate in _FLOAT_PREDICATES
    number = (_FLOAT_PREDICATES if is_float else _INTEGER_PREDICATES)[predicate]
    if isinstance(right, int | float):
        right = constant(left.type, right)
    attribute = ir.IntegerAttr.get(get_integer_type(64), number)
    name = "arith.cmpf" if is_float else "arith.cmpi"
    return convert(name, get_integer_type(1), left, right, predicate=attribute)


def select(condition: Any, chosen: Any, other: Any) -> Any:
    if isinstance(chosen, int | float):
        chosen = constant(other.type, chosen)
    return apply("arith.select", condition, chosen, other)


def resize(value: Any, result: Any) -> Any:
    """Converts a float to another width."""
    if value.type == result:
        return value
    return convert(
        "arith.extf" if value.type.width < result.width else "arith.truncf", result, value
    )


def make_empty(like: Any, element: Any, start: int = 0) -> Any:
    """A tensor with the dimensions of `like` from `start` on."""
    index, shape = ir.IndexType.get(), like.type.shape
    sizes = [
        convert("tensor.dim", index, like, constant(index, dim))
        for dim in range(start, len(shape))
        if like.type.is_dynamic_dim(dim)
    ]
    return convert("tensor.empty", ir.RankedTensorType.get(shape[start:], element), *sizes)


def fill_region(op: Any, types: Sequence[Any], terminator: str, body: Callable[..., Any]) -> None:
    block = op.regions[0].blocks.append(*types)
    with ir.InsertionPoint(block):
        ir.Operation.create(terminator, [], [body(*block.arguments)])


def map_elements(body: Callable[..., Any], element: Any, *tensors: Any) -> Any:
    """A `linalg.generic` over tensors of one shape, whose result has the type `element`."""
    rank, empty = tensors[0].type.rank, make_empty(tensors[0], element)
    identity = ir.AffineMapAttr.get(ir.AffineMap.get_identity(rank))
    attributes = {
        "indexing_maps": ir.ArrayAttr.get([identity] * (len(tensors) + 1)),
        "iterator_types": ir.ArrayAttr.get(
            [ir.Attribute.parse("#linalg.iterator_type<parallel>")] * rank
        ),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([len(tensors), 1]),
    }
    op = ir.Operation.create(
        "linalg.generic", [empty.type], [*tensors, empty], attributes, regions=1
    )
    types = [each.type.element_type for each in op.operands]
    fill_region(op, types, "linalg.yield", lambda *scalars: body(*scalars[:-1]))
    return op.result
