"""The transformer's training step in JAX: plain, and with rounding after every op.

As a program, it prints the time that the plain step takes to compile, and runs it.
"""

import runpy
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

# The primitives that give back values that they were given.
MOVES = {"broadcast_in_dim", "gather", "max", "neg", "reduce_max", "reshape", "select_n", "slice"}
MOVES |= {"squeeze", "stop_gradient", "transpose"}


def build(layers: int = 1, batch: int = 1) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """The step and its arguments, with so many times the usual layers and batch."""
    model = runpy.run_path(str(Path(__file__).with_name("tiny_transformer.py")))
    settings = model["loss"].__globals__
    settings["LAYERS"] *= layers
    settings["BATCH"] *= batch
    rng = np.random.default_rng(0)
    return jax.value_and_grad(model["loss"]), (model["initialize"](rng), model["draw_batch"](rng))


def round_everywhere(
    function: Callable[..., Any], round: Callable[[Any], Any]
) -> Callable[..., Any]:
    """Makes `function` round each result, and also return four counts for each."""

    def interpret(closed: Any, arguments: list[Any], counts: list[Any]) -> list[Any]:
        jaxpr = closed.jaxpr
        known = dict(
            zip([*jaxpr.constvars, *jaxpr.invars], [*closed.consts, *arguments], strict=True)
        )

        def read(variable: Any) -> Any:
            return variable.val if hasattr(variable, "val") else known[variable]

        for step in jaxpr.eqns:
            inputs = [read(variable) for variable in step.invars]
            if callee := step.params.get("jaxpr", step.params.get("call_jaxpr")):
                outputs = interpret(callee, inputs, counts)
            else:
                x = step.primitive.bind(*inputs, **step.params)
                if x.dtype == jnp.float32 and step.primitive.name not in MOVES:
                    y = round(x)
                    events = (x != 0) & (y == 0), jnp.isinf(y), jnp.isnan(y), x != y
                    counts.append([event.sum() for event in events])
                    x = y
                outputs = [x]
            known.update(zip(step.outvars, outputs, strict=True))
        return [read(variable) for variable in jaxpr.outvars]

    def rounded(*arguments: Any) -> Any:
        counts: list[Any] = []
        closed = jax.make_jaxpr(function)(*arguments)
        return interpret(closed, jax.tree.leaves(arguments), counts), jnp.array(counts)

    return rounded


if __name__ == "__main__":
    function, arguments = build()
    lowered = jax.jit(function).lower(*arguments)
    start = time.perf_counter()
    compiled = lowered.compile()
    print(time.perf_counter() - start)
    for _ in range(10):
        jax.block_until_ready(compiled(*arguments))
