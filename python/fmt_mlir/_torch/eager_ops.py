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
from torch.fx.experimental.symbolic_shapes import guard_scalar
from torch.nn import functional

from . import private
from .private import SymT, TensorifyScalarRestartAnalysis, TensorifyState, symbol_is_type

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
# PyTorch would itself make a tensor of a symbolic float in these.
_TAKE_FLOATS = (
    *(aten.add.Tensor, aten.sub.Tensor, aten.mul.Tensor, aten.div.Tensor),
    *(op.Scalar for op in (aten.eq, aten.ne, aten.lt, aten.le, aten.gt, aten.ge)),
)
_NUMBERS = (int, float, torch.SymInt, torch.SymFloat)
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


def _cast_operand(number: Any, dtype: torch.dtype, is_rounded: bool) -> Any:
    """Takes a symbolic float, or a tensor that may be a number. `fmt_operand` is `is_rounded`."""
    if isinstance(number, torch.SymFloat):
        # PyTorch keeps a float variable in a product, but compiles a factory for each value.
        number = torch.ones((), dtype=torch.float64) * number
    operand = prims.convert_element_type(number, dtype)
    next(iter(reversed(get_proxy_mode().tracer.graph.nodes))).meta["fmt_operand"] = is_rounded
    return operand


def _take_float(op: Any, otherwise: Callable[..., Any] | None, *args: Any, **kwargs: Any) -> Any:
    result = otherwise(*args, **kwargs) if otherwise else NotImplemented
    if result is not NotImplemented or not any(isinstance(x, torch.SymFloat) for x in args):
        return result
    dtype = torch.result_type(*args)
    is_spelled_out = op == aten.mul.Tensor and dtype == torch.float64 and not args[0].ndim
    if is_spelled_out or dtype.is_complex:
        return NotImplemented
    operands = (
        _cast_operand(each, dtype, False) if isinstance(each, torch.SymFloat) else each
        for each in args
    )
    return op.overloadpacket(*operands, **kwargs)


def take_floats(table: Mapping[Any, Callable[..., Any]]) -> dict[Any, Callable[..., Any]]:
    """`table`, with decompositions that treat a float that varies as they treat a literal.

    PyTorch's own rewrite comes later. It keeps the float too wide, and drops the op's keyword
    arguments, its name and its line.
    """
    return {**table, **{x: functools.partial(_take_float, x, table.get(x)) for x in _TAKE_FLOATS}}


def _promote(op: Any, left: Any, right: Any, is_narrow: Callable[[Any], bool]) -> tuple[Any, Any]:
    """Spells out the casts by which eager mode brings two operands to a narrow type."""
    if not all(isinstance(each, (torch.Tensor, *_NUMBERS)) for each in (left, right)):
        return left, right
    dtype, packet = torch.result_type(left, right), op.overloadpacket
    if not dtype.is_floating_point or not is_narrow(dtype):
        return left, right

    def cast(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            if (
                packet in _ROUND_NUMBERS
                and not value.ndim
                and value.dtype == torch.float64 != dtype
            ):
                return _cast_operand(value, dtype, True)
            return value if value.dtype == torch.bool else value.to(dtype)
        if packet not in _ROUND_NUMBERS:
            return value
        if packet == aten.pow:
            # Some exponents have kernels of their own.
            value = guard_scalar(value)
        if isinstance(value, torch.SymFloat):
            return _cast_operand(value, dtype, True)
        is_exact = not isinstance(value, torch.SymInt) and (
            value in (0, 1, -1) or (packet == aten.pow and value * 2 in range(-4, 7))
        )
        return value if is_exact else torch.full((), value, dtype=dtype)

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
    """Dynamo makes tensors of some numbers. Placeholders that are such have `fmt_number`.

    Once an op has taken a number as its operand, that counts as a literal.
    """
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
        elif "fmt_operand" in node.meta:
            node.meta["fmt_stored"] &= node.meta["fmt_operand"]
        elif numbers.intersection(inputs) or (inputs and not node.meta.get("stack_trace")):
            numbers.add(node)
    for node in reversed(graph.nodes):
        if node not in tensors and node.users and numbers.issuperset(node.users):
            numbers.add(node)
    for node in numbers:
        node.meta["fmt_stored"] = False


def _get_example(value: Any) -> Any:
    return value.meta.get("example_value") if isinstance(value, fx.Node) else value


def specialize_divided_floats(graph: fx.Graph) -> None:
    """Has Dynamo trace again, with literals for the floats in a `%` or a `//` of Python's.

    Of symbolic ones, PyTorch fails on the first, and takes 1 // 0.1 for 10.
    """
    names = {
        str(symbol)
        for node in graph.nodes
        if node.target in (operator.mod, operator.floordiv)
        and isinstance(value := _get_example(node), torch.SymFloat)
        for symbol in private.get_first_expression(value).free_symbols
        if symbol_is_type(symbol, SymT.FLOAT) and not TensorifyState.should_specialize(str(symbol))
    }
    for name in names:
        TensorifyState.specialize(name)
    if names:
        raise TensorifyScalarRestartAnalysis


def keep_literals_wide(graph: fx.Graph, proxy: torch.dtype) -> None:
    """Rewrites the calls in Dynamo's graph that would put a number in a real `proxy` tensor."""
    for node in graph.nodes:
        if node.target is operator.setitem and isinstance(_get_example(node.args[2]), _NUMBERS):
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
