"""Lowers StableHLO to linalg, around the mistakes of StableHLO's own pass.

That pass forgets which integers are unsigned, and takes some narrow floats for wide ones. Each
repair states the same op in a way that it gets right.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import stablehlo

from .._walk import find_ops

stablehlo.register_stablehlo_passes()


def _get_element(value: Any) -> Any:
    return value.type.element_type


def _is_float(element: Any) -> bool:
    return isinstance(element, ir.FloatType)


def _with_element(value: Any, element: Any) -> Any:
    return ir.RankedTensorType.get(value.type.shape, element)


def _convert(value: Any, element: Any) -> Any:
    if _get_element(value) == element:
        return value
    return stablehlo.convert(_with_element(value, element), value)


def _replace(op: Any, values: Sequence[Any]) -> None:
    for result, value in zip(op.results, values, strict=True):
        result.replace_all_uses_with(value)
    op.erase()


def _compute_in(op: Any, operand_element: Any, result_element: Any) -> None:
    """Converts the operands before the op, and its result back after it."""
    operands = [_convert(each, operand_element) for each in op.operands]
    attributes = {name: op.attributes[name] for name in op.attributes}
    result = _with_element(op.result, result_element)
    computed = ir.Operation.create(op.name, [result], operands, attributes).result
    _replace(op, [_convert(computed, _get_element(op.result))])


def _repair_product(op: Any) -> None:
    """The pass casts each operand to the result's type as if it were signed, and adds there."""
    result, operands = _get_element(op.result), [_get_element(each) for each in op.operands]
    if any(isinstance(each, ir.ComplexType) for each in (result, *operands)):
        return
    floats = [each for each in operands if _is_float(each)]
    if not floats and not _is_float(result):
        # A sum of booleans must not wrap around.
        element = ir.IntegerType.get_signless(64 if result.width == 1 else result.width)
    elif any(isinstance(each, ir.Float8E8M0FNUType) for each in floats):
        # There is no zero to pad with, or to start from.
        element = result if isinstance(result, ir.F64Type) else ir.F32Type.get()
    elif not _is_float(result) or any(e != result and e.width >= result.width for e in floats):
        element = max(floats, key=lambda each: each.width)
    elif any(
        not _is_float(each) and (each.is_unsigned or each.width == 1 or result.width < 32)
        for each in operands
    ):
        # A narrow type rounds the integers, though their sum is wider.
        element = result
    else:
        return
    _compute_in(op, element, element)


def _is_tiny_float(element: Any) -> bool:
    return _is_float(element) and element.width <= 8


def _repair_test(op: Any) -> None:
    """The pass counts on an infinity and a negative zero, which the type may lack."""
    if _is_tiny_float(_get_element(op.operands[0])):
        _compute_in(op, ir.F32Type.get(), _get_element(op.result))


def _repair_compare(op: Any) -> None:
    kind = str(op.attributes["compare_type"]) if "compare_type" in op.attributes else ""
    if "TOTALORDER" in kind:
        _repair_test(op)


def _repair_reduce_precision(op: Any) -> None:
    """The pass takes the bits for those of an IEEE type."""
    if _is_tiny_float(_get_element(op.result)):
        _compute_in(op, ir.F32Type.get(), ir.F32Type.get())


def _repair_iota(op: Any) -> None:
    """The pass counts in a signed integer that is as wide as the float."""
    element = _get_element(op.result)
    length = op.result.type.shape[op.attributes["iota_dimension"].value]
    if _is_float(element) and length > 2 ** (element.width - 1):
        _compute_in(op, element, ir.IntegerType.get_signless(64))


def _limit_indices(op: Any, numbers: Iterable[int]) -> None:
    """The pass reads the upper half of the unsigned 64-bit indices as negative."""
    for number in numbers:
        index = op.operands[number]
        if _get_element(index) == ir.IntegerType.get_unsigned(64):
            limit = ir.IntegerAttr.get(_get_element(index), 2**63 - 1)
            splat = stablehlo.constant(ir.DenseElementsAttr.get_splat(index.type, limit))
            op.operands[number] = stablehlo.minimum(index, splat)


def _set_distribution(name: str, op: Any) -> None:
    op.attributes["rng_distribution"] = stablehlo.RngDistributionAttr.get(name)


def _rename_attribute(old: str, new: str, op: Any) -> None:
    op.attributes[new] = op.attributes[old]
    del op.attributes[old]


def _inline_only_branch(op: Any) -> None:
    """Nothing could parse a call inside an unknown op that has one region."""
    if len(op.regions) == 1:
        *body, terminator = op.regions[0].blocks[0].operations
        for each in body:
            each.move_before(op)
        _replace(op, list(terminator.operands))


def _move_empty_slice(op: Any) -> None:
    """StableHLO may start an empty slice at the end, where `tensor` refuses it."""
    sizes = list(ir.DenseI64ArrayAttr(op.attributes["static_sizes"]))
    offsets = list(ir.DenseI64ArrayAttr(op.attributes["static_offsets"]))
    op.attributes["static_offsets"] = ir.DenseI64ArrayAttr.get(
        [min(at, 0) if size == 0 else at for at, size in zip(offsets, sizes, strict=True)]
    )


_BEFORE: dict[str, Callable[[Any], None]] = {
    "stablehlo.case": _inline_only_branch,
    "stablehlo.compare": _repair_compare,
    "stablehlo.convolution": _repair_product,
    "stablehlo.dot_general": _repair_product,
    "stablehlo.dynamic_slice": lambda op: _limit_indices(op, range(1, len(op.operands))),
    "stablehlo.dynamic_update_slice": lambda op: _limit_indices(op, range(2, len(op.operands))),
    "stablehlo.gather": lambda op: _limit_indices(op, [1]),
    "stablehlo.iota": _repair_iota,
    "stablehlo.is_finite": _repair_test,
    "stablehlo.reduce_precision": _repair_reduce_precision,
    # The pass would make uniform numbers a fixed ramp, and pick the last of a window's equal
    # elements. In these disguises it leaves the two ops to `fmt-import`.
    "stablehlo.rng": partial(_set_distribution, "NORMAL"),
    "stablehlo.select_and_scatter": partial(_rename_attribute, "window_dimensions", "windows"),
}
_AFTER: dict[str, Callable[[Any], None]] = {
    "stablehlo.rng": partial(_set_distribution, "UNIFORM"),
    "stablehlo.select_and_scatter": partial(_rename_attribute, "windows", "window_dimensions"),
    "tensor.extract_slice": _move_empty_slice,
    "tensor.insert_slice": _move_empty_slice,
}


def _apply(repairs: dict[str, Callable[[Any], None]], module: Any) -> None:
    for op in find_ops(module, *repairs):
        with ir.InsertionPoint(op), op.location:
            repairs[op.name](op)


def lower_to_linalg(module: Any) -> None:
    """Raises `ir.MLIRError` if that fails."""
    _apply(_BEFORE, module)
    passes = passmanager.PassManager.parse("builtin.module(stablehlo-legalize-to-linalg)")
    passes.enable_verifier(False)
    passes.run(module)
    _apply(_AFTER, module)
    module.verify()
