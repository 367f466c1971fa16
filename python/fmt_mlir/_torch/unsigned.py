"""Computes a static graph's uint8 tensors in int64, because torch-mlir takes them for signed."""

from typing import Any

import torch
from torch import fx

from .private import tree_map_only

aten = torch.ops.aten


def _widen(value: Any) -> Any:
    return value.long() if value.dtype == torch.uint8 else value


def is_unsigned(node: fx.Node) -> bool:
    return getattr(node.meta["val"], "dtype", None) == torch.uint8


def _append(node: fx.Node, op: Any, *args: Any, **kwargs: Any) -> fx.Node:
    with node.graph.inserting_after(node):
        result = node.graph.call_function(op, (node, *args), kwargs)
    result.meta = node.meta | {"val": _widen(node.meta["val"])}
    node.replace_all_uses_with(result, lambda user: user is not result)
    return result


def widen_unsigned(graph: fx.Graph) -> None:
    for node in list(graph.nodes):
        wraps = node.op != "output" and is_unsigned(node)
        if node.op == "call_function":
            node.args, node.kwargs = fx.node.map_aggregate(
                (node.args, node.kwargs), lambda each: torch.int64 if each is torch.uint8 else each
            )
            node.meta["val"] = tree_map_only(torch.Tensor, _widen, node.meta["val"])
        elif wraps:
            node = _append(node, aten._to_copy.default, dtype=torch.int64)
        if wraps:
            _append(node, aten.bitwise_and.Scalar, 255)
