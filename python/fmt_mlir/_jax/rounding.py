"""`fm.round` of JAX's tracers."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .._capi import Array, Error
from .._formats import Format
from .._kernels import get_result_type, round_array
from .export import exporter
from .primitive import Callee


def _to_operand(seed: Any) -> Any:
    """A Python integer as its bytes, since JAX may lack a type of 64 bits."""
    if isinstance(seed, jax.Array):
        if seed.shape or not jnp.issubdtype(seed.dtype, np.integer):
            raise Error(f"seed= must be one integer, but is {jax.typeof(seed)}")
        return seed
    return np.array([int(seed) % 2**64], np.uint64).view(np.uint32)


def _round(values: Any, seed: Any, format: Format, threads: int) -> Any:
    def run(arguments: list[Array], results: list[Array]) -> None:
        array, seed = arguments
        number = int(np.array(seed).view(np.uint64)[0] if seed.ndim else seed)
        round_array(array, format, number, threads, results[0])

    shape = jax.ShapeDtypeStruct(values.shape, get_result_type(values.dtype, format))
    return Callee(f"round to {format.name}", run, [shape], counts=False)(values, seed)[0]


@functools.partial(jax.custom_jvp, nondiff_argnums=(2, 3))
def _round_straight_through(values: Any, seed: Any, format: Format, threads: int) -> Any:
    return _round(values, seed, format, threads)


@_round_straight_through.defjvp
def _pass_tangent(format: Format, threads: int, primals: Any, tangents: Any) -> tuple[Any, Any]:
    result = _round_straight_through(*primals, format, threads)
    return result, tangents[0].astype(result.dtype)


@functools.partial(jax.custom_vjp, nondiff_argnums=(2, 3))
def _round_gradient(values: Any, seed: Any, format: Format, threads: int) -> Any:
    return values


def _keep_seed(values: Any, seed: Any, format: Format, threads: int) -> tuple[Any, Any]:
    return _round_gradient(values, seed, format, threads), seed


def _round_cotangent(format: Format, threads: int, seed: Any, gradient: Any) -> tuple[Any, None]:
    return _round_straight_through(gradient, seed, format, threads).astype(gradient.dtype), None


_round_gradient.defvjp(_keep_seed, _round_cotangent)


def round_traced(values: Any, format: Format, seed: Any, gradient: Any, threads: int) -> Any:
    """`gradient` is None, `identity` or a Format."""
    if exporter.value is not None:
        raise Error(
            "fm.round cannot be a part of a JAX function that is emulated or exported; round that "
            "op with a rule of a policy"
        )
    values, seed = jnp.asarray(values), _to_operand(seed)
    if gradient is None or not jnp.issubdtype(values.dtype, np.floating):
        return _round(jax.lax.stop_gradient(values), seed, format, threads)
    result = _round_straight_through(values, seed, format, threads)
    return result if gradient == "identity" else _round_gradient(result, seed, gradient, threads)
