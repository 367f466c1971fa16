"""Finds, in a decomposed graph, the tensors that eager mode would store.

Each op of eager mode computes in f32 from stored tensors, and stores its results. Those are the
edges at which a dtype or a format rounds.
"""

import functools
import itertools
import operator
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.proxy_tensor import get_proxy_mode
from torch.nn import functional

aten, prims = torch.ops.aten, torch.ops.prims

# Tracing splits these before any decomposition sees them.
_WHOLE_CALLS = (
    *(functional.linear, functional.scaled_dot_product_attention, functional.dropout),
    *(functional.interpolate, functional.rms_norm, torch.rms_norm, functional.instance_norm),
)
_CASTS = (aten._to_copy, prims.convert_element_type)
_REARRANGEMENTS = (*_CASTS, aten.clone, aten._unsafe_view, aten.flip, aten.roll, aten.repeat)
_JOINS = (aten.cat, aten.stack, aten.copy, aten.copy_)
_GATHERS = (
    *(aten.index, aten.index_select, aten.gather, aten.masked_select),
    *(aten.slice_scatter, aten.select_scatter, aten.as_strided_scatter),
)
# On a CPU, these convert a number to the type of their result. A product and a quotient do not.
_ROUND_NUMBERS = (
    *(aten.add, aten.sub, aten.rsub, aten.pow, aten.fmod, aten.remainder),
    *(aten.eq, aten.ne, aten.lt, aten.le, aten.gt, aten.ge),
)
_PROMOTE = (*_ROUND_NUMBERS, aten.mul, aten.div, aten.atan2, aten.maximum, aten.minimum)
_OVERLOADS = ("default", "Tensor", "Scalar", "Tensor_Tensor", "Tensor_Scalar")


def is_float(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def is_inexact(value: Any) -> bool:
    return is_float(value) or (isinstance(value, torch.Tensor) and value.is_complex())


def only_moves(op: Any, inputs: list[Any], result: Any) -> bool:
    """Whether each float that an ATen op gives is one that it took."""
    packet = getattr(op, "overloadpacket", None)
    if op == aten.view.dtype:
        return False
    if packet in (*_REARRANGEMENTS, *_JOINS):
        return all(each.dtype == result.dtype for each in inputs if isinstance(each, torch.Tensor))
    return packet in _GATHERS or (getattr(op, "is_view", False) and packet != aten.lift_fresh)


def is_move(node: fx.Node) -> bool:
    if node.target is operator.getitem:
        return is_move(node.args[0])
    inputs = [each.meta.get("val") for each in node.all_input_nodes]
    return only_moves(node.target, inputs, node.meta.get("val"))


def is_cast(node: fx.Node) -> bool:
    return getattr(node.target, "overloadpacket", None) in _CASTS and all(
        is_float(each.meta["val"]) for each in (node, node.args[0])
    )


def rearranges(node: fx.Node) -> bool:
    """Whether a node gives its first input's elements, moved or cast."""
    packet = getattr(node.target, "overloadpacket", None)
    return is_cast(node) or (is_move(node) and packet not in (*_JOINS, *_GATHERS))


class _Tracing(threading.local):
    is_inside_op = False


_tracing = _Tracing()


def _promote(op: Any, left: Any, right: Any, is_narrow: Callable[[Any], bool]) -> tuple[Any, Any]:
    """Spells out the casts by which eager mode brings two operands to a narrow type."""
    if not all(isinstance(each, torch.Tensor | int | float) for each in (left, right)):
        return left, right
    dtype, packet = torch.result_type(left, right), op.overloadpacket
    if not dtype.is_floating_point or not is_narrow(dtype):
        return left, right

    def cast(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return value if value.dtype == torch.bool else value.to(dtype)
        is_exact = value in (0, 1, -1) or (packet == aten.pow and value * 2 in range(-4, 7))
        if is_exact or packet not in _ROUND_NUMBERS:
            return value
        return torch.full((), value, dtype=dtype)

    stays_wide = packet in (aten.mul, aten.div) and getattr(right, "ndim", 0) == 0
    return cast(left), right if stays_wide else cast(right)


def _run_as_one_op(
    op: Any,
    decompose: Callable[..., Any] | None,
    is_narrow: Callable[[Any], bool],
    *args: Any,
    **kwargs: Any,
) -> Any:
    if _tracing.is_inside_op:
        return decompose(*args, **kwargs) if decompose else NotImplemented
    graph = get_proxy_mode().tracer.graph
    _tracing.is_inside_op = True
    try:
        if op.overloadpacket in _PROMOTE:
            operands = _promote(op, args[0], args[1], is_narrow)
            if any(map(operator.is_not, operands, args)):
                decompose, args = op.overloadpacket, (*operands, *args[2:])
        before = len(graph.nodes)
        result = decompose(*args, **kwargs) if decompose else NotImplemented
    finally:
        _tracing.is_inside_op = False
    for node in itertools.islice(reversed(graph.nodes), len(graph.nodes) - before):
        node.meta["fmt_op"] = before
    return result


def track_ops(
    table: Mapping[Any, Callable[..., Any]], is_narrow: Callable[[Any], bool]
) -> dict[Any, Callable[..., Any]]:
    """Decompositions that note which nodes are one op. `is_narrow` tells the dtypes that round."""
    promoting = [
        getattr(packet, name)
        for packet in _PROMOTE
        for name in packet.overloads()
        if name in _OVERLOADS and (name != "default" or "Tensor" not in packet.overloads())
    ]
    return {
        op: functools.partial(_run_as_one_op, op, table.get(op), is_narrow)
        for op in (*table, *promoting)
    }


def _get_op(node: fx.Node) -> Hashable:
    calls = node.meta.get("fwd_source_fn_stack") or node.meta.get("source_fn_stack") or ()
    is_whole = calls and any(calls[-1][1] is each for each in _WHOLE_CALLS)
    if is_whole and not node.meta.get("is_gradient_acc"):
        return tuple(name for name, _ in calls)
    return node.meta.get("fmt_op", node)


def _widens(node: fx.Node) -> bool:
    return is_cast(node) and node.meta["val"].itemsize > node.args[0].meta["val"].itemsize


def mark_stored(graph: fx.Graph) -> None:
    """Sets `fmt_op`, which the nodes of one op share, and `fmt_stored` on its results.

    It takes the whole graph, before that is split into a forward and a backward one.
    """
    ops = {node: _get_op(node) if node.op == "call_function" else node for node in graph.nodes}
    # The views and casts around an op's arithmetic are ops of their own.
    for node in graph.nodes:
        inputs = [each for each in node.all_input_nodes if is_inexact(each.meta.get("val"))]
        if inputs and (is_move(node) or is_cast(node)) and ops[node] not in map(ops.get, inputs):
            ops[node] = node
    for node in reversed(graph.nodes):
        if (is_move(node) or _widens(node)) and ops[node] not in map(ops.get, node.users):
            ops[node] = node

    numbers: dict[Hashable, int] = {}
    for node in graph.nodes:
        node.meta["fmt_op"] = numbers.setdefault(ops[node], len(numbers))
        node.meta["fmt_stored"] = is_inexact(node.meta.get("val")) and (
            node.op == "placeholder" or any(ops[user] != ops[node] for user in node.users)
        )
    _unmark_numbers(graph)


def _unmark_numbers(graph: fx.Graph) -> None:
    """Dynamo makes tensors of some numbers. Placeholders that are such have `fmt_number`."""
    numbers: set[fx.Node] = set()
    tensors: set[fx.Node] = set()
    for node in graph.nodes:
        value, inputs = node.meta.get("val"), node.all_input_nodes
        if node.meta.get("fmt_number") or isinstance(value, torch.SymFloat):
            numbers.add(node)
        elif not isinstance(value, torch.Tensor | list | tuple):
            continue
        elif node.op == "placeholder" or getattr(value, "ndim", 1) or tensors.intersection(inputs):
            tensors.add(node)
        elif numbers.intersection(inputs) or (inputs and not node.meta.get("stack_trace")):
            numbers.add(node)
    for node in reversed(graph.nodes):
        if node not in tensors and node.users and numbers.issuperset(node.users):
            numbers.add(node)
    for node in numbers:
        node.meta["fmt_stored"] = False


def keep_literals_wide(graph: fx.Graph, proxy: torch.dtype) -> None:
    """Rewrites the calls in Dynamo's graph that would put a number in a real `proxy` tensor."""
    for node in graph.nodes:
        if node.target is operator.setitem and isinstance(node.args[2], int | float):
            target = node.args[0].meta.get("example_value")
            if getattr(target, "dtype", None) == proxy:
                with graph.inserting_before(node):
                    value = graph.call_function(torch.full, ((), node.args[2]), {"dtype": proxy})
                value.meta = dict(node.meta)
                node.update_arg(2, value)
        elif node.target in (torch.tensor, torch.as_tensor, "new_tensor"):
            if node.meta["example_value"].dtype != proxy:
                continue
            with graph.inserting_before(node):
                wide = graph.node_copy(node)
            wide.args = wide.args[: 2 if node.op == "call_method" else 1]
            wide.update_kwarg("dtype", torch.float64)
            node.op, node.target, node.args, node.kwargs = "call_method", "to", (wide, proxy), {}
