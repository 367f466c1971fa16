"""From a graph of ATen ops to linalg, through torch-mlir."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import fx
from torch_mlir import ir, passmanager
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.extras import fx_importer

from .._capi import Error
from .._program import Source
from .._walk import find_ops, list_ops
from . import bypass, edges, private
from .casts import correct_casts
from .constants import correct_constants
from .decompositions import aten
from .folding import is_empty
from .names import Label, Names
from .nans import keep_nans
from .plain_graphs import PlainGraph
from .sizes import is_symbolic
from .unsigned import is_unsigned, widen_unsigned

_PIPELINE = (
    "builtin.module(torchdynamo-export-to-torch-backend-pipeline,"
    "torch-backend-to-linalg-on-tensors-backend-pipeline)"
)
_CHECK = "torch-verify-linalg-on-tensors-backend-contract"
_TORCH_OPS = ("torch.aten", "torch.operator", "torch.prims")
# Dynamo takes a size of 1 as a constant. Without that promise, torch-mlir guesses how a view
# splits two unknown sizes.
_STRICT_SIZES = ("torch.assume_strict_symbolic_shapes", "torch.disable_legacy_view")
# Of the types that the importer knows, these fail later or lose their meaning.
_UNKNOWN = (torch.uint32, torch.qint8, torch.quint8, torch.float4_e2m1fn_x2)


@dataclass(frozen=True)
class Argument:
    label: Label
    role: str
    """`weight`, `activation` or `gradient`."""
    dtype: torch.dtype | None
    """The type in which it arrives, if that is known. It need not be the one that was traced."""
    needs_rounding: bool
    """False if an emulated op made it, which has rounded it or was told to keep it."""
    is_counted: bool = True
    """False if an earlier pass has rounded it in the same way, and has counted that."""


def _locate(label: Label, **more: str) -> Any:
    """A location with the metadata that lib/Transforms/Rules.cpp reads."""
    place = ir.Location.file(*label.line, 0) if label.line else ir.Location.unknown()
    texts = {
        "alias": label.alias if label.alias != label.name else "",
        "scope": label.scope,
        **more,
    }
    metadata = {key: ir.StringAttr.get(text) for key, text in texts.items() if text}
    if label.classes:
        metadata["classes"] = ir.ArrayAttr.get(list(map(ir.StringAttr.get, label.classes)))
    if metadata:
        place = ir.Location.fused([place], ir.DictAttr.get(metadata))
    return ir.Location.name(label.name, place)


class _Locator(fx_importer.ContextCache):  # type: ignore[misc]
    def __init__(self, context: Any, names: Names, direction: str) -> None:
        super().__init__(context)
        self._names, self._direction = names, direction
        self.markers: dict[str, tuple[Any, str]] = {}

    def get_node_location(self, node: fx.Node) -> Any:
        label = self._names.label_op(node, self._direction)
        if node.op != "call_function":
            return _locate(Label(label.name, line=label.line))
        weight = node.meta.get("fmt_weight", "")
        if "fmt_edge" not in node.meta:
            return _locate(label, weight=weight)
        marked = _locate(label, weight=weight, edge=node.meta["fmt_edge"] or "wide")
        self.markers[str(marked)] = _locate(label, weight=weight), node.meta["fmt_edge"]
        return marked

    def spell(self, node: fx.Node) -> str:
        label = self._names.label_op(node, self._direction)
        return str(_locate(Label(label.name, line=label.line)))


def _spell(location: Any) -> str:
    """A location, without the metadata of `_locate`."""
    # That of a diagnostic has only the base class.
    location = ir.Location.from_attr(location.attr)
    if isinstance(location, ir.NameLoc) and isinstance(location.child_loc, ir.FusedLoc):
        location = ir.Location.name(location.name_str, *location.child_loc.locations[:1])
    return str(location).removeprefix("loc(").removesuffix(")")


def _find_left_op(module: Any) -> Any:
    """An op that no pass took, if the pipeline came as far as to convert the function's type."""
    signatures = (op.attributes["function_type"].value for op in find_ops(module, "func.func"))
    if not all(isinstance(x, ir.RankedTensorType) for each in signatures for x in each.results):
        return None
    return next((op for op in list_ops(module) if op.name.startswith(_TORCH_OPS)), None)


def _explain(error: Exception, module: Any) -> str:
    if not (isinstance(error, ir.MLIRError) and error.error_diagnostics):
        return str(error)
    # The last steps of the pipeline would blame a constant that the op takes.
    if left := _find_left_op(module):
        return f"{_spell(left.location)}: it has no lowering for {left.name.removeprefix('torch.')}"
    # Its notes hold whole ops.
    cause = error.error_diagnostics[0]
    return f"{error.message}:\nerror: {_spell(cause.location)}: {cause.message}"


def _find_refusal(node: fx.Node) -> str | None:
    """Why torch-mlir would crash on a node, or give a wrong result."""
    if any(map(is_empty, node.all_input_nodes)):
        return f"{node.target} takes a tensor without elements"
    for each in node, *node.all_input_nodes:
        dtype = getattr(each.meta.get("val"), "dtype", torch.float32)
        is_known = dtype in fx_importer.TORCH_DTYPE_TO_MLIR_TYPE_ASM and dtype not in _UNKNOWN
        if node.op != "placeholder" and not is_known:
            return f"it has no type {dtype}"
    if isinstance(node.target, private.HigherOrderOperator) and not private.can_import(
        fx_importer.GraphNodeImporter, node.target
    ):
        return f"it has no lowering for {node.target.name()}"
    if getattr(node.meta.get("val"), "layout", torch.strided) != torch.strided:
        return "it takes no sparse tensors"
    if node.target in (aten.index.Tensor, aten.index_put.default) and any(
        each is not None and is_unsigned(each) for each in node.args[1]
    ):
        return "a mask must be of type bool, not uint8"
    return None


def _run_passes(module: Any) -> None:
    passes = passmanager.PassManager.parse(_PIPELINE)
    if not bypass.hide_ops(module):
        passes.run(module.operation)
        return
    # The last pass would refuse the calls that stand for those ops.
    passmanager.PassManager.parse(str(passes).replace(f",{_CHECK}", "")).run(module.operation)
    passmanager.PassManager.parse(f"builtin.module({_CHECK})").run(bypass.copy_without_ops(module))


def _describe_arguments(
    function: Any, plain: PlainGraph, nodes: Sequence[fx.Node], arguments: Sequence[Argument]
) -> None:
    marks = []
    for value, node, argument in zip(function.arguments, nodes, arguments, strict=True):
        value.set_location(_locate(argument.label))
        marks.append({"fmt.operand_role": ir.StringAttr.get(argument.role)})
        if not argument.is_counted:
            marks[-1]["fmt.uncounted"] = ir.UnitAttr.get()
        traced = getattr(node.meta["val"], "dtype", None)
        if argument.dtype == traced and traced in (torch.float16, torch.bfloat16):
            marks[-1]["fmt.arrives"] = ir.TypeAttr.get(edges.get_type(traced))
    function.attributes["arg_attrs"] = ir.ArrayAttr.get(list(map(ir.DictAttr.get, marks)))

    for index, (node, argument) in reversed(list(enumerate(zip(nodes, arguments, strict=True)))):
        if node.meta.get("fmt_stored"):
            stored = plain.narrow.get(node) if argument.needs_rounding else None
            arrives = argument.dtype if node in plain.narrow else None
            edges.open_argument(function, index, arrives, stored)
    types = [each.type for each in function.arguments]
    signature = ir.FunctionType.get(types, function.type.results)
    function.attributes["function_type"] = ir.TypeAttr.get(signature)


def _describe_result(label: Label) -> Any:
    texts = {"fmt.name": label.name, "fmt.alias": label.alias if label.alias != label.name else ""}
    return ir.DictAttr.get({key: ir.StringAttr.get(text) for key, text in texts.items() if text})


def lower(
    plain: PlainGraph,
    names: Names,
    direction: str,
    arguments: Sequence[Argument],
    results: Sequence[Label],
    proxies: Collection[str],
) -> Source:
    """Takes a description of each argument and result of `plain`, whose graph it uses up."""
    graph, nodes = plain.graph, plain.graph.find_nodes(op="placeholder")
    for node in reversed(graph.nodes):
        if node.op in ("call_function", "get_attr") and not node.users:
            graph.erase_node(node)

    with ir.Context() as context:
        # LLVM ends the process if it cannot start a thread.
        context.enable_multithreading(False)
        torch_dialect.register_dialect(context)
        importer = fx_importer.FxImporter(context=context)
        # The importer offers no other way to choose locations.
        private.set_context_cache(importer, locator := _Locator(context, names, direction))
        failure = f"torch-mlir cannot lower the {direction} pass: "
        for node in graph.nodes:
            if reason := _find_refusal(node):
                raise Error(f"{failure}{locator.spell(node)}: {reason}")
        edges.insert_markers(graph, plain.narrow, names.get_module)
        widen_unsigned(graph)
        try:
            imported = importer.import_stateless_graph(graph)
            if any(map(is_symbolic, nodes)):
                for name in _STRICT_SIZES:
                    imported.attributes[name] = ir.UnitAttr.get()
            _run_passes(importer.module)
        except (ir.MLIRError, KeyError, NotImplementedError, ValueError) as error:
            raise Error(failure + _explain(error, importer.module)) from None
        context.allow_unregistered_dialects = True
        edges.replace_markers(importer.module, locator.markers)
        correct_casts(importer.module, proxies)
        correct_constants(importer.module)
        keep_nans(importer.module)
        bypass.build_ops(importer.module)

        [function] = (op for op in importer.module.body if op.operation.name == "func.func")
        _describe_arguments(function, plain, nodes, arguments)
        function.attributes["res_attrs"] = ir.ArrayAttr.get(list(map(_describe_result, results)))
        text = importer.module.operation.get_asm(enable_debug_info=True, print_generic_op_form=True)
    return Source.from_exporter(text, direction)
