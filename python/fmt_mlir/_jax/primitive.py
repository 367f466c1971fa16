"""The primitive by which JAX's programs call ours, in XLA's own buffers."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Effect, Primitive
from jax.interpreters import ad, batching, mlir

from .._arrays import allocate, prefer_huge_pages, to_jax, to_numpy
from .._capi import Error, default_floats
from . import devices, private


class _Counts(Effect):  # type: ignore[misc]
    """XLA neither removes nor merges a call that has this effect, and keeps their order."""

    def __repr__(self) -> str:
        return "EmulatedCall"


private.make_ordered(_Counts)
COUNTS = _Counts()


@dataclass(frozen=True, eq=False, repr=False)
class Callee:
    name: str
    run: Callable[[list[Any], list[Any]], None]
    """It reads the first arrays and fills the second, on any thread, and must not call JAX.

    They are NumPy's, or DeviceArrays.
    """
    results: Sequence[jax.ShapeDtypeStruct]
    counts: bool = True
    scratch_bytes: int = 0
    """What XLA should set aside for it on a GPU."""

    def __repr__(self) -> str:
        return self.name

    def __call__(self, *operands: Any) -> list[Any]:
        for dtype in {each.dtype for each in self.results}:
            if jax.dtypes.canonicalize_dtype(dtype) != dtype:
                raise Error(f"a result of {self.name} needs {dtype}; set jax_enable_x64")
        return _call.bind(*operands, callee=self, batch=())


_call = Primitive("fmt_call")
_call.multiple_results = True
Batch = tuple[int, ...]
"""The size of each `vmap` around a call. Results start with these, and operands with these or 1."""


def wait() -> None:
    """Returns once the calls that this thread has started have run."""
    try:
        jax.effects_barrier()
    except jax.errors.JaxRuntimeError:
        private.forget_failed_order()
        raise


def _pick(array: Any, index: tuple[int, ...]) -> Any:
    return array[*(min(at, size - 1) for at, size in zip(index, array.shape, strict=False)), ...]


@default_floats()
def _run(callee: Callee, batch: Batch, operands: list[Any], results: list[Any]) -> None:
    """Each element of a batch is a call of its own, with its own scales and counts."""
    if not batch:
        return callee.run(operands, results)
    for index in np.ndindex(batch):
        callee.run([_pick(x, index) for x in operands], [_pick(y, index) for y in results])


def _run_on_host(callee: Callee, batch: Batch, _: Any, operands: Any, results: Any) -> None:
    outputs = list(map(np.asarray, results))
    for output in outputs:
        prefer_huge_pages(output)
    _run(callee, batch, list(map(np.asarray, operands)), outputs)


def _run_on_gpu(callee: Callee, batch: Batch, execution: Any, operands: Any, results: Any) -> None:
    """The last result is the scratch memory."""
    arrays = devices.view_buffers(execution.stream, [*operands, *results[:-1]], results[-1])
    _run(callee, batch, arrays[: len(operands)], arrays[len(operands) :])


@functools.partial(jax.jit, static_argnames=("callee", "batch"))
def _run_by_xla(*operands: Any, callee: Callee, batch: Batch) -> list[Any]:
    return _call.bind(*operands, callee=callee, batch=batch)


@_call.def_impl
def _run_eagerly(*operands: Any, callee: Callee, batch: Batch) -> list[Any]:
    # Only inside of its own programs does XLA lend its stream and its memory.
    if devices.find_gpu(operands) is not None:
        with jax.disable_jit(False):
            return _run_by_xla(*operands, callee=callee, batch=batch)
    if callee.counts:
        wait()
    results = [allocate(batch + each.shape, each.dtype) for each in callee.results]
    _run_on_host(callee, batch, None, map(to_numpy, operands), results)
    return to_jax(results)


@_call.def_effectful_abstract_eval
def _describe(*_: Any, callee: Callee, batch: Batch) -> tuple[list[Any], set[Effect]]:
    results = [jax.core.ShapedArray(batch + each.shape, each.dtype) for each in callee.results]
    return results, {COUNTS} if callee.counts else set()


def _lower_for_gpu(context: Any, operands: Sequence[Any], callee: Callee, batch: Batch) -> Any:
    scratch = jax.core.ShapedArray((max(callee.scratch_bytes, 1),), np.dtype(np.uint8))
    callback, effect = (
        functools.partial(_run_on_gpu, callee, batch),
        COUNTS if callee.counts else None,
    )
    return private.lower_to_callback(context, operands, callback, effect, [scratch])[:-1]


def _lower(context: Any, *operands: Any, callee: Callee, batch: Batch) -> Sequence[Any]:
    platforms = list(context.module_context.platforms)
    if platforms == ["cuda"]:
        return _lower_for_gpu(context, operands, callee, batch)
    if platforms != ["cpu"]:
        raise Error(
            f"emulation runs on a CPU or on one of NVIDIA's GPUs, but JAX compiles {callee.name} for "
            f"{' and '.join(platforms)}; call it under jax.default_device(jax.devices('cpu')[0])"
        )
    callback = functools.partial(_run_on_host, callee, batch)
    return private.lower_to_callback(context, operands, callback, COUNTS if callee.counts else None)


def _batch(
    operands: Sequence[Any], axes: Sequence[int | None], *, callee: Callee, batch: Batch
) -> tuple[list[Any], list[int]]:
    pairs = list(zip(operands, axes, strict=True))
    size = next(each.shape[axis] for each, axis in pairs if axis is not None)
    moved = [jnp.expand_dims(x, 0) if at is None else jnp.moveaxis(x, at, 0) for x, at in pairs]
    return _call.bind(*moved, callee=callee, batch=(size, *batch)), [0] * len(callee.results)


def _refuse_derivative(*_: Any, callee: Callee, **__: Any) -> Any:
    raise Error(
        f"from outside, {callee.name} has only a first derivative in reverse mode; apply jvp or "
        "a second grad first, as in fm.emulate(jax.hessian(f), ...)"
    )


mlir.register_lowering(_call, _lower)
batching.primitive_batchers[_call] = _batch
ad.primitive_jvps[_call] = _refuse_derivative
