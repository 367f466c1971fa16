# RUN: %pytest %s
"""`frozen=True` gives the bits and the counts that a run without it gives."""

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import pytest

RNG = np.random.default_rng(0)


def layer(weights, x):
    hidden = jnp.tanh(x @ (weights["first"] * 2).T + weights["bias"])
    return hidden @ weights["second"], weights["first"][(x[:, 0] > 0) * 7], weights["bias"]


def draw_weights():
    """Of all magnitudes that the formats have, in sizes that fill no panel."""
    first = RNG.normal(size=(203, 130)) * 2.0 ** RNG.integers(-45, 2, (203, 130))
    second = RNG.normal(size=(203, 101))
    second[0, :6] = np.inf, -np.inf, np.nan, -0.0, 1e30, -1e-40
    weights = {"first": first, "second": second, "bias": RNG.normal(size=203)}
    return {name: each.astype("f4") for name, each in weights.items()}


def assert_same(frozen, plain, *args):
    for ours, theirs in zip(frozen(*args), plain(*args), strict=True):
        assert np.asarray(ours).tobytes() == np.asarray(theirs).tobytes()
    for key in "sites", "origins":
        assert frozen.report.to_dict()[key] == plain.report.to_dict()[key]


@pytest.fixture
def preparations(monkeypatch):
    made, freeze = [], fm._program.Program.freeze
    monkeypatch.setattr(fm._program.Program, "freeze", lambda *x: made.append(x) or freeze(*x))
    return made


@pytest.mark.parametrize(
    ("format", "rows"),
    [
        *((format, 1) for format in ("f16", "bf16", "f8E4M3FN", "f8E4M3FNUZ", "f4E2M1FN")),
        ("e6m9b31", 3),
        ("e6m9b31", 40),
        ("e6m9b31:rounding=stochastic", 1),
        ("e6m9b31:subnormals=none", 1),
        ("mxfp8_e4m3", 2),
    ],
)
def test_bits_and_counts(format, rows, preparations):
    weights = jax.device_put(draw_weights())
    frozen, plain = (fm.emulate(layer, format=format, frozen=x, histogram=True) for x in (1, 0))
    for _ in range(2):
        assert_same(frozen, plain, weights, RNG.normal(size=(rows, 130)).astype("f4"))
    assert len(preparations) == 1


def test_other_weights_are_prepared_again(preparations):
    weights, x = draw_weights(), RNG.normal(size=(1, 130)).astype("f4")
    frozen, plain = (fm.emulate(layer, format="f16", frozen=x) for x in (True, False))
    assert_same(frozen, plain, weights, x)
    weights["first"] *= 3
    assert_same(frozen, plain, weights, x)
    assert_same(frozen, plain, draw_weights(), x)
    assert len(preparations) == 3


def test_a_stored_program_and_an_outer_jit(tmp_path, monkeypatch):
    monkeypatch.setenv("FMT_MLIR_CACHE", str(tmp_path))
    weights, x = draw_weights(), RNG.normal(size=(2, 130)).astype("f4")
    plain = fm.emulate(layer, format="e5m6b14")
    for _ in range(2):
        fm._program.compile.cache_clear()
        frozen = fm.emulate(layer, format="e5m6b14", frozen=True)
        assert_same(frozen, plain, weights, x)
    np.testing.assert_array_equal(jax.jit(frozen)(weights, x)[0], plain(weights, x)[0])


def test_an_only_argument_is_no_weight():
    total, x = fm.emulate(jnp.sum, format="f16", frozen=True), np.zeros(5000, "f4")
    assert total(x) == 0
    x[5] = 1
    assert total(x) == 1
