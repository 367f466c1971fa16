"""`fm.round` of JAX's tracers."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .._capi import Error
from .._formats import Format
from .._kernels import Workers, get_result_type, round_array
from .export import exporter
from .primitive import Callee


def _to_operand(seed: Any) -> Any:
    """A Python integer as its bytes, since JAX may lack a type of 64 bits."""
    if isinstance(seed, jax.Array):
        if seed.shape or not jnp.issubdtype(seed.dtype, np.integer):
            raise Error(f"seed= must be one integer, but is {jax.typeof(seed)}")
        return seed
    return np.array([int(seed) % 2**64], np.uint64).view(np.uint32)


@functools.lru_cache(maxsize=256)
def _get_callee(shape: tuple[int, ...], dtype: Any, format: Format, workers: Workers) -> Callee:
    is_stochastic = "stochastic" in format._document

    def run(arguments: list[Any], results: list[Any]) -> None:
        # To read the seed from a GPU would wait.
        array, seed = arguments[0], np.array(arguments[1] if is_stochastic else 0)
        number = int(seed.view(np.uint64)[0] if seed.ndim else seed)
        round_array(array, format, number, workers, results[0])

    result = jax.ShapeDtypeStruct(shape, get_result_type(dtype, format))
    return Callee(f"round to {format.name}", run, [result], counts=False)


def _round(values: Any, seed: Any, format: Format, workers: Workers) -> Any:
    return _get_callee(values.shape, values.dtype, format, workers)(values, seed)[0]


@functools.partial(jax.custom_jvp, nondiff_argnums=(2, 3))
def _round_straight_through(values: Any, seed: Any, format: Format, workers: Workers) -> Any:
    return _round(values, seed, format, workers)


@_round_straight_through.defjvp
def _pass_tangent(format: Format, workers: Workers, primals: Any, tangents: Any) -> tuple[Any, Any]:
    result = _round_straight_through(*primals, format, workers)
    return result, tangents[0].astype(result.dtype)


@functools.partial(jax.custom_vjp, nondiff_argnums=(2, 3))
def _round_gradient(values: Any, seed: Any, format: Format, workers: Workers) -> Any:
    return values


def _keep_seed(values: Any, seed: Any, format: Format, workers: Workers) -> tuple[Any, Any]:
    return _round_gradient(values, seed, format, workers), seed


def _round_cotangent(
    format: Format, workers: Workers, seed: Any, gradient: Any
) -> tuple[Any, None]:
    return _round_straight_through(gradient, seed, format, workers).astype(gradient.dtype), None


_round_gradient.defvjp(_keep_seed, _round_cotangent)


def round_traced(values: Any, format: Format, seed: Any, gradient: Any, workers: Workers) -> Any:
    """`gradient` is None, `identity` or a Format."""
    if exporter.value is not None:
        raise Error(
            "fm.round cannot be a part of a JAX function that is emulated or exported; round that "
            "op with a rule of a policy"
        )
    values, seed = jnp.asarray(values), _to_operand(seed)
    if gradient is None or not jnp.issubdtype(values.dtype, np.floating):
        return _round(jax.lax.stop_gradient(values), seed, format, workers)
    result = _round_straight_through(values, seed, format, workers)
    return result if gradient == "identity" else _round_gradient(result, seed, gradient, workers)
