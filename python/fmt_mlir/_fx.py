"""From a graph of ATen ops to linalg, through torch-mlir."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import fx
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._pytree import tree_map_only
from torch_mlir import ir, passmanager
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.extras import fx_importer

from ._capi import Error
from ._constants import correct_constants
from ._decompositions import aten, is_draw
from ._folding import fold, is_empty, make_blank
from ._nans import keep_nans
from ._program import Source
from ._unsigned import is_unsigned, widen_unsigned

_PIPELINE = (
    "builtin.module(torchdynamo-export-to-torch-backend-pipeline,"
    "torch-backend-to-linalg-on-tensors-backend-pipeline)"
)
_SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)
_UNKNOWN = (torch.uint16, torch.uint32, torch.uint64)
_SCATTERS = (aten.scatter, aten.scatter_add, aten.scatter_reduce)


def spell_path(source: str) -> str:
    """Dynamo's `L['self']._modules['h'][0]._parameters['bias']` as `h.0.bias`."""
    hidden = ("_modules", "_parameters", "_buffers")
    parts = [part for part in re.findall(r"[\w-]+", source)[1:] if part not in hidden]
    # Dynamo calls one of PyTorch's own modules through a function, as `fn`.
    return ".".join(parts[1:] if parts[:1] in (["self"], ["fn"]) else parts)


def _find_line(node: fx.Node) -> tuple[str, int] | None:
    """The innermost file and line that is not PyTorch's own."""
    frames = re.findall(r'File "([^"]+)", line (\d+),', node.meta.get("stack_trace") or "")
    own = [frame for frame in frames if not Path(frame[0]).is_relative_to(torch.__path__[0])]
    return next(((file, int(line)) for file, line in reversed(own or frames)), None)


class _Locator(fx_importer.ContextCache):  # type: ignore[misc]
    def __init__(self, context: Any, direction: str) -> None:
        super().__init__(context)
        self._direction = direction

    def get_node_location(self, node: fx.Node) -> Any:
        """`direction/module/op`, at its line."""
        modules = node.meta.get("fwd_nn_module_stack") or node.meta.get("nn_module_stack") or {}
        paths = [spell_path(path) for path, _ in modules.values()]
        op = node.meta.get("original_aten", node.target)
        parts = self._direction, *paths[-1:], getattr(op, "__name__", "").partition(".")[0]

        line = _find_line(node)
        place = ir.Location.file(*line, 0) if line else ir.Location.unknown()
        return ir.Location.name("/".join(filter(None, parts)), place)


def _explain(error: Exception, module: Any) -> str:
    """The last step of the pipeline blames a constant for an op that no earlier step took."""
    text = module.operation.get_asm(enable_debug_info=True, use_local_scope=True)
    left = re.findall(r"= \"?torch\.((?:aten|operator|prims)\S*) .* loc\((.*)\)", text)
    if "'torch.constant." in str(error) and left:
        return f"{left[0][1]}: it has no lowering for {left[0][0]}"
    # The notes hold whole ops.
    return re.sub(r"\n *note: .*", "", str(error), flags=re.DOTALL)


def _find_refusal(node: fx.Node) -> str | None:
    """Why torch-mlir would crash on a node, or give a wrong result."""
    if any(map(is_empty, node.all_input_nodes)):
        return f"{node.target} takes a tensor without elements"
    for each in node, *node.all_input_nodes:
        if node.op != "placeholder" and getattr(each.meta.get("val"), "dtype", None) in _UNKNOWN:
            return f"it has no type {each.meta['val'].dtype}"
    if getattr(node.meta.get("val"), "layout", torch.strided) != torch.strided:
        return "it takes no sparse tensors"
    if node.target in (aten.index.Tensor, aten.index_put.default) and any(
        each is not None and is_unsigned(each) for each in node.args[1]
    ):
        return "a mask must be of type bool, not uint8"
    if node.target == aten.logcumsumexp.default:
        return f"its {node.target} overflows where PyTorch's does not"
    return None


class StaticGraph:
    """A graph for one call's sizes, in which all arguments and results are tensors."""

    def __init__(self, module: fx.GraphModule, args: Sequence[Any]) -> None:
        self._graph, self._mode = fx.Graph(module), FakeTensorMode()
        placeholders = module.graph.find_nodes(op="placeholder")
        self._sizes: dict[Any, Any] = {}
        for node, value in zip(placeholders, args, strict=True):
            self._bind(node.meta["val"], value)

        self.positions = [i for i, value in enumerate(args) if isinstance(value, torch.Tensor)]
        """The arguments of the original graph that this one takes."""
        self.draws: list[Callable[[], Any]] = []
        """Each gives one more argument, which is random."""
        self.outputs: list[Any]
        """The results of the original graph. Each node among them is one of this graph's."""

        copies: dict[fx.Node, Any] = {}
        for node in module.graph.nodes:
            if node.op == "output":
                self.outputs = list(fx.map_arg(node.args[0], copies.__getitem__))
                continue
            try:
                copies[node] = self._copy(node, copies)
            except Error as error:
                line = _find_line(node)
                raise Error(f'"{line[0]}":{line[1]}: {error}' if line else str(error)) from None
        fold(self._graph)
        self.outputs = list(fx.map_arg(self.outputs, lambda x: make_blank(x) if is_empty(x) else x))
        self._graph.output([each for each in self.outputs if isinstance(each, fx.Node)])
        self.types = [each.meta["val"].dtype for each in self._graph.output_node().args[0]]
        """The types that PyTorch expects of this graph's results."""

    def _bind(self, traced: Any, actual: Any) -> None:
        if isinstance(traced, _SYMBOLIC):
            self._sizes[traced.node.expr] = actual
        elif isinstance(traced, torch.Tensor):
            for size, actual_size in zip(traced.shape, actual.shape, strict=True):
                self._bind(size, actual_size)

    def _evaluate(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor) and value._has_symbolic_sizes_strides:
            shape, strides = (list(map(self._evaluate, x)) for x in (value.shape, value.stride()))
            with self._mode:
                return torch.empty_strided(shape, strides, dtype=value.dtype)
        if not isinstance(value, _SYMBOLIC):
            return value
        number = value.node.expr.subs(self._sizes)
        if number.free_symbols:
            raise Error(
                f"the size {number} depends on a tensor's values, which emulation does not support"
            )
        return value.node.pytype(number)

    def _copy(self, node: fx.Node, copies: dict[fx.Node, Any]) -> Any:
        value = tree_map_only((torch.Tensor, *_SYMBOLIC), self._evaluate, node.meta.get("val"))
        if isinstance(value, int | float):
            return value
        if is_draw(node.target):
            args, kwargs = fx.map_arg((node.args, node.kwargs), copies.__getitem__)
            self.draws.append(lambda: node.target(*fx.map_arg(args, make_blank), **kwargs))
            copy = self._graph.placeholder(node.name)
        else:
            copy = self._graph.node_copy(node, copies.__getitem__)
        # torch-mlir crashes on a scatter along a dimension that counts from the end.
        if getattr(copy.target, "overloadpacket", None) in _SCATTERS:
            copy.update_arg(1, copy.args[1] % max(value.ndim, 1))
        copy.meta = node.meta | {"val": value, "tensor_meta": None}
        return copy

    def lower(self, direction: str, arguments: list[str], results: list[str]) -> Source:
        """Takes a name for each argument and result of the original graph."""
        for node in reversed(self._graph.nodes):
            if node.op in ("call_function", "get_attr") and not node.users:
                self._graph.erase_node(node)

        with ir.Context() as context:
            torch_dialect.register_dialect(context)
            importer = fx_importer.FxImporter(context=context)
            # The importer offers no other way to choose locations.
            importer._cc = locator = _Locator(context, direction)
            for node in self._graph.nodes:
                if reason := _find_refusal(node):
                    raise Error(
                        f"torch-mlir cannot lower the {direction} pass: "
                        f"{locator.get_node_location(node)}: {reason}"
                    )
            widen_unsigned(self._graph)
            try:
                importer.import_stateless_graph(self._graph)
                passmanager.PassManager.parse(_PIPELINE).run(importer.module.operation)
            except (ir.MLIRError, NotImplementedError, ValueError) as error:
                raise Error(
                    f"torch-mlir cannot lower the {direction} pass: "
                    f"{_explain(error, importer.module)}"
                ) from None
            correct_constants(importer.module)
            keep_nans(importer.module)

            [function] = (op for op in importer.module.body if op.operation.name == "func.func")
            names = [arguments[position] for position in self.positions]
            names += [f"random[{index}]" for index in range(len(self.draws))]
            for argument, name in zip(function.arguments, names, strict=True):
                argument.set_location(ir.Location.name(name))
            function.attributes["res_attrs"] = ir.ArrayAttr.get(
                [
                    ir.DictAttr.get({"fmt.name": ir.StringAttr.get(name)})
                    for name, output in zip(results, self.outputs, strict=True)
                    if isinstance(output, fx.Node)
                ]
            )
            text = importer.module.operation.get_asm(
                enable_debug_info=True, print_generic_op_form=True
            )
        return Source.from_exporter(text, direction)
