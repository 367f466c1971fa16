"""Rewrites a graph so that it computes on real tensors only, which emulation can round.

Complex tensors remain at its arguments and results, and at ops that have no rule.
"""

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.proxy_tensor import make_fx

from . import complex_ops, fourier
from .complex_ops import Parts
from .decompositions import aten, get_decompositions
from .functions import promote
from .private import detect_fake_mode, enable_python_dispatcher, tree_leaves
from .stages import is_selection

_RULES = complex_ops.RULES | fourier.RULES


def is_complex(value: Any) -> bool:
    return any(torch.is_tensor(each) and each.is_complex() for each in tree_leaves(value))


def _fit(result: Parts, dtype: torch.dtype) -> list[Any]:
    """The parts of a rule's result as tensors of one shape."""
    parts = promote(result.real, result.imag, dtype=dtype.to_real())
    return list(torch.broadcast_tensors(*parts))


class _Rewriter:
    def __init__(self, module: fx.GraphModule) -> None:
        self._module, self._graph = module, module.graph
        self._mode = detect_fake_mode([node.meta.get("val") for node in self._graph.nodes])
        # Of each complex node: the nodes of its parts, or a list of those.
        self._parts: dict[fx.Node, Any] = {}
        self._replaced: dict[fx.Node, None] = {}

    def _add(self, origin: fx.Node, target: Any, args: Any, kwargs: Any, value: Any) -> fx.Node:
        """A step of the op `origin`."""
        node = self._graph.call_function(target, args, kwargs)
        node.meta = {"fmt_op": origin.name} | origin.meta | {"val": value}
        for key in "tensor_meta", "unbacked_bindings", "desc":
            node.meta.pop(key, None)
        return node

    def _inline(self, origin: fx.Node, function: Callable[..., Any], inputs: list[fx.Node]) -> Any:
        """Adds what `function` does with the values of `inputs`, and gives its results' nodes."""
        with self._mode, enable_python_dispatcher():
            # The tracer tells tensors apart by their identity.
            values = [each.meta["val"] for each in inputs]
            values = [each.detach() if torch.is_tensor(each) else each for each in values]
            traced = make_fx(lambda *args: function(*args), get_decompositions())(*values)
        traced.graph.eliminate_dead_code()
        copies = dict(zip(traced.graph.find_nodes(op="placeholder"), inputs, strict=True))
        for node in traced.graph.nodes:
            args, kwargs = fx.map_arg((node.args, node.kwargs), copies.__getitem__)
            if node.op == "get_attr":
                name = f"_{origin.name}{node.target}"
                self._module.register_buffer(name, constant := getattr(traced, node.target))
                copies[node] = self._graph.get_attr(name)
                copies[node].meta["val"] = self._mode.from_tensor(constant, static_shapes=True)
            elif node.op == "call_function":
                copies[node] = self._add(origin, node.target, args, kwargs, node.meta["val"])
        return args[0]

    def _get_parts(self, node: fx.Node, user: fx.Node) -> Any:
        if node not in self._parts:
            value = node.meta["val"]
            with self._mode:
                plain = value.new_empty(value.shape)
                real = torch.view_as_real(plain)
            resolved = self._add(user, aten.resolve_conj.default, (node,), {}, plain)
            pairs = self._add(user, aten.view_as_real.default, (resolved,), {}, real)
            parts = self._inline(user, lambda x: (x[..., 0], x[..., 1]), [pairs])
            self._parts[node] = Parts(*parts)
        return self._parts[node]

    def _get_whole(self, node: fx.Node) -> fx.Node:
        if node not in self._replaced:
            return node
        parts = self._parts[node]
        with self._graph.inserting_before(node):
            pairs = self._inline(node, lambda *x: torch.stack(x, -1), [parts.real, parts.imag])
            return self._add(node, aten.view_as_complex.default, (pairs,), {}, node.meta["val"])

    def _apply(self, node: fx.Node, rule: Callable[..., Any]) -> Any:
        """Gives the nodes of the result: one if that is real, else the parts of each tensor."""
        operands = {
            each: self._get_parts(each, node) if is_complex(each.meta["val"]) else each
            for each in node.all_input_nodes
        }
        inputs = [
            part
            for each in operands.values()
            for part in ((each.real, each.imag) if isinstance(each, Parts) else (each,))
        ]
        inputs, wanted = list(dict.fromkeys(inputs)), node.meta["val"]

        def compute(*values: Any) -> Any:
            read = dict(zip(inputs, values, strict=True)).__getitem__

            def get(each: fx.Node) -> Any:
                operand = operands[each]
                return operand.map(read) if isinstance(operand, Parts) else read(operand)

            args, kwargs = fx.map_arg((node.args, node.kwargs), get)
            result = rule(*args, **kwargs)
            if isinstance(result, list):
                return [(each.real, each.imag) for each in result]
            return _fit(result, wanted.dtype) if isinstance(result, Parts) else result

        return self._inline(node, compute, inputs)

    def _rewrite(self, node: fx.Node) -> None:
        op, value = getattr(node.target, "overloadpacket", node.target), node.meta.get("val")
        source = next(iter(node.all_input_nodes), None)
        if op is operator.getitem and source in self._replaced:
            self._parts[node] = self._parts[source][node.args[1]]
        elif op in (aten.sym_size, aten.sym_numel) and source in self._replaced:
            node.replace_input_with(source, self._parts[source].real)
            return
        elif op in _RULES and not is_selection(node):
            with self._graph.inserting_before(node):
                results = self._apply(node, _RULES[op])
            if not is_complex(value):
                node.replace_all_uses_with(results)
            elif torch.is_tensor(value):
                self._parts[node] = Parts(*results)
            else:
                self._parts[node] = [Parts(*each) for each in results]
        elif op != aten._assert_tensor_metadata:
            for each in node.all_input_nodes:
                node.replace_input_with(each, self._get_whole(each))
            return
        self._replaced[node] = None

    def run(self) -> None:
        for node in list(self._graph.nodes):
            if any(is_complex(each.meta.get("val")) for each in (node, *node.all_input_nodes)):
                self._rewrite(node)
        for node in reversed(self._replaced):
            self._graph.erase_node(node)
        self._module.recompile()


def make_real(module: fx.GraphModule) -> None:
    """It takes the whole graph, before that is split into a forward and a backward one."""
    if any(is_complex(node.meta.get("val")) for node in module.graph.nodes):
        _Rewriter(module).run()
