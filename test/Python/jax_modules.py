# RUN: %pytest %s
"""fm.emulate as a decorator, on methods, and with the modules of Flax and Equinox."""

import equinox as eqx
import flax.linen as nn
import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import safetensors.numpy

KEY = jax.random.key(0)
X = np.random.default_rng(0).normal(size=(6, 4)).astype("f4")


def assert_is_f16_near(actual, expected):
    for ours, theirs in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        np.testing.assert_array_equal(ours, np.asarray(ours, "f2"))
        np.testing.assert_allclose(ours, theirs, atol=0.02 * np.abs(theirs).max() + 2e-3)


def test_a_method_sees_its_objects_present_attributes():
    class Layer:
        def __init__(self):
            self.weight, self.repeats, self.activation = X.T / 3, 1, jnp.tanh

        @fm.emulate(dtype="f16")
        def apply(self, x, transpose=False):
            """Its documentation stays."""
            y = jnp.tile(self.activation(x @ self.weight), self.repeats)
            return y.T if transpose else y

        stored = fm.emulate(lambda x: x * 3, format="f16")

    layer = Layer()
    assert_is_f16_near(layer.apply(X), np.tanh(X @ X.T / 3))
    layer.weight, layer.repeats = X.T / 7, 2
    assert_is_f16_near(
        jax.jit(lambda x: layer.apply(x, True))(X), np.tile(np.tanh(X @ X.T / 7), 2).T
    )
    assert len(layer.apply.history) == 2
    assert "self.weight" in {site.name for site in layer.apply.report.sites}
    assert layer.apply.__doc__ == "Its documentation stays."
    assert_is_f16_near(layer.stored(X), X * 3)


def test_one_decorator_gives_each_function_its_own_history():
    half = fm.emulate(format="f16")
    first, second = half(jnp.sin), half(jnp.cos)
    first(X)
    assert (len(first.history), len(second.history)) == (1, 0)
    with pytest.raises(TypeError, match="unknown option 'dtpye'"):
        fm.emulate(dtpye="f16")


def test_an_equinox_module_is_still_a_pytree():
    layers = [eqx.nn.MLP(4, 3, 8, 1, key=KEY), eqx.nn.Dropout(0.5)]
    model = eqx.nn.inference_mode(eqx.nn.Sequential(layers))
    half = fm.emulate(model, dtype="f16")
    assert_is_f16_near(half(X[0]), model(X[0]))

    def loss(model, x):
        return jax.vmap(model)(x[:1]).sum()

    expected = eqx.filter_grad(loss)(model, X)
    gradients = eqx.filter_jit(eqx.filter_grad(loss))(half, X)
    assert_is_f16_near(gradients, expected)
    assert not np.array_equal(eqx.apply_updates(half, gradients)(X[0]), half(X[0]))
    assert len(half.history) == 4
    assert_is_f16_near(eqx.filter_grad(fm.emulate(loss, dtype="f16"))(model, X), expected)
    assert_is_f16_near(fm.emulate(eqx.filter_grad(loss), dtype="f16")(model, X), expected)


def test_a_method_of_an_equinox_module():
    class Scale(eqx.Module):
        factor: jax.Array

        @fm.emulate(dtype="f16")
        def __call__(self, x):
            return x * self.factor

    gradients = eqx.filter_grad(lambda model: model(X).sum())(Scale(jnp.float32(0.1)))
    assert_is_f16_near(gradients.factor, X.sum())
    assert len(Scale.__call__.history) == 1


@pytest.fixture
def nnx():
    """Flax 0.12 cannot import it beside JAX 0.12."""
    return pytest.importorskip("flax.nnx", exc_type=ImportError)


def make_network(nnx):
    class Network(nnx.Module):
        def __init__(self, rngs):
            self.linear, self.norm = nnx.Linear(4, 4, rngs=rngs), nnx.BatchNorm(4, rngs=rngs)
            self.dropout, self.tied = nnx.Dropout(0.5, rngs=rngs), self.linear

        def __call__(self, x):
            return self.tied(self.dropout(self.norm(self.linear(x))))

    return Network(nnx.Rngs(0))


def test_an_nnx_module_keeps_its_state(nnx):
    model, reference = make_network(nnx), make_network(nnx)
    half = fm.emulate(model, dtype="f16")
    for _ in range(2):
        assert_is_f16_near(half(X), reference(X))
    assert_is_f16_near(model.norm.mean[...], reference.norm.mean[...])
    np.testing.assert_array_equal(model.linear.kernel[...], reference.linear.kernel[...])
    half.eval(), reference.eval()
    assert_is_f16_near(half(X), reference(X))
    assert sum("kernel" in site.name for site in half.report.sites) == 1


def test_nnx_differentiates_an_emulated_loss(nnx):
    def loss(model, x):
        return (model(x) ** 2).mean()

    model, reference, emulated = make_network(nnx), make_network(nnx), fm.emulate(loss, dtype="f16")
    step = nnx.jit(nnx.grad(emulated))
    for _ in range(2):
        assert_is_f16_near(step(model, X), nnx.grad(loss)(reference, X))
    assert len(emulated.history) == 2


def make_linen(decorate):
    class Block(nn.Module):
        @decorate
        @nn.compact
        def __call__(self, x, train):
            return nn.relu(nn.BatchNorm(not train)(nn.Dense(5)(x)))

    return Block()


@pytest.mark.parametrize("is_decorated", [False, True])
def test_a_linen_module(is_decorated):
    model, half = make_linen(lambda f: f), make_linen(fm.emulate(dtype="f16"))
    half = half if is_decorated else fm.emulate(model, dtype="f16")
    variables = half.init(KEY, X, train=True)
    jax.tree.map(np.testing.assert_array_equal, variables, model.init(KEY, X, train=True))

    def differentiate(model):
        def loss(params):
            given = variables | {"params": params}
            y, state = model.apply(given, X, train=True, mutable=["batch_stats"])
            return y[0].sum(), state

        return jax.jit(jax.grad(loss, has_aux=True))(variables["params"])

    (gradients, state), (expected, expected_state) = differentiate(half), differentiate(model)
    assert_is_f16_near(gradients, expected)
    # Linen keeps these in f32.
    jax.tree.map(lambda *pair: np.testing.assert_allclose(*pair, atol=1e-3), state, expected_state)
    assert np.any(state["batch_stats"]["BatchNorm_0"]["mean"])
    assert_is_f16_near(half.apply(variables, X, False), model.apply(variables, X, False))


def test_an_embedding_that_promotes_the_model_is_not_silent(nnx):
    rngs = nnx.Rngs(0)
    model = nnx.Sequential(nnx.Embed(8, 4, rngs=rngs), nnx.Linear(4, 4, rngs=rngs))
    with pytest.warns(fm.EmulationWarning, match=r"\.py:\d+:\d+: warning: 1 of 1 matrix products"):
        fm.emulate(lambda model, ids: model(ids), dtype="f16")(model, np.arange(3))
    fm.emulate(lambda x: x.astype("f4") @ x.T.astype("f4"), dtype="f16")(X)


def test_modules_can_be_exported_and_swept(tmp_path):
    mlp, dense = eqx.nn.MLP(4, 3, 8, 1, key=KEY), nn.Dense(3)
    for model, args in (
        (mlp, (X[0],)),
        (lambda model, x: model(x), (mlp, X[0])),
        (dense, (dense.init(KEY, X), X)),
    ):
        half = fm.emulate(model, format="f16")
        half(*args)
        inputs = safetensors.numpy.load_file(fm.export(tmp_path / "model.mlir", model, *args))
        exported = fm.emulate(tmp_path / "model.mlir", format="f16")
        exported(**inputs)
        [point] = fm.sweep(model, args, format="f16", vary={"mantissa": [10]}).points
        assert exported.report.totals == point.report.totals == half.report.totals
