"""Finds where a model asks for f32 itself, which `format=` cannot tell from any other f32."""

import linecache
import re

import torch
from torch import fx

from ._emulator import Engine
from ._torch_names import find_line

_ASKS_FOR_F32 = re.compile(r"\.float\b|float32")
_VIEWS = ("view", "reshape", "contiguous", "flatten", "transpose", "permute", "getitem", "to")


def _get_name(node: fx.Node) -> str:
    return getattr(node.target, "__name__", str(node.target))


def _feeds_model(node: fx.Node) -> bool:
    """A cast that only a loss or the caller reads changes little."""
    return any(
        _feeds_model(user)
        if _get_name(user) in _VIEWS
        else user.op != "output" and not re.search("loss|cross_entropy", _get_name(user))
        for user in node.users
    )


def _casts_to_f32(node: fx.Node) -> bool:
    operand = next(iter(node.all_input_nodes), None)
    return (
        operand is not None
        and getattr(operand.meta.get("example_value"), "dtype", None) == torch.float32
        and (node.target == "float" or any(x is torch.float32 for x in (*node.args, *node.kwargs.values())))
        and not re.match("new_|.*_like", _get_name(node))
    )


def find_upcasts(graph: fx.Graph, engine: Engine) -> list[str]:
    """A warning about the first in Dynamo's graph, if the format would round it."""
    if engine.port or engine.options.get("format") is None or not engine.policy.uses_edges:
        return []
    for node in filter(_casts_to_f32, graph.nodes):
        # In an f32 model, `x.to(y.dtype)` looks the same, so the source must name the type.
        line = find_line(node)
        is_named = node.target == "float" or (line and _ASKS_FOR_F32.search(linecache.getline(*line)))
        if is_named and _feeds_model(node):
            place = f"{line[0]}:{line[1]}: " if line else ""
            return [
                f"{place}warning: the model casts to float32 here, but format= rounds what follows "
                "too; for what the real dtype would do, use fm.emulate(model, dtype=...)"
            ]
    return []
