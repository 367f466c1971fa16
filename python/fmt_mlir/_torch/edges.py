"""Puts a `fmt.edge` on each tensor that eager mode would store.

torch-mlir lowers only ops that it knows, so each edge goes through it as a power, which it neither
folds nor splits. Powers with different exponents cannot be merged either.
"""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import fx
from torch_mlir import ir

from .._walk import find_ops
from .eager_ops import is_cast, is_move

_TYPES = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32", torch.float64: "f64"}


def get_type(dtype: torch.dtype) -> Any:
    return ir.Type.parse(_TYPES[dtype])


def _find_maker(node: fx.Node) -> fx.Node:
    """The step that names an op's result: the last one that is no cast."""
    while is_cast(node) and node.args[0].meta.get("fmt_op") == node.meta["fmt_op"]:
        node = node.args[0]
    return node


def insert_markers(
    graph: fx.Graph, narrow: Mapping[fx.Node, torch.dtype], get_module: Callable[[fx.Node], str]
) -> None:
    """`narrow` has the dtype of each node that the graph computes in a wider one."""
    exponents: dict[Any, float] = {}
    for node in list(graph.nodes):
        if node.op != "call_function" or not node.meta.get("fmt_stored"):
            continue
        # A move passes on what a rule has kept. Rules may keep one module's cast and not another's.
        stored = narrow.get(node) if node.meta["fmt_computes"] else None
        key = stored and (stored, get_module(node))
        exponent = exponents.setdefault(key, len(exponents) + 4.25)
        with graph.inserting_after(node):
            marker = graph.call_function(torch.ops.aten.pow.Tensor_Scalar, (node, exponent))
        marker.meta = node.meta["fmt_maker"] | {
            "val": node.meta["val"],
            "tensor_meta": None,
            "fmt_edge": _TYPES[stored] if stored else "",
        }
        for user in list(node.users):
            if user is not marker and user.meta.get("fmt_op") != node.meta["fmt_op"]:
                user.replace_input_with(node, marker)


def describe(node: fx.Node) -> dict[str, Any]:
    """What `insert_markers` needs to know of a node, from before its types are widened."""
    if node.op == "placeholder" or not node.meta.get("fmt_stored"):
        return {}
    maker = _find_maker(node)
    origin = {"original_aten": maker.target} | maker.meta
    return {"fmt_computes": not is_move(node), "fmt_maker": origin}


def _create(value: Any, result: Any, stored: str) -> Any:
    attributes = {"stored": ir.TypeAttr.get(ir.Type.parse(stored))} if stored else {}
    return ir.Operation.create("fmt.edge", [result], [value], attributes)


def replace_markers(module: Any, markers: Mapping[str, tuple[Any, str]]) -> None:
    """`markers` gives, for the location of each, its edge's location and stored type."""
    for op in [x.parent for x in find_ops(module, "math.powf") if str(x.location) in markers]:
        location, stored = markers[str(op.location)]
        [value, _], [result] = op.operands, op.results
        with ir.InsertionPoint(op), location:
            if value.type != result.type:
                value = ir.Operation.create("tensor.cast", [result.type], [value]).result
            result.replace_all_uses_with(_create(value, result.type, stored).result)
        op.erase()


def open_argument(function: Any, index: int, arrives: Any, stored: Any) -> None:
    """Gives an argument an edge, and the type in which its values arrive."""
    argument = function.arguments[index]
    inner = argument.type
    with ir.InsertionPoint.at_block_begin(function.entry_block), argument.location:
        edge = _create(argument, inner, _TYPES[stored] if stored else "")
    argument.replace_all_uses_except(edge.result, edge)
    if arrives in _TYPES:
        argument.set_type(
            ir.RankedTensorType.get(inner.shape, get_type(arrives), loc=edge.location)
        )
