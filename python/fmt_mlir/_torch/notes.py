"""Warnings about what a model does with dtypes and numbers, which only Dynamo's graph shows."""

import json
import linecache
import re
from collections.abc import Iterable
from typing import Any

import torch
from torch import fx

from .._emulator import Engine
from .names import find_line
from .rounding import is_rounding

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
        and (
            node.target == "float"
            or any(x is torch.float32 for x in (*node.args, *node.kwargs.values()))
        )
        and not re.match("new_|.*_like", _get_name(node))
    )


def _names_f32(node: fx.Node) -> bool:
    """In an f32 model `x.to(y.dtype)` looks like an upcast, so the source must name the type."""
    line = find_line(node)
    return node.target == "float" or bool(line and _ASKS_FOR_F32.search(linecache.getline(*line)))


def _is_limit(value: Any, largest: float) -> bool:
    if not isinstance(value, fx.Node):
        return isinstance(value, float) and abs(value) == largest
    is_scalar = getattr(value.meta.get("example_value"), "ndim", None) == 0
    return is_scalar and any(_is_limit(each, largest) for each in value.args)


def _clamps_to(node: fx.Node, largest: float) -> bool:
    """A lower limit alone is a mask."""
    upper = (*node.args[2:3], node.kwargs.get("max"))
    return _get_name(node).startswith(("clamp", "clip")) and any(
        _is_limit(x, largest) for x in upper
    )


def _note_first(nodes: Iterable[fx.Node], message: str) -> list[str]:
    for node in nodes:
        line = find_line(node)
        return [f"{line[0]}:{line[1]}: warning: {message}" if line else f"warning: {message}"]
    return []


def _computes_from_varying_float(node: fx.Node) -> bool:
    return isinstance(node.meta.get("example_value"), torch.SymFloat) and any(
        each.target == "item"
        and getattr(each.args[0].meta.get("grapharg"), "pass_arg_as_tensor", 0)
        for each in node.all_input_nodes
    )


def _rounds_scalar_steps(engine: Engine) -> bool:
    document = json.loads(engine.policy.text)["document"]
    return any(
        rule.get("compute") or document.get("granularity") == "primitive"
        for rule in document["rules"]
        if rule.get("match", {}).get("op") not in ("contraction", ["contraction"])
    )


def _note_numbers(graph: fx.Graph, engine: Engine) -> list[str]:
    return _note_first(
        (
            x
            for x in graph.nodes
            if _computes_from_varying_float(x) and _rounds_scalar_steps(engine)
        ),
        "Python computes here with a float that changes between calls, so Dynamo has made that a "
        "part of the graph, where a rule for each step may round it; to keep it exact, set "
        "torch._dynamo.config.specialize_float = True, which compiles for each value",
    )


def _note_dtypes(graph: fx.Graph, engine: Engine) -> list[str]:
    port, largest = engine.port, torch.finfo(torch.float16).max
    if port and port.via == "float16":
        if not engine.policy.keeps and (port.format.limits["max"] or 0) <= largest:
            return []
        return _note_first(
            (node for node in graph.nodes if _clamps_to(node, largest)),
            "the model sees float16 and clamps to its largest value here, although the values may "
            'be larger; with via="bf16" it sees a wider range',
        )
    if port or engine.options.get("format") is None or not engine.policy.uses_edges:
        return []
    return _note_first(
        (x for x in graph.nodes if _casts_to_f32(x) and _names_f32(x) and _feeds_model(x)),
        "the model casts to float32 here, but format= rounds what follows too; for what the real "
        "dtype would do, use fm.emulate(model, dtype=...)",
    )


def _rounds_proxy(node: fx.Node, via: str) -> bool:
    """Whether `fm.round` takes the proxy type, and the model goes on with the wider result."""
    if not is_rounding(node.target) or node.args[0].meta["example_value"].dtype != getattr(
        torch, via
    ):
        return False
    dtypes = (getattr(user.meta.get("example_value"), "dtype", None) for user in node.users)
    return any(dtype not in (None, getattr(torch, via)) for dtype in dtypes)


def _note_roundings(graph: fx.Graph, engine: Engine) -> list[str]:
    port = engine.port
    return _note_first(
        (x for x in graph.nodes if port and not port.is_autocast and _rounds_proxy(x, port.via)),
        "fm.round gives float32, so under dtype= what follows it runs without emulation; write "
        "fm.round(x, ...).to(x.dtype)",
    )


def find_notes(graph: fx.Graph, engine: Engine) -> list[str]:
    return (
        _note_dtypes(graph, engine) + _note_numbers(graph, engine) + _note_roundings(graph, engine)
    )
