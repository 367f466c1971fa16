"""The JAX front end."""

import functools
import inspect
import json
import os
import warnings
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax._src.config import trace_context
from jax._src.lax.lax import _convert_element_type
from jax.extend import source_info_util
from jax.interpreters import mlir
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import stablehlo

from ._arrays import to_jax, to_numpy
from ._capi import DTYPE_NAMES, Array, EmulationWarning, Error, default_floats
from ._emulator import Emulator, Options
from ._program import Program, Source

stablehlo.register_stablehlo_passes()
# Locations name the lines of the model, and none of this package.
source_info_util.register_exclusion(str(Path(__file__).parent) + os.sep)


def _is_key(value: Any) -> bool:
    return jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key)


def _read(leaf: Any, abstract: Any) -> Array:
    """A leaf as jit would pass it."""
    if _is_key(abstract):
        return to_numpy(jax.random.key_data(leaf))
    return to_numpy(leaf).astype(abstract.dtype, copy=False)


def _move_empty_slice(op: Any) -> Any:
    """StableHLO may start an empty slice at the end, where `tensor` refuses it."""
    if op.name in ("tensor.extract_slice", "tensor.insert_slice"):
        sizes = list(ir.DenseI64ArrayAttr(op.attributes["static_sizes"]))
        offsets = list(ir.DenseI64ArrayAttr(op.attributes["static_offsets"]))
        op.attributes["static_offsets"] = ir.DenseI64ArrayAttr.get(
            [min(at, 0) if size == 0 else at for at, size in zip(offsets, sizes, strict=True)]
        )
    return ir.WalkResult.ADVANCE


def _lower(jitted: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Source, Any]:
    """The function as linalg, and the tree of its abstract results."""
    traced = jitted.trace(*args, **kwargs)
    # The passes run on a copy, because JAX caches its own.
    text = traced.lower(lowering_platforms=("cpu",)).as_text(debug_info=True)
    with mlir.make_ir_context():
        module = ir.Module.parse(text).operation
        passes = passmanager.PassManager.parse("builtin.module(stablehlo-legalize-to-linalg)")
        passes.enable_verifier(False)
        try:
            passes.run(module)
            module.walk(_move_empty_slice)
            module.verify()
        except ir.MLIRError as error:
            raise Error(f"JAX cannot lower {traced.fun_name} to linalg: {error}") from None
        text = module.get_asm(enable_debug_info=True, print_generic_op_form=True)
    return Source.from_exporter(text, traced.fun_name), traced.out_info


def capture(
    function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[Source, list[Array]]:
    """The module of one call, and its arguments."""
    source, _ = _lower(jax.jit(function, keep_unused=True), args, kwargs)
    return source, [_read(leaf, jax.typeof(leaf)) for leaf in jax.tree.leaves((args, kwargs))]


def _restore(value: Any, abstract: Any) -> Any:
    """Gives a result the type that JAX lowered to a plain one."""
    if _is_key(abstract):
        return jax.random.wrap_key_data(value, dtype=abstract.dtype)
    if abstract.dtype == jax.dtypes.float0:
        return np.zeros(abstract.shape, jax.dtypes.float0)
    return _convert_element_type(value, weak_type=True) if abstract.weak_type else value


class EmulatedFunction(Emulator):
    """A jittable function. It is compiled once for each structure, shape and type of arguments."""

    def __init__(
        self,
        function: Callable[..., Any],
        static_argnums: Sequence[int],
        static_argnames: Sequence[str],
        options: Options,
    ) -> None:
        super().__init__(options)
        functools.update_wrapper(self, function, updated=())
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
        self._proxies = set(json.loads(self._policy)["document"]["proxy"])
        self._earlier_types: dict[Hashable, Sequence[Any]] = {}
        self._jitted = jax.jit(
            function,
            static_argnums=tuple(static_argnums),
            static_argnames=tuple(static_argnames),
            keep_unused=True,
        )

    def _warn_of_lost_proxy(self, structure: Hashable, types: Sequence[Any]) -> None:
        """A loop passes a proxy's result in again, and that comes as a wider type."""
        for before, now in zip(self._earlier_types.get(structure, types), types, strict=True):
            name = DTYPE_NAMES.get(before.dtype)
            if name in self._proxies and now.dtype != before.dtype and now.dtype in ("f4", "f8"):
                warnings.warn(
                    f"an argument that was {before.dtype} is now {now.dtype}, which does not stand "
                    f"for the proxy's format; cast it with astype('{before.dtype}') inside the "
                    "function",
                    EmulationWarning,
                    stacklevel=1,
                )
                break
        self._earlier_types[structure] = types

    @default_floats()
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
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
            source, results = _lower(self._jitted, args, kwargs)
            abstract, tree = jax.tree.flatten(results)
            return self._compile(source), abstract, tree

        signature = (tuple(static), structure, types, trace_context())
        program, abstract, tree = self._prepare_once(signature, prepare)
        return tree.unflatten(map(_restore, to_jax(self._run(program, arguments)), abstract))
