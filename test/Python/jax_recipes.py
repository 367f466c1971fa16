# RUN: %pytest %s
"""Vendors' recipes in JAX, where nothing marks the product that gives a weight's gradient."""

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import vendors

rng = np.random.default_rng(0)


def draw(*shape):
    return np.float32(rng.standard_normal(shape) * 2 ** rng.uniform(0, 6, shape[-1]))


def layer(w, x):
    return jnp.einsum("btd,dhk->bthk", x, w)


def step(w, x, dy):
    y, pull = jax.vjp(layer, w, x)
    return y, *pull(dy)


def as_matrices(w, x, dy, y, dw, dx):
    w, dw = (np.reshape(each, (len(w), -1)).T for each in (w, dw))
    x, dy, y, dx = (np.reshape(each, (x.shape[0] * x.shape[1], -1)) for each in (x, dy, y, dx))
    return x, w, dy, y, dx, dw


@pytest.mark.parametrize("name", ["te-nvfp4", "te-fp8-block", "torchao-rowwise"])
def test_blocks_run_through_all_tokens_and_features(name):
    policy = vendors.without_random_bits(fm.Policy.recipe(name).to_dict())
    given = draw(40, 3, 50), draw(6, 24, 40), draw(6, 24, 3, 50)
    found = fm.emulate(step, policy=policy)(*given)
    vendors.check_layer(vendors.RECIPES[name], *as_matrices(*given, *found))

    y, pull = jax.vjp(fm.emulate(layer, policy=policy), *given[:2])
    for outside, inside in zip((y, *pull(given[2])), found, strict=True):
        np.testing.assert_array_equal(outside, inside)


def test_the_weight_itself_is_quantised_under_a_dtype():
    w, x = draw(64, 32), fm.round(draw(16, 64), "bf16")
    y = fm.emulate(lambda w, x: x @ w, dtype="bf16", recipe="torchao-rowwise")(w, x)
    lhs, rhs = (vendors.value(vendors.torchao(each, tile=(1, None))) for each in (x, w.T))
    assert (y == fm.round(lhs @ rhs.T, "bf16")).mean() > 0.99


def attend(weights, x):
    q, k, v = (x @ weights[name] for name in "qkv")
    scores = jax.nn.softmax(q @ k.T / 1000)
    return jnp.sum((scores @ v @ weights["o"]) ** 2)


def test_each_layer_has_its_own_history_and_attention_has_none():
    weights, x = {name: draw(16, 16) / 50 for name in "qkvo"}, draw(16, 16)
    emulated = fm.emulate(jax.grad(attend), recipe="te-fp8-delayed")
    first, second = emulated(weights, x), jax.jit(emulated)(weights, x)
    assert sum(site.role == "accumulate" for site in emulated.report.sites) == 4 + 1 + 4
    history = emulated.amax_history
    assert len(history) == 12 and all(np.count_nonzero(each) == 2 for each in history.values())
    assert history["weights['k']:weight"][0] == np.abs(weights["k"]).max()
    assert not np.array_equal(first["o"], second["o"])


def test_where_there_can_be_no_history():
    w, x = draw(2, 8, 8), draw(4, 8)
    with pytest.raises(fm.Error, match=r"jax_recipes.py.*cannot be in a loop"):
        fm.emulate(
            lambda w, x: jax.lax.scan(lambda x, w: (x @ w, 0), x, w), recipe="te-fp8-delayed"
        )(w, x)
    with pytest.warns(fm.EmulationWarning, match="this is a first call"):
        jax.grad(fm.emulate(lambda w, x: (x @ w).sum(), recipe="te-fp8-delayed"))(w[0], x)
