"""Traces a JAX function, and runs it emulated."""

from collections.abc import Hashable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from .._arrays import to_jax
from .._capi import DTYPE_NAMES, Error, default_floats, warn
from .._emulator import Emulator
from .._program import Program
from . import devices, flax, primitive, private
from .calls import Call, Jittable
from .export import Port, exporter, is_float, is_key, read, restore
from .leaves import thaw
from .staged import Staged
from .traces import Trace, keep_literals


def _to_operand(leaf: Any, abstract: Any) -> Any:
    return jax.random.key_data(leaf) if is_key(abstract) else jnp.asarray(leaf, abstract.dtype)


class Function:
    """It is compiled once for each structure, shape and type of arguments."""

    def __init__(self, jittable: Jittable, emulator: Emulator) -> None:
        self._jittable, self._emulator, self._engine = jittable, emulator, emulator._engine
        if self._engine.port and self._engine.port.is_autocast:
            raise Error("autocast= is PyTorch's; for JAX, use dtype=, or a policy for contractions")
        self._proxies = set() if self._engine.port else self._engine.policy.proxies
        self._earlier_types: dict[Hashable, Sequence[Any]] = {}
        self._as_written = jittable.jit()
        emulator._wait = primitive.wait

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
        """What the function sees of an argument."""
        abstract, port = jax.typeof(leaf), self._engine.port
        # A Python number stays wide, until the function combines it with an array.
        if port and is_float(abstract) and not isinstance(leaf, float):
            return jax.ShapeDtypeStruct(abstract.shape, port.via)
        if isinstance(leaf, jax.core.Tracer):
            return jax.ShapeDtypeStruct(
                abstract.shape, abstract.dtype, weak_type=abstract.weak_type
            )
        return leaf

    def _trace(self, call: Call) -> Trace:
        ports = [
            Port(
                "weight" if self._jittable.is_weight(key, call) else "activation",
                x.dtype if is_float(x) else None,
            )
            for key, value in call.dynamic.items()
            for x in map(jax.typeof, jax.tree.leaves(value))
        ]
        args, kwargs = call.spread(jax.tree.map(self._cast, list(call.dynamic.values())))
        with keep_literals(self._engine.port), exporter(id(self)):
            return Trace(self._jittable.jit().trace(*args, **kwargs), ports, self._engine.port)

    def _run_as_written(self, call: Call, dynamic: list[Any]) -> list[Any]:
        args, kwargs = call.spread(dynamic)
        with exporter(id(self)):
            return jax.tree.leaves(self._as_written(*args, **kwargs))

    def _run(self, call: Call, leaves: list[Any], types: Sequence[Any], key: Any) -> Any:
        def prepare() -> tuple[Program, list[Any], Any]:
            self._warn_of_lost_proxy(key[1], types)
            trace = self._trace(call)
            program = self._engine.compile(trace.export(), may_freeze=True)
            return program, trace.results, trace.structure

        arguments = [read(*pair) for pair in zip(leaves, types, strict=True)]
        program, abstract, structure = self._engine.prepare_once((self, *key), prepare)
        history = self._emulator.history
        results, report = self._engine.run(program, arguments)
        expected = None
        if self._engine.options.get("compare"):
            written = self._run_as_written(call, list(call.dynamic.values()))
            expected = [read(leaf, jax.typeof(leaf)) for leaf in written]
        history.append(report._judge(results, expected))
        return structure.unflatten(map(restore, to_jax(results), abstract))

    def _stage(self, call: Call, leaves: list[Any], types: Sequence[Any], key: Any) -> Any:
        made: list[Staged] = []

        def prepare() -> Staged | None:
            self._warn_of_lost_proxy(key[1], types)
            get_history, gpu = self._emulator._get_own_history, devices.find_gpu(leaves)
            made.append(Staged(self._trace(call), self._engine, get_history, gpu))
            # The tracers of a closure are others in the next call.
            return None if made[0].trace.closed_over else made[0]

        staged = self._engine.prepare_once(((self, "staged"), *key), prepare)
        if not staged and not made:
            prepare()
        staged = staged or made[0]
        values = [*staged.trace.closed_over, *leaves]
        if self._engine.options.get("compare"):
            dynamic = jax.lax.stop_gradient(list(call.dynamic.values()))
            values += jax.lax.stop_gradient(self._run_as_written(call, dynamic))
        results = staged.call(*(_to_operand(each, jax.typeof(each)) for each in values))
        return staged.trace.structure.unflatten(map(restore, results, staged.trace.results))

    def _call(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        call = self._jittable.bind(args, kwargs)
        leaves, structure = jax.tree.flatten(list(call.dynamic.values()))
        types = tuple(map(jax.typeof, leaves))
        static = tuple((key, type(value), value) for key, value in call.static.items())
        numbers = tuple(isinstance(leaf, float) for leaf in leaves) if self._engine.port else ()
        key = static, (*call.dynamic, structure), types, numbers, private.trace_context()

        # To another function that is being exported, a call of known values gives a constant.
        is_known = not any(isinstance(leaf, jax.core.Tracer) for leaf in leaves)
        is_direct = is_known and (
            exporter.value is not None
            or (private.is_top_level() and devices.find_gpu(leaves) is None)
        )
        result = (self._run if is_direct else self._stage)(call, leaves, types, key)
        return flax.update(call.variables, thaw(result))

    @default_floats()
    def call(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        is_bound = bool(args) and flax.is_bound(args[0])
        if exporter.value == id(self) or (is_bound and args[0].is_initializing()):
            return self._jittable.function(*args, **kwargs)
        if is_bound:
            return flax.call_bound(
                lambda unbound: self._call((unbound, *args[1:]), kwargs), args[0]
            )
        return self._call(args, kwargs)
