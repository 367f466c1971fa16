"""A causal transformer of 867,072 parameters, and a task for it."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

VOCABULARY, LENGTH, BATCH, WIDTH, HEADS, LAYERS = 256, 64, 16, 128, 4, 4
Tree = Any


def initialize(rng: np.random.Generator) -> Tree:
    """With the distributions of PyTorch's layers."""

    def affine(rows: int, columns: int) -> Tree:
        values = jnp.array(rng.uniform(-(rows**-0.5), rows**-0.5, (rows + 1, columns)))
        return {"weight": values[1:], "bias": values[0]}

    norm = {"gain": jnp.ones(WIDTH), "bias": jnp.zeros(WIDTH)}
    shapes = dict.fromkeys(("query", "key", "value", "mix"), (WIDTH, WIDTH))
    shapes |= {"widen": (WIDTH, 4 * WIDTH), "narrow": (4 * WIDTH, WIDTH)}
    return {
        "tokens": jnp.array(rng.normal(size=(VOCABULARY, WIDTH))),
        "places": jnp.zeros((LENGTH, WIDTH)),
        "layers": [
            {name: affine(*shape) for name, shape in shapes.items()} | {"norms": [norm, norm]}
            for _ in range(LAYERS)
        ],
        "norm": norm,
        "head": affine(WIDTH, VOCABULARY)["weight"],
    }


def draw_batch(rng: np.random.Generator) -> np.ndarray:
    """Tokens that cycle through seven groups of eight. The best loss is ln 8 = 2.079."""
    groups = np.arange(LENGTH + 1, dtype=np.int32) % 7
    return 32 * groups + rng.integers(8, size=(BATCH, LENGTH + 1), dtype=np.int32)


def apply(layer: Tree, x: jax.Array) -> jax.Array:
    return x @ layer["weight"] + layer["bias"]


def normalize(norm: Tree, x: jax.Array) -> jax.Array:
    return jax.nn.standardize(x, algorithm="stable") * norm["gain"] + norm["bias"]


def attend(layer: Tree, x: jax.Array) -> jax.Array:
    query, key, value = (
        apply(layer[name], x).reshape(BATCH, LENGTH, HEADS, -1).swapaxes(1, 2)
        for name in ("query", "key", "value")
    )
    scores = query @ key.mT / np.sqrt(WIDTH / HEADS).item()
    shares = jax.nn.softmax(jnp.where(jnp.tri(LENGTH, dtype=bool), scores, -jnp.inf))
    return apply(layer["mix"], (shares @ value).swapaxes(1, 2).reshape(x.shape))


def loss(weights: Tree, tokens: jax.Array) -> jax.Array:
    x = weights["tokens"][tokens[:, :-1]] + weights["places"]
    for number, layer in enumerate(weights["layers"]):
        with jax.named_scope(f"layer{number}"):
            x += attend(layer, normalize(layer["norms"][0], x))
            hidden = apply(layer["widen"], normalize(layer["norms"][1], x))
            x += apply(layer["narrow"], jax.nn.gelu(hidden, approximate=False))
    scores = jax.nn.log_softmax(normalize(weights["norm"], x) @ weights["head"])
    return -jnp.take_along_axis(scores, tokens[:, 1:, None], axis=2).mean()


def step(weights: Tree, tokens: jax.Array, scale: float) -> tuple[jax.Array, Tree]:
    """The loss, and the gradients of `scale` times the loss."""
    value, pull_back = jax.vjp(lambda weights: loss(weights, tokens), weights)
    return value, pull_back(jnp.float32(scale))[0]
