"""A graph of ATen ops, made ready for torch-mlir."""

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import torch
from torch import fx

from .._capi import Error
from . import edges
from .decompositions import aten, is_draw
from .folding import fold, is_empty, make_blank
from .names import spell_line
from .private import FakeTensorMode, is_contiguous_or_false, tree_map_only
from .real_graphs import is_complex
from .sizes import SYMBOLIC, Sizes, read_sizes_from_tensors, spell_out_views

_SCATTERS = (aten.scatter, aten.scatter_add, aten.scatter_reduce)
# A complex tensor is a real one here, with its parts in a last dimension.
_COMPLEX_VIEWS = (
    aten.view_as_real.default,
    aten.view_as_complex.default,
    aten.resolve_conj.default,
)
_READ_BITS = (aten.view.dtype, aten.nextafter.default)


def _make_blank(node: fx.Node) -> Any:
    blank = make_blank(node, node.meta["fmt_device"])
    return torch.view_as_complex(blank) if node.meta["fmt_is_complex"] else blank


class PlainGraph:
    """A graph whose results are all tensors, for one call's sizes or, if `is_dynamic`, for any.

    It computes in `carriers[dtype]` wherever the original has a dtype that is listed there. It knows
    no device but the CPU, and notes each original's as `fmt_device`.
    """

    def __init__(
        self,
        module: fx.GraphModule,
        args: Sequence[Any],
        carriers: Mapping[torch.dtype, torch.dtype],
        is_dynamic: bool = False,
        left_out: Collection[int] = (),
    ) -> None:
        """The results at the positions `left_out` become None."""
        self.graph, self._mode = fx.Graph(module), FakeTensorMode()
        self._carriers, self._is_dynamic = carriers, is_dynamic
        self._sizes = Sizes(module.graph, args)

        self.narrow: dict[fx.Node, torch.dtype] = {}
        """The original dtype of each node that has a carrier."""
        self.inputs: list[int | Callable[[], Any]] = []
        """For each argument, its position in the original graph, or a function that draws it."""
        self.outputs: list[Any]
        """The results of the original graph: a node for each of this graph's, or else a value."""

        copies: dict[fx.Node, Any] = {}
        for position, node in enumerate(module.graph.nodes):
            if node.op == "output":
                self.outputs = list(fx.map_arg(node.args[0], copies.__getitem__))
                for index in left_out:
                    self.outputs[index] = None
                continue
            try:
                copies[node] = self._copy(node, copies)
            except Error as error:
                raise type(error)(f"{spell_line(node)}{error}") from None
            if node.op == "placeholder" and isinstance(copies[node], fx.Node):
                self.inputs.append(position)
        fold(self.graph)
        self.outputs = list(fx.map_arg(self.outputs, self._get_output))
        self.graph.output([each for each in self.outputs if isinstance(each, fx.Node)])
        self.types = [each.meta["val"].dtype for each in self.graph.output_node().args[0]]
        """The types of this graph's results."""
        for node in self.graph.output_node().args[0]:
            node.meta["fmt_is_contiguous"] = is_contiguous_or_false(node.meta["val"])
        if is_dynamic:
            spell_out_views(self.graph)
            kept = read_sizes_from_tensors(self.graph)
            self.inputs = [each for each, keeps in zip(self.inputs, kept, strict=True) if keeps]

    @staticmethod
    def _get_output(node: fx.Node) -> Any:
        if isinstance(node.meta["val"], SYMBOLIC):
            return node.meta["val"]
        return _make_blank(node) if is_empty(node) else node

    def _get_value(self, value: Any) -> Any:
        if self._is_dynamic and not isinstance(value, torch.Tensor):
            return value.node.pytype(value.node.expr) if value.node.expr.is_number else value
        if not isinstance(value, torch.Tensor):
            return self._sizes.evaluate(value)
        if value.is_complex():
            with getattr(value, "fake_mode", self._mode):
                value = torch.view_as_real(torch.empty_like(value))
        dtype = self._carriers.get(value.dtype, value.dtype)
        if value._has_symbolic_sizes_strides and not self._is_dynamic:
            with self._mode:
                return self._sizes.make_like(value, dtype)
        if dtype == value.dtype and value.device.type == "cpu":
            return value
        with getattr(value, "fake_mode", self._mode):
            return torch.empty_strided(value.shape, value.stride(), dtype=dtype, device="cpu")

    def _in_own_types(self, node: fx.Node, args: Any, value: Any) -> fx.Node:
        """Copies an op that works on bits. A carrier has other ones."""

        def add(op: Any, args: Any, like: Any, dtype: torch.dtype) -> fx.Node:
            step = self.graph.call_function(op, args)
            with getattr(like, "fake_mode", None) or self._mode:
                step.meta = node.meta | {"val": torch.empty_like(like, dtype=dtype)}
            step.meta |= {"fmt_stored": False, "tensor_meta": None}
            return step

        def cast(source: fx.Node, dtype: torch.dtype) -> fx.Node:
            convert = torch.ops.prims.convert_element_type.default
            return add(convert, (source, dtype), source.meta["val"], dtype)

        args = [
            cast(copy, each.meta["val"].dtype) if isinstance(each, fx.Node) else each
            for each, copy in zip(node.args, args, strict=True)
        ]
        return cast(add(node.target, tuple(args), value, node.meta["val"].dtype), value.dtype)

    def _copy(self, node: fx.Node, copies: dict[fx.Node, Any]) -> Any:
        traced = node.meta.get("val")
        value = tree_map_only((torch.Tensor, *SYMBOLIC), self._get_value, traced)
        if isinstance(value, int | float):
            return value

        def translate(each: Any) -> Any:
            if isinstance(each, torch.dtype):
                return self._carriers.get(each, each)
            if isinstance(each, torch.device) and not is_draw(node.target):
                return torch.device("cpu")
            return copies[each] if isinstance(each, fx.Node) else each

        args, kwargs = fx.node.map_aggregate((node.args, node.kwargs), translate)
        dtype = traced.dtype.to_real() if isinstance(traced, torch.Tensor) else None
        is_narrow, device = dtype in self._carriers, getattr(traced, "device", torch.device("cpu"))
        if is_draw(node.target):
            self.inputs.append(lambda: node.target(*fx.map_arg(args, _make_blank), **kwargs))
            copy = self.graph.placeholder(node.name)
        elif node.op == "get_attr" and (is_narrow or is_complex(traced) or device.type != "cpu"):
            constant = operator.attrgetter(node.target)(node.graph.owning_module)
            constant = (
                torch.view_as_real(constant.resolve_conj()) if is_complex(traced) else constant
            )
            copy = self.graph.call_function(aten.clone.default, (constant.to("cpu", value.dtype),))
        elif node.target in _COMPLEX_VIEWS:
            copy = self.graph.call_function(aten.alias.default, args)
        elif node.op == "call_function" and any(
            is_complex(each.meta.get("val")) for each in (node, *node.all_input_nodes)
        ):
            raise Error(f"{node.target} cannot be emulated on complex numbers")
        elif node.target in _READ_BITS:
            copy = self._in_own_types(node, args, value)
        else:
            copy = self.graph.create_node(node.op, node.target, args, kwargs, node.name)
        # torch-mlir crashes on a scatter along a dimension that counts from the end.
        if getattr(copy.target, "overloadpacket", None) in _SCATTERS:
            copy.update_arg(1, copy.args[1] % max(value.ndim, 1))
        # Strides mean nothing to torch-mlir, but it refuses those that are not constant.
        if self._is_dynamic and copy.target == aten.empty_strided.default:
            copy.target, copy.args = aten.empty.memory_format, copy.args[:1]
        copy.meta = node.meta | edges.describe(node) | {"val": value, "tensor_meta": None}
        copy.meta |= {"fmt_is_complex": is_complex(traced), "fmt_device": device}
        if is_narrow:
            self.narrow[copy] = dtype
        return copy
