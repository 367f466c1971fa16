"""The sizes that Dynamo leaves symbolic."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import fx

from .._capi import Error
from . import private

aten = torch.ops.aten

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)

# torch-mlir is known to lower these, and the pointwise ops, for any sizes.
_TAKE_ANY_SIZE = {
    *(operator.getitem, operator.add, operator.sub, operator.mul, operator.floordiv, operator.neg),
    *(aten.sym_size, aten.arange, aten.empty_strided, aten.empty, aten.full_like, aten.full),
    *(aten.scalar_tensor, aten._to_copy, torch.ops.prims.convert_element_type, aten.copy),
    *(aten.view, aten._unsafe_view, aten.permute, aten.expand, aten.unsqueeze, aten.squeeze),
    *(aten.alias, aten.clone, aten.slice, aten.select, aten.split_with_sizes, aten.cat),
    *(aten.mm, aten.bmm, aten.sum, aten.mean, aten.amax, aten.var, aten.var_mean, aten.any),
    *(aten._softmax, aten.embedding, aten.index, aten.cumsum, aten.where, aten.gather),
    *(aten.slice_scatter, aten.select_scatter, aten.constant_pad_nd, aten.argmax, aten.all),
    *(aten.view_as_real, aten.view_as_complex, aten.resolve_conj),
}


class DataDependentError(Error):
    """A size is known only once a part of the graph has run."""


class Sizes:
    """The value of each symbol of a graph, in one call."""

    def __init__(self, graph: fx.Graph, args: Sequence[Any]) -> None:
        self._values: dict[Any, Any] = {}
        for node, value in zip(graph.find_nodes(op="placeholder"), args, strict=True):
            self.bind(node.meta["val"], value)

    def bind(self, traced: Any, actual: Any) -> None:
        if isinstance(traced, SYMBOLIC):
            self._values[traced.node.expr] = actual
        elif isinstance(traced, torch.Tensor) and private.has_symbolic_sizes(traced):
            for size, actual_size in zip(traced.shape, actual.shape, strict=True):
                self.bind(size, actual_size)

    def evaluate(self, value: Any) -> Any:
        if not isinstance(value, SYMBOLIC):
            return value
        if value.node.expr in self._values:
            return self._values[value.node.expr]
        number = value.node.expr.subs(self._values)
        if number.free_symbols:
            raise DataDependentError(
                f"the size {number} depends on a tensor's values, which emulation does not support"
            )
        return value.node.pytype(number)

    def make_like(self, traced: Any, dtype: torch.dtype, device: str = "cpu") -> Any:
        shape, strides = (list(map(self.evaluate, x)) for x in (traced.shape, traced.stride()))
        return torch.empty_strided(shape, strides, dtype=dtype, device=device)


def is_symbolic(node: fx.Node) -> bool:
    value = node.meta.get("val")
    if isinstance(value, torch.Tensor):
        return any(isinstance(size, torch.SymInt) for size in value.shape)
    return isinstance(value, SYMBOLIC)


def can_stay_dynamic(graph: fx.Graph) -> bool:
    """Whether a graph has symbolic sizes, and only where one program can take them all."""
    for node in graph.nodes:
        if isinstance(node.meta.get("val"), torch.SymFloat | torch.SymBool):
            return False
        if node.op == "call_function" and any(map(is_symbolic, (node, *node.all_input_nodes))):
            op = getattr(node.target, "overloadpacket", node.target)
            is_pointwise = torch.Tag.pointwise in getattr(node.target, "tags", ())
            if not is_pointwise and op not in _TAKE_ANY_SIZE:
                return False
    return any(map(is_symbolic, graph.nodes))


def spell_out_views(graph: fx.Graph) -> None:
    """Replaces the size -1, which torch-mlir's strict lowering takes only in a few views."""

    def call(op: Any, *args: Any) -> fx.Node:
        node = graph.call_function(op, args)
        node.meta["val"] = op(*fx.map_arg(args, lambda each: each.meta["val"]))
        return node

    def multiply(sizes: Sequence[Any]) -> Any:
        constant = math.prod(each for each in sizes if isinstance(each, int))
        nodes = (each for each in sizes if isinstance(each, fx.Node))
        return functools.reduce(
            lambda left, right: call(operator.mul, right, left), nodes, constant
        )

    for view in graph.nodes:
        if view.target not in (aten.view.default, aten._unsafe_view.default):
            continue
        source, sizes = view.args[0], list(view.args[1])
        if -1 not in sizes:
            continue
        at = sizes.index(-1)
        size = view.meta["val"].shape[at]
        if not isinstance(size, int):
            with graph.inserting_before(view):
                before = [
                    each if isinstance(each, int) else call(aten.sym_size.int, source, dim)
                    for dim, each in enumerate(source.meta["val"].shape)
                ]
                size = call(
                    operator.floordiv, multiply(before), multiply(sizes[:at] + sizes[at + 1 :])
                )
        view.update_arg(1, [*sizes[:at], size, *sizes[at + 1 :]])


def read_sizes_from_tensors(graph: fx.Graph) -> list[bool]:
    """Removes the arguments that are sizes of others. For each, tells whether it stays."""
    placeholders = graph.find_nodes(op="placeholder")
    owners = {
        size.node.expr: (node, dim)
        for node in reversed(placeholders)
        for dim, size in enumerate(getattr(node.meta["val"], "shape", ()))
        if isinstance(size, torch.SymInt)
    }
    first = next(node for node in graph.nodes if node.op != "placeholder")
    kept = []
    for node in placeholders:
        value = node.meta["val"]
        if isinstance(value, torch.SymInt) and value.node.expr in owners:
            with graph.inserting_before(first):
                size = graph.call_function(aten.sym_size.int, owners[value.node.expr])
            size.meta = dict(node.meta)
            node.replace_all_uses_with(size)
        kept.append(not isinstance(value, torch.SymInt) or bool(node.users))
        if not kept[-1]:
            graph.erase_node(node)
    return kept
