"""Takes ops past torch-mlir that it cannot lower, and that should not be split into others.

Each goes through it as a call of a function without a body, and then becomes what `fmt-import`
takes. The decompositions see to it that its tensors have one shape and, but for `view`, one type.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch_mlir import ir

from .._walk import find_ops
from . import builders
from .builders import apply, compare, constant, map_elements, resize, select

# The squares of numbers between its inverse and itself are normal in f64.
_SAFE = 2.0**500


@torch.library.custom_op("fmt_mlir::running_max", mutates_args=())
def running_max(values: torch.Tensor) -> torch.Tensor:
    """Along the first dimension."""
    return values.cummax(0).values.contiguous()


@torch.library.custom_op("fmt_mlir::integer_power", mutates_args=())
def integer_power(base: torch.Tensor, exponent: torch.Tensor) -> torch.Tensor:
    """No exponent is negative."""
    return base.pow(exponent).contiguous()


for _op in running_max, integer_power:
    _op.register_fake(lambda values, *_: values.new_empty(values.shape))


def _build_chlo(name: str, element: Any, *tensors: Any) -> Any:
    return apply(f"chlo.{name}", *tensors)


def _as_one_function(result: Any) -> Any:
    """Emulation then leaves the steps and the constants in its body alone."""
    result.owner.attributes["fmt.function"] = ir.UnitAttr.get()
    return result


def _build_digamma(element: Any, values: Any) -> Any:
    """At zero, CHLO has a NaN and PyTorch an infinity."""

    def body(x: Any, result: Any) -> Any:
        pole = apply("arith.divf", constant(element, -1.0), x)
        return select(compare(x, "oeq", 0.0), pole, result)

    return _as_one_function(map_elements(body, element, values, apply("chlo.digamma", values)))


def _build_zeta(element: Any, *tensors: Any) -> Any:
    """At a pole whose two sides differ, too."""

    def body(power: Any, start: Any, result: Any) -> Any:
        is_pole = compare(apply("math.floor", start), "oeq", start)
        for condition in compare(start, "olt", 1.0), compare(power, "ogt", 1.0):
            is_pole = apply("arith.andi", is_pole, condition)
        return select(is_pole, math.inf, result)

    return _as_one_function(map_elements(body, element, *tensors, apply("chlo.zeta", *tensors)))


def _build_hypot(element: Any, *tensors: Any) -> Any:
    def body(*sides: Any) -> Any:
        x, y = (apply("math.absf", resize(each, ir.F64Type.get())) for each in sides)
        longer = apply("arith.maximumf", x, y)
        scale = select(compare(longer, "olt", 1 / _SAFE), _SAFE * 2**100, constant(x.type, 1.0))
        scale = select(compare(longer, "ogt", _SAFE), 2**-100 / _SAFE, scale)
        scaled = (apply("arith.mulf", each, scale) for each in (x, y))
        total = apply("arith.addf", *(apply("arith.mulf", each, each) for each in scaled))
        length = apply("arith.divf", apply("math.sqrt", total), scale)
        # An infinite side wins over a NaN.
        for side in x, y:
            length = select(compare(side, "oeq", math.inf), side, length)
        return resize(length, element)

    return _as_one_function(map_elements(body, element, *tensors))


def _scan(combine: Callable[[Any, Any], Any], values: Any) -> Any:
    element = values.type.element_type
    outputs = [builders.make_empty(values, element, start) for start in (0, 1)]
    attributes = {
        "dimension": ir.IntegerAttr.get(builders.get_integer_type(64), 0),
        "inclusive": ir.BoolAttr.get(True),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([1, 2]),
    }
    types = [each.type for each in outputs]
    op = ir.Operation.create("tm_tensor.scan", types, [values, *outputs], attributes, regions=1)
    builders.fill_region(op, [element, element], "tm_tensor.yield", combine)
    return op.results[0]


def _choose_larger(earlier: Any, later: Any) -> Any:
    if isinstance(later.type, ir.IntegerType):
        return apply("arith.maxsi", earlier, later)
    stays = apply("arith.ori", compare(earlier, "ogt", later), compare(earlier, "uno", earlier))
    return select(stays, earlier, later)


def _add_exponentials(x: Any, y: Any) -> Any:
    larger, smaller = apply("arith.maximumf", x, y), apply("arith.minimumf", x, y)
    # Two infinities have no difference.
    gap = select(compare(x, "oeq", y), 0.0, apply("arith.subf", smaller, larger))
    return apply("arith.addf", larger, apply("math.log1p", apply("math.exp", gap)))


def _build_logcumsumexp(element: Any, values: Any) -> Any:
    """In f32, the later terms of a long scan would be lost."""
    wide = ir.F64Type.get()
    if element == wide:
        return _scan(_add_exponentials, values)
    return _map("arith.truncf", element, _scan(_add_exponentials, _map("arith.extf", wide, values)))


def _map(name: str, element: Any, *tensors: Any) -> Any:
    return map_elements(functools.partial(builders.convert, name, element), element, *tensors)


# Each takes the type of the result's elements, and the op's tensors.
_BUILDERS: dict[str, Callable[..., Any]] = {
    **{
        f"aten.{op}": functools.partial(_build_chlo, name)
        for op, name in {
            "erfc": "erfc",
            "erfinv": "erf_inv",
            "lgamma": "lgamma",
            "special_i1e": "bessel_i1e",
            "nextafter": "next_after",
        }.items()
    },
    "aten.copysign.Tensor": functools.partial(_map, "math.copysign"),
    "aten.view.dtype": functools.partial(_map, "arith.bitcast"),
    "fmt_mlir.integer_power": functools.partial(_map, "math.ipowi"),
    "aten.hypot": _build_hypot,
    "aten.digamma": _build_digamma,
    "aten.special_zeta": _build_zeta,
    "aten.logcumsumexp": _build_logcumsumexp,
    "fmt_mlir.running_max": lambda _, values: _scan(_choose_larger, values),
}


def _cast(tensor: Any, wanted: Any) -> Any:
    return tensor if tensor.type == wanted else builders.convert("tensor.cast", wanted, tensor)


def hide_ops(module: Any) -> bool:
    """Call it before torch-mlir's passes. It tells whether there were any such ops."""
    ops = find_ops(module, "torch.operator", *(f"torch.{name}" for name in _BUILDERS))
    for number, op in enumerate(ops):
        name = op.attributes["name"].value if op.name == "torch.operator" else op.name
        if (name := name.removeprefix("torch.")) not in _BUILDERS:
            continue
        tensors = [each for each in op.operands if str(each.type).startswith("!torch.vtensor")]
        signature = ir.FunctionType.get([each.type for each in tensors], [op.result.type])
        symbol = f"{name}${number}"
        declaration = {
            "sym_name": ir.StringAttr.get(symbol),
            "sym_visibility": ir.StringAttr.get("private"),
            "function_type": ir.TypeAttr.get(signature),
        }
        with ir.InsertionPoint(module.body), op.location:
            ir.Operation.create("func.func", attributes=declaration, regions=1)
        with ir.InsertionPoint(op), op.location:
            callee = ir.FlatSymbolRefAttr.get(symbol)
            result = builders.convert("func.call", op.result.type, *tensors, callee=callee)
        op.result.replace_all_uses_with(result)
        op.erase()
    return bool(find_ops(module, "func.call"))


def copy_without_ops(module: Any) -> Any:
    """A copy in which each hidden op gives a blank tensor."""
    copy = module.operation.clone(ip=False)
    for call in find_ops(copy, "func.call"):
        with ir.InsertionPoint(call), call.location:
            wanted = call.result.type
            blank = _cast(builders.make_empty(call.operands[0], wanted.element_type), wanted)
        call.result.replace_all_uses_with(blank)
        call.erase()
    return copy


def build_ops(module: Any) -> None:
    """Call it after them."""
    for call in find_ops(module, "func.call"):
        build, wanted = (
            _BUILDERS[call.attributes["callee"].value.partition("$")[0]],
            call.result.type,
        )
        with ir.InsertionPoint(call), call.location:
            result = _cast(build(wanted.element_type, *call.operands), wanted)
        call.result.replace_all_uses_with(result)
        call.erase()
    for function in find_ops(module, "func.func"):
        if not function.regions[0].blocks:
            function.erase()
