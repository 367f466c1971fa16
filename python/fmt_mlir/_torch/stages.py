"""Cuts a pass at each selection, whose result has a size that depends on values.

PyTorch runs the selections, which only move values. Each stage between them is a program, which is
compiled once its sizes are known. An `fm.round` in the model runs between stages in the same way.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import free_symbols, free_unbacked_symbols

from .names import spell_line
from .private import tree_leaves
from .rounding import is_rounding
from .sizes import SYMBOLIC, DataDependentError, Sizes

aten = torch.ops.aten

_SELECTIONS = (
    *(aten.nonzero.default, aten.masked_select.default, aten.repeat_interleave.Tensor),
    *(aten._unique2.default, aten.unique_dim.default, aten.unique_consecutive.default),
)


def _is_zeros(node: fx.Node) -> bool:
    return node.target in (aten.full.default, aten.full_like.default) and node.args[1] == 0


def is_selection(node: fx.Node) -> bool:
    if node.target is operator.getitem:
        return is_selection(node.args[0])
    if node.target in (aten.index.Tensor, aten.index_put.default):
        masks = [each.meta["val"].dtype == torch.bool for each in node.args[1] if each is not None]
        # The gradient of a selection is added to zeros, once in each place.
        adds = any(node.args[3:]) and not (_is_zeros(node.args[0]) and all(masks))
        return any(masks) and not adds
    if node.target == aten.bincount.default:
        return len(node.all_input_nodes) == 1
    if node.target == aten._local_scalar_dense.default:
        return isinstance(node.meta["val"], torch.SymInt | torch.SymBool)
    return node.target in _SELECTIONS or is_rounding(node.target)


def _is_symbol(node: fx.Node) -> bool:
    return isinstance(node.meta.get("val"), SYMBOLIC)


def _is_given(result: Any) -> bool:
    """Whether a result of a pass is one of its tensor arguments, or a constant."""
    return isinstance(result, fx.Node) and result.op != "call_function" and not _is_symbol(result)


@dataclass(frozen=True)
class Stage:
    module: fx.GraphModule
    inputs: list[Any]
    """For each argument, a node of the whole pass or a symbol."""
    outputs: list[Any]
    """For each result, a node of the whole pass, or a place among the results of that."""
    selections: list[fx.Node]
    """Those that follow it."""


def _find_symbols(graph: fx.Graph) -> dict[Any, Any]:
    values = tree_leaves([node.meta.get("val") for node in graph.nodes])
    sizes = [size for each in values for size in getattr(each, "shape", (each,))]
    return {each.node.expr: each for each in sizes if isinstance(each, SYMBOLIC)}


def _extract(
    whole: fx.GraphModule, nodes: list[fx.Node], results: list[Any], descriptors: list[Any]
) -> tuple[fx.GraphModule, list[Any]]:
    """A graph of `nodes`, and what its arguments stand for."""
    graph, copies = fx.Graph(), {}
    read = [each for node in nodes for each in node.all_input_nodes]
    read += [each for each in results if isinstance(each, fx.Node)]
    own = set(nodes)
    outer = [each for each in dict.fromkeys(read) if each not in own]
    inputs: list[Any] = [each for each in outer if each.op != "get_attr"]
    for node in inputs:
        copies[node] = graph.placeholder(node.name)
        copies[node].meta = node.meta | {
            "fmt_is_rounded": node.op != "placeholder" and not is_rounding(node.target)
        }
    symbols = _find_symbols(whole.graph)
    needed = free_symbols(
        [x for node in (*inputs, *nodes) for x in tree_leaves(node.meta.get("val"))]
    )
    for symbol in (each for each in symbols if each in needed):
        graph.placeholder(f"size_{symbol}").meta["val"] = symbols[symbol]
        inputs.append(symbols[symbol])
    for node in *(each for each in outer if each.op == "get_attr"), *nodes:
        copies[node] = graph.node_copy(node, copies.__getitem__)
    graph.output(fx.map_arg(results, copies.__getitem__)).meta["desc"] = descriptors
    return fx.GraphModule(whole, graph), inputs


def check_sizes(graph: fx.Graph) -> None:
    """Tells before a run whether each size or number that depends on values has a selection."""
    known: set[Any] = set()
    for node in graph.nodes:
        values = tree_leaves(node.meta.get("val"))
        found = free_unbacked_symbols(
            [x for x in values if isinstance(x, (torch.Tensor, *SYMBOLIC))]
        )
        if node.op == "placeholder" or is_selection(node):
            known.update(found)
        elif not known.issuperset(found):
            raise DataDependentError(
                f"{spell_line(node)}{node.target} gives a size or a number that depends on a "
                "tensor's values, and of such ops, emulation supports only selections"
            )


def cut(whole: fx.GraphModule) -> list[Stage]:
    """There are no stages if there is no selection."""
    if not any(map(is_selection, whole.graph.nodes)):
        return []
    groups: list[tuple[list[fx.Node], list[fx.Node]]] = [([], [])]
    for node in whole.graph.nodes:
        if is_selection(node):
            groups[-1][1].append(node)
        elif node.op == "call_function" and isinstance(
            node.meta.get("val"), torch.Tensor | list | tuple
        ):
            groups += [([], [])] * bool(groups[-1][1])
            groups[-1][0].append(node)

    end = whole.graph.output_node()
    pending, stages = dict(enumerate(end.args[0])), []
    for number, (nodes, selections) in enumerate(groups, 1):
        own = set(nodes)
        # An argument is rounded before it is selected from.
        passed = [x for node in selections for x in node.all_input_nodes if x.op != "call_function"]
        passed += [node for node in nodes if not own.issuperset(node.users.keys() - {end})]
        passed = [each for each in dict.fromkeys(passed) if not _is_symbol(each)]
        is_last = number == len(groups)
        places = [
            at for at, each in pending.items() if each in own or (is_last and _is_given(each))
        ]
        results = [*passed, *map(pending.pop, places)]
        descriptors = [None] * len(passed) + [end.meta["desc"][place] for place in places]
        module, inputs = _extract(whole, nodes, results, descriptors)
        stages.append(Stage(module, inputs, [*passed, *places], selections))
    return stages


def run(
    whole: fx.GraphModule,
    stages: Sequence[Stage],
    args: Sequence[Any],
    run_stage: Callable[[int, list[Any]], Sequence[Any]],
) -> list[Any]:
    """`run_stage` takes the number of a stage, and its arguments."""
    sizes = Sizes(whole.graph, args)
    given = dict(zip(whole.graph.find_nodes(op="placeholder"), args, strict=True))
    made: dict[Any, Any] = {}

    def read(each: Any) -> Any:
        if not isinstance(each, fx.Node):
            return sizes.evaluate(each)
        return made[each] if each in made else sizes.evaluate(each.meta["val"])

    for number, stage in enumerate(stages):
        values = [
            given[x] if isinstance(x, fx.Node) and x in given else read(x) for x in stage.inputs
        ]
        if stage.outputs:
            made |= zip(stage.outputs, run_stage(number, values), strict=True)
        for node in stage.selections:
            operands, settings = fx.map_arg((node.args, node.kwargs), read)
            made[node] = node.target(*operands, **settings)
            for pair in zip(tree_leaves(node.meta["val"]), tree_leaves(made[node]), strict=True):
                sizes.bind(*pair)
    results = enumerate(whole.graph.output_node().args[0])
    return [made[place] if place in made else read(each) for place, each in results]
