"""Evaluates the constant parts of a static graph that would go wrong later.

- torch-mlir crashes on many tensors without elements.
- It folds comparisons and integer divisions of constants wrongly, or crashes on them.
- Interpolations and `tril_indices` compute places in floats, which emulation would round.

Other float arithmetic on constants stays in the graph, to be emulated.
"""

import functools
import math
import operator
import re
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import has_free_symbols, statically_known_true

aten = torch.ops.aten

_FILLS = aten.full_like, aten.empty_like
_DIVISIONS = (
    aten.remainder.Scalar,
    aten.remainder.Tensor,
    aten.div.Scalar_mode,
    aten.div.Tensor_mode,
)
_WRITES = (
    *(aten.index_put, aten.slice_scatter, aten.masked_scatter),
    *(aten.scatter, aten.scatter_add, aten.scatter_reduce),
)
_MOST_FOLDED = 16  # torch-mlir folds no more elements than this, unless they are all equal.


def is_empty(node: fx.Node) -> bool:
    value = node.meta["val"]
    return isinstance(value, torch.Tensor) and statically_known_true(value.numel() == 0)


def make_blank(node: fx.Node, device: Any = "cpu") -> Any:
    like = node.meta["val"]
    return torch.empty_strided(like.shape, like.stride(), dtype=like.dtype, device=device)


def _get_op(node: fx.Node) -> Any:
    return getattr(node.target, "overloadpacket", node.target)


def _has_tag(node: fx.Node, tag: Any) -> bool:
    return tag in getattr(node.target, "tags", ())


def _interpolates(node: fx.Node) -> bool:
    names = (getattr(source, "__name__", "") for _, source in node.meta.get("source_fn_stack", ()))
    return any(re.match("interpolate|_?upsample|Upsampl", name) for name in names)


def _needs_folding(node: fx.Node) -> bool:
    """Of a node whose inputs all need it."""
    return (
        _get_op(node) in (operator.getitem, aten.tril_indices, aten.triu_indices)
        or any(map(is_empty, node.all_input_nodes))
        or _interpolates(node)
        # With dynamic sizes, PyTorch turns Python's arithmetic into nodes without a source.
        or (not node.meta.get("stack_trace") and getattr(node.meta["val"], "ndim", None) == 0)
    )


def _may_be_misfolded(node: fx.Node) -> bool:
    value = node.meta["val"]
    return node.target in _DIVISIONS or (
        _has_tag(node, torch.Tag.pointwise)
        and isinstance(value, torch.Tensor)
        and not value.is_floating_point()
    )


def _skip_empty_operands(node: fx.Node) -> None:
    if _get_op(node) == aten.cat:
        node.update_arg(0, [each for each in node.args[0] if not is_empty(each)])
    elif _get_op(node) in _WRITES:
        node.target, node.args, node.kwargs = aten.clone.default, node.args[:1], {}


def _replace(node: fx.Node, value: Any, limit: float) -> None:
    """Does nothing if the elements differ, and are more than `limit`."""
    first = value.flatten()[0]
    if (value == first).all():
        node.target, node.args = aten.full.default, (list(value.shape), first.item())
        node.kwargs = {"dtype": value.dtype}
    elif value.numel() <= limit:
        node.target, node.args, node.kwargs = aten.clone.default, (value.contiguous(),), {}


def fold(graph: fx.Graph) -> None:
    """Leaves the nodes that it makes needless in the graph."""

    @functools.cache
    def evaluate(node: fx.Node) -> Any:
        if is_empty(node):
            return make_blank(node)
        if node.op == "get_attr":
            return operator.attrgetter(node.target)(graph.owning_module)
        read = make_blank if _get_op(node) in _FILLS else evaluate
        args, kwargs = fx.map_arg((node.args, node.kwargs), read)
        return node.target(*args, **kwargs)

    # `literals` are what torch-mlir may fold, and `needed` are those that it must not see.
    literals = {node for node in graph.nodes if is_empty(node) or node.op == "get_attr"}
    needed = set(filter(is_empty, literals))
    for node in graph.nodes:
        if node.op != "call_function" or is_empty(node):
            continue
        if any(map(is_empty, node.all_input_nodes)):
            _skip_empty_operands(node)
        if has_free_symbols(node.meta["val"]):
            continue
        inputs, op = set(node.all_input_nodes), _get_op(node)
        if inputs <= needed and _needs_folding(node):
            needed.add(node)
            literals.add(node)
            if isinstance(node.meta["val"], torch.Tensor):
                _replace(node, evaluate(node), math.inf)
        elif op in _FILLS or (
            inputs <= literals
            and op != aten.arange
            and not _has_tag(node, torch.Tag.nondeterministic_seeded)
        ):
            literals.add(node)
            if _may_be_misfolded(node):
                _replace(node, evaluate(node), _MOST_FOLDED)
