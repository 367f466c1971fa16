"""Traces a JAX function, and runs or exports it."""

import contextlib
import dataclasses
import functools
import inspect
import os
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax._src.config import trace_context
from jax._src.lax.lax import _convert_element_type
from jax.extend import source_info_util
from jax.interpreters import mlir
from jaxlib.mlir import ir

from .._arrays import to_jax, to_numpy
from .._capi import DTYPE_NAMES, Array, Error, default_floats, warn
from .._emulator import Engine
from .._program import Program, Source
from .._report import Report
from .literals import keep_literals_wide
from .stablehlo import lower_to_linalg

# Locations name the lines of the model, and none of this package.
source_info_util.register_exclusion(str(Path(__file__).parents[1]) + os.sep)


def _is_key(value: Any) -> bool:
    return jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key)


def _read(leaf: Any, abstract: Any) -> Array:
    """A leaf as jit would pass it."""
    if _is_key(abstract):
        return to_numpy(jax.random.key_data(leaf))
    return to_numpy(leaf).astype(abstract.dtype, copy=False)


def _find_line(location: Any) -> str:
    """The innermost source line, as the start of a message."""
    if isinstance(location, ir.NameLoc):
        return _find_line(location.child_loc)
    if isinstance(location, ir.CallSiteLoc):
        return _find_line(location.callee)
    if isinstance(location, ir.FileLineColLoc):
        return f"{location.filename}:{location.start_line}:{location.start_col}: error: "
    return ""


def _lower(traced: Any, annotate: Callable[[Any], None] = lambda _: None) -> Source:
    """The function as linalg. `annotate` may add attributes to the module."""
    # The passes run on a copy, because JAX caches its own.
    text = traced.lower(lowering_platforms=("cpu",)).as_text(debug_info=True)
    with mlir.make_ir_context():
        module = ir.Module.parse(text).operation
        try:
            lower_to_linalg(module)
        except ir.MLIRError as error:
            cause = error.error_diagnostics[0]
            raise Error(
                f"{_find_line(cause.location)}JAX cannot lower {traced.fun_name} to linalg: "
                f"{cause.message}; write it with other ops, or in another type"
            ) from None
        annotate(module)
        text = module.get_asm(enable_debug_info=True, print_generic_op_form=True)
    return Source.from_exporter(text, traced.fun_name)


def capture(
    function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[Source, list[Array]]:
    """The module of one call, and its arguments."""
    source = _lower(jax.jit(function, keep_unused=True).trace(*args, **kwargs))
    return source, [_read(leaf, jax.typeof(leaf)) for leaf in jax.tree.leaves((args, kwargs))]


def _restore(value: Any, abstract: Any) -> Any:
    """Gives a result the type that JAX lowered to a plain one."""
    if _is_key(abstract):
        return jax.random.wrap_key_data(value, dtype=abstract.dtype)
    if abstract.dtype == jax.dtypes.float0:
        return np.zeros(abstract.shape, jax.dtypes.float0)
    return _convert_element_type(value, weak_type=True) if abstract.weak_type else value


def _is_float(abstract: Any) -> bool:
    return jax.dtypes.issubdtype(abstract.dtype, np.floating)


def _mark_arguments(module: Any, weights: Sequence[bool], arrivals: Sequence[Any]) -> None:
    """Says which arguments are weights, and in which type each arrives if it is a proxy."""
    [main] = (op for op in module.regions[0].blocks[0] if op.attributes["sym_name"].value == "main")
    old = main.attributes["arg_attrs"] if "arg_attrs" in main.attributes else [()] * len(weights)
    # The tokens that order a function's effects come first.
    marks = list(old)[: len(old) - len(weights)]
    for attributes, is_weight, dtype in zip(
        list(old)[len(marks) :], weights, arrivals, strict=True
    ):
        mark = {each.name: each.attr for each in attributes}
        mark["fmt.operand_role"] = ir.StringAttr.get("weight" if is_weight else "activation")
        if dtype is not None:
            mark["fmt.arrives"] = ir.TypeAttr.get(mlir.dtype_to_ir_type(dtype))
        marks.append(ir.DictAttr.get(mark))
    main.attributes["arg_attrs"] = ir.ArrayAttr.get(marks)


def _note_captured_weights(traced: Any, via: str) -> tuple[str, ...]:
    for value in map(jax.typeof, traced.jaxpr.consts):
        if _is_float(value) and value.ndim > 1 and value.dtype != via and not value.weak_type:
            return (
                f"warning: dtype= casts only the arguments, but {traced.fun_name} also uses a "
                f"{value.dtype} array of shape {value.shape}, so what meets that runs in "
                f"{value.dtype} without emulation; pass the weights as an argument",
            )
    return ()


class Function:
    """A jittable function. It is compiled once for each structure, shape and type of arguments."""

    def __init__(
        self,
        function: Callable[..., Any],
        engine: Engine,
        static_argnums: Sequence[int],
        static_argnames: Sequence[str],
        weight_argnums: Sequence[int],
    ) -> None:
        if engine.port and engine.port.is_autocast:
            raise Error("autocast= is PyTorch's; for JAX, use dtype=, or a policy for contractions")
        self._function, self._engine, self._weights = function, engine, weight_argnums
        # As in jax.jit, each of the two implies the other if that is not given.
        if bool(static_argnums) != bool(static_argnames):
            pairs = [
                (number, name)
                for number, (name, each) in enumerate(
                    inspect.signature(function).parameters.items()
                )
                if each.kind is each.POSITIONAL_OR_KEYWORD
                and (number in static_argnums or name in static_argnames)
            ]
            static_argnums = static_argnums or [number for number, _ in pairs]
            static_argnames = static_argnames or [name for _, name in pairs]
        self._static = {*static_argnums, *static_argnames}
        self._proxies = set() if engine.port else engine.policy.proxies
        self._earlier_types: dict[Hashable, Sequence[Any]] = {}
        self._jit = functools.partial(
            jax.jit,
            static_argnums=tuple(static_argnums),
            static_argnames=tuple(static_argnames),
            keep_unused=True,
        )
        self._jitted = self._jit(function)

    def _warn_of_lost_proxy(self, structure: Hashable, types: Sequence[Any]) -> None:
        """A loop passes a proxy's result in again, and that comes as a wider type."""
        for before, now in zip(self._earlier_types.get(structure, types), types, strict=True):
            name = DTYPE_NAMES.get(before.dtype)
            if name in self._proxies and now.dtype != before.dtype and now.dtype in ("f4", "f8"):
                warn(
                    f"an argument that was {before.dtype} is now {now.dtype}, which does not stand "
                    f"for the proxy's format; cast it with astype('{before.dtype}') inside the "
                    "function"
                )
                break
        self._earlier_types[structure] = types

    def _cast(self, leaf: Any) -> Any:
        """What the function sees of an argument under `dtype=`."""
        abstract, port = jax.typeof(leaf), self._engine.port
        # A Python number stays wide, until the function combines it with an array.
        if not port or not _is_float(abstract) or isinstance(leaf, float):
            return leaf
        return jax.ShapeDtypeStruct(abstract.shape, port.via)

    def _is_weight(self, key: int | str, count: int) -> bool:
        if isinstance(key, int):
            return key in self._weights or key - count in self._weights
        names = list(inspect.signature(self._function).parameters)
        return any(-len(names) <= at < len(names) and names[at] == key for at in self._weights)

    def _prepare(
        self, given: dict[Any, Any], dynamic: list[dict[Any, Any]]
    ) -> tuple[Program, list[Any], Any]:
        port, count = self._engine.port, sum(isinstance(key, int) for key in given)
        weights, arrivals = [], []
        for [(key, value)] in map(dict.items, dynamic):
            given[key] = jax.tree.map(self._cast, value)
            for abstract in map(jax.typeof, jax.tree.leaves(value)):
                weights.append(self._is_weight(key, count))
                arrivals.append(abstract.dtype if _is_float(abstract) else None)
        args = [given.pop(position) for position in range(count)]
        with keep_literals_wide(port.via) if port else contextlib.nullcontext():
            # JAX keeps each trace and its lowering for as long as their function lives.
            traced = self._jit(functools.partial(self._function)).trace(*args, **given)
        notes = _note_captured_weights(traced, port.via) if port else ()

        def annotate(module: Any) -> None:
            _mark_arguments(module, weights, arrivals)
            if port:
                module.attributes["fmt.wide_literals"] = ir.UnitAttr.get()

        abstract, tree = jax.tree.flatten(traced.out_info)
        source = dataclasses.replace(_lower(traced, annotate), warnings=notes)
        return self._engine.compile(source), abstract, tree

    @default_floats()
    def call(self, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Any, Report]:
        static, dynamic = [], []
        for key, value in *enumerate(args), *sorted(kwargs.items()):
            from_end = key - len(args) if isinstance(key, int) else key
            if key in self._static or from_end in self._static:
                static.append((key, type(value), value))
            else:
                dynamic.append({key: value})
        leaves, structure = jax.tree.flatten(dynamic)
        types = tuple(jax.typeof(leaf) for leaf in leaves)
        arguments = [_read(leaf, abstract) for leaf, abstract in zip(leaves, types, strict=True)]

        def prepare() -> tuple[Program, list[Any], Any]:
            self._warn_of_lost_proxy(structure, types)
            return self._prepare(dict(enumerate(args)) | kwargs, dynamic)

        numbers = tuple(isinstance(leaf, float) for leaf in leaves) if self._engine.port else ()
        signature = (self, tuple(static), structure, types, numbers, trace_context())
        program, abstract, tree = self._engine.prepare_once(signature, prepare)
        results, report = self._engine.run(program, arguments)
        expected = None
        if self._engine.options.get("compare"):
            leaves = jax.tree.leaves(self._jitted(*args, **kwargs))
            expected = [_read(leaf, jax.typeof(leaf)) for leaf in leaves]
        values = tree.unflatten(map(_restore, to_jax(results), abstract))
        return values, report._judge(results, expected)
