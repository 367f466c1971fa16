"""What a backward pass must know of weights, which only the whole graph shows."""

import torch
from torch import fx

from .eager_ops import is_cast

aten = torch.ops.aten

_PRODUCTS = (aten.mm, aten.addmm, aten.bmm, aten.baddbmm, aten.mv, aten.addmv)


def _is_backward(node: fx.Node) -> bool:
    return node.meta.get("partitioner_tag") == "is_backward"


def _find_parameter(node: fx.Node) -> fx.Node:
    """Takes a node whose role is `weight`."""
    return node if node.op == "placeholder" else _find_parameter(node.args[0])


def name_linears(graph: fx.Graph) -> None:
    """Gives the steps of a linear layer's products the name of its weight, as `fmt_weight`."""
    weights: dict[object, str | None] = {}

    def get_op(node: fx.Node) -> tuple[object, ...]:
        return node.meta.get("seq_nr"), node.meta.get("original_aten")

    ops: dict[tuple[object, ...], str | None] = {}
    for node in graph.nodes:
        if getattr(node.target, "overloadpacket", None) in _PRODUCTS:
            factors = [x for x in node.args[-2:] if x.meta["fmt_role"] == "weight"]
            name = _find_parameter(factors[-1]).meta["fmt_source"].name if factors else None
            # A gradient has the number of the first op that has it in the forward pass.
            earlier = weights.setdefault(node.meta.get("seq_nr"), name)
            ops[get_op(node)] = name or (earlier if _is_backward(node) else None)
        if name := ops.get(get_op(node)):
            node.meta["fmt_weight"] = name


def save_parameters(graph: fx.Graph, *, repeats_casts: bool) -> None:
    """Has the backward pass move, or also cast, each weight again, so that it gets the parameter."""
    copies: dict[fx.Node, fx.Node] = {}

    def repeat(node: fx.Node) -> fx.Node:
        if node.op == "placeholder" or node.meta["fmt_role"] != "weight" or _is_backward(node):
            return node
        if is_cast(node) and not repeats_casts:
            return node
        if node not in copies:
            copies[node] = graph.node_copy(node, repeat)
            copies[node].meta = node.meta | {"partitioner_tag": "is_backward"}
            copies[node].meta.pop("recompute", None)
        return copies[node]

    for node in list(filter(_is_backward, graph.nodes)):
        with graph.inserting_before(node):
            for each in node.all_input_nodes:
                node.replace_input_with(each, repeat(each))
