"""Every private interface of JAX that the front end uses."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.interpreters import mlir

from .._private import find_private

_find = functools.partial(find_private, "JAX", jax.__version__, "0.10 to 0.12")

trace_context = _find("jax._src.config:trace_context")
is_top_level = _find("jax._src.core:trace_state_clean")
fold_rules = _find("jax._src.interpreters.partial_eval:const_fold_rules")
stage = getattr(_find("jax._src.lax.lax:"), "stage", jax.lax.copy_p.bind)
"""Makes a tracer of a constant. In JAX 0.10.0 a copy does that, which lowers to nothing."""
convert_element_type = _find("jax._src.lax.lax:_convert_element_type")
CONVERTERS = (
    (_find("jax._src.lax.lax:"), "_convert_element_type"),
    (_find("jax._src.numpy.array_constructors:"), "array"),
)
"""The functions that give a Python number its dtype, by owner and name."""

_LoweringParameters = _find("jax._src.interpreters.mlir:LoweringParameters")
_token = _find("jax._src.core:abstract_token")
_loops = _find("jax._src.lax.control_flow.loops:")
_runtime_tokens = _find("jax._src.dispatch:runtime_tokens")
_EFFECT_SETS = [
    _find(f"jax._src.effects:{kind}_effects")
    for kind in (
        *("lowerable", "ordered"),
        *("control_flow_allowed", "custom_derivatives_allowed", "remat_allowed"),
    )
]
# This primitive's handler in XLA's FFI gives a Python function the buffers themselves.
_find("jax._src.buffer_callback:buffer_callback_p")
HANDLERS = {"cpu": "xla_buffer_python_cpu_callback", "cuda": "xla_buffer_python_gpu_callback"}


def get_closed_over(traced: Any) -> list[Any]:
    """The values that a trace takes before its arguments, because some of them are tracers."""
    return list(traced._consts)


def wrap_key(data: Any, dtype: Any) -> Any:
    """JAX 0.10.0 has no public way from a key's dtype to its generator."""
    return jax.random.wrap_key_data(data, impl=dtype._impl)


def lower_for_cpu(traced: Any, rules: Sequence[tuple[Any, Callable[..., Any]]]) -> Any:
    """Each of `rules` replaces JAX's own for a primitive."""
    parameters = _LoweringParameters(
        override_lowering_rules=tuple(rules), hoist_constants_as_args=False
    )
    return traced.lower(lowering_platforms=("cpu",), _private_parameters=parameters)


def make_ordered(effect: type) -> None:
    """Ops with the effect then run once each and in order, under any transformation."""
    for each in _EFFECT_SETS:
        each.add_type(effect)
    # Under `grad`, JAX 0.10 takes out of a loop what no step changes, whatever effects that has.
    if hoist := getattr(_loops, "_scan_known_hoisting", None):

        def hoist_unless_ordered(body: Any, constants: Any, count: int) -> Any:
            if any(isinstance(each, effect) for each in body.effects):
                return body, constants, [False] * count, []
            return hoist(body, constants, count)

        _loops._scan_known_hoisting = hoist_unless_ordered


def forget_failed_order() -> None:
    """JAX would fail each later call with an ordered effect as it failed this one."""
    _runtime_tokens.clear()


def lower_to_callback(
    context: Any,
    operands: Sequence[Any],
    callback: Callable[..., None],
    effect: Any,
    more: Sequence[Any] = (),
) -> Sequence[Any]:
    """`callback` gets XLA's context, and the buffers of the operands and of the results.

    `effect` may be None. The call has `more` results than its primitive.
    """
    extra, count = int(effect is not None), len(operands)

    def call(execution: Any, *buffers: Any) -> tuple[()]:
        callback(execution, buffers[extra : extra + count], buffers[2 * extra + count :])
        return ()

    context.module_context.add_host_callback(call)
    index = np.uint64(len(context.module_context.host_callbacks) - 1)
    [platform] = context.module_context.platforms
    lower = jax.ffi.ffi_lowering(HANDLERS[platform], has_side_effect=effect is not None)
    outputs = [*context.avals_out, *more]
    if effect is None:
        return lower(context.replace(avals_out=outputs), *operands, index=index)
    inner = context.replace(avals_in=[_token, *context.avals_in], avals_out=[_token, *outputs])
    token, *results = lower(inner, context.tokens_in.get(effect), *operands, index=index)
    context.set_tokens_out(context.tokens_in.update_tokens(mlir.TokenSet({effect: token})))
    return results
