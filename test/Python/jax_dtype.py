# RUN: %pytest %s
"""`dtype=`, rules and origins for JAX functions."""

import math
import pickle
import sys
from pathlib import Path

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import pytest

POLICIES = Path(__file__).parents[2] / "examples/policies"
WIDE = "e6m9b31"  # It holds 1e6 and 1e-9, which its proxy f16 does not.


def normal(seed, *shape):
    return jax.random.normal(jax.random.key(seed), shape)


@pytest.mark.parametrize("dtype", [jnp.float16, jnp.bfloat16])
def test_steps_give_the_real_dtypes_bits(dtype):
    def function(x):
        wide = x.astype(jnp.float32) * 300
        return x * 0.1 + 0.3, jnp.sqrt(wide * wide).astype(x.dtype), x + jnp.finfo(x.dtype).eps

    x = normal(0, 500)
    for ours, real in zip(
        fm.emulate(function, dtype=dtype)(x), function(x.astype(dtype)), strict=True
    ):
        assert ours.dtype == jnp.float32 and ours.tolist() == real.tolist()


def test_literals_do_not_pass_through_the_proxy():
    def function(x, number):
        return [
            *(x * 1e-9, x * number, jnp.where(x < 0, x, 1e-9), x.at[:].set(1e-9)),
            *(x * jnp.asarray(1e-9, x.dtype), jnp.array([1e-9], dtype=x.dtype)),
            *(jnp.full_like(x, 1e-9), jax.grad(lambda x: (x * 1e-9).sum())(x), x * 1_000_000),
        ]

    small, large = fm.round(np.array([1e-9, 1e6]), WIDE).tolist()
    results = fm.emulate(function, dtype=WIDE)(jnp.ones(1), 1e-9)
    assert [x.item() for x in results] == [small] * 8 + [large]
    # JAX itself is left as it was.
    assert jax.jit(lambda x: x * 1e-9)(jnp.ones(1, jnp.float16)).item() == 0


def test_an_argument_is_rounded_once_from_its_own_type():
    with jax.enable_x64():
        x = np.array([1 + 2.0**-11 + 2.0**-40])
        assert fm.emulate(lambda x: x, dtype="f16")(x).tolist() == [1 + 2.0**-10]


def test_weights_that_are_not_cast_are_not_silent():
    weights = normal(0, 2, 2)
    half = fm.emulate(lambda x: x @ weights, dtype="f16")
    with pytest.warns(fm.EmulationWarning, match="casts only the arguments"):
        half(jnp.ones(2))
    assert "casts only the arguments" in half.report.warnings[0]
    # A weak type gives way to the proxy.
    weak = jnp.full((2, 2), 4e4)
    assert jnp.isinf(fm.emulate(lambda x: x @ weak, dtype="f16")(jnp.ones(2))).all()


@pytest.mark.parametrize("options", [{"format": "bf16"}, {"dtype": "f8E4M3"}, {"dtype": WIDE}])
def test_a_mask_stays_a_mask(options):
    def function(keep):
        lowest = jnp.finfo(keep.dtype).min
        table = np.array([lowest, 0.5, lowest], keep.dtype)
        return jnp.stack([jax.nn.softmax(each) for each in ((1 - keep) * lowest, keep * 0 + table)])

    emulated = fm.emulate(function, **options)
    assert emulated(jnp.array([0.0, 1, 0])).tolist() == [[0, 1, 0]] * 2
    assert emulated.report.origins == [] and emulated.report.totals["overflow"] == 0


def test_a_constant_that_becomes_1_is_warned_of():
    line = sys._getframe().f_lineno + 2
    with pytest.warns(fm.EmulationWarning, match=rf"jax_dtype.py:{line}:.* 0.999 .* becomes 1"):
        fm.emulate(lambda step: 1 - 0.999**step, format="bf16")(jnp.float32(1))


def test_a_half_model_counts_its_own_losses():
    emulated = fm.emulate(lambda x: (x * x, x @ x), format="f16")
    emulated(jnp.array([300, 1e-4], jnp.float16))
    assert (emulated.report.totals["overflow"], emulated.report.totals["underflow"]) == (2, 1)


def network(weights, x, wrap=lambda block: block):
    def block(weight, x):
        with jax.named_scope("dense"):
            return jnp.tanh(x @ weight)

    for index, weight in enumerate(weights):
        with jax.named_scope(f"block{index}"):
            x = wrap(block)(weight, x)
    return x.sum()


def test_a_kept_layer_gives_f32():
    def function(weight, x):
        with jax.named_scope("layer"):
            y = x @ weight
        return jax.lax.map(lambda row: row / 1000, y.reshape(2, 2))

    policy = {"rules": [{"match": {"module": "layer"}, "keep": True}]}
    arguments = jnp.full((4, 4), 300.0), jnp.full(4, 300.0)
    assert fm.emulate(function, dtype="f16", policy=policy)(*arguments).tolist() == [[360] * 2] * 2
    assert jnp.isinf(fm.emulate(function, dtype="f16")(*arguments)).all()


def test_a_module_covers_both_passes_and_its_weights():
    policy = {"rules": [{"match": {"module": "block1"}, "keep": True}]}
    emulated = fm.emulate(jax.grad(network), format="bf16", policy=policy)
    first, second = emulated([normal(0, 4, 4), normal(1, 4, 4)], normal(2, 3, 4))
    names = {site.name for site in emulated.report.sites}
    assert "weights[0]" in names and not any("block1" in x or "[1]" in x for x in names)
    assert (first == fm.round(first, "bf16")).all() and (second != fm.round(second, "bf16")).any()


def test_operands_are_chosen_by_role():
    def function(x, weight, slope):
        y, pull_back = jax.vjp(lambda x, weight: x @ weight.T, x, weight)
        return y, *pull_back(slope)

    formats = {"weight": "e5m1b15", "activation": "e5m2b15", "gradient": "e5m3b15"}
    policy = {"rules": [{"match": {"op": "contraction"}, "inputs": formats}]}
    weight, x, slope = (normal(seed, 4, 4) for seed in range(3))
    results = fm.emulate(function, policy=policy, weight_argnums=1)(x, weight, slope)
    w, x, g = map(fm.round, (weight, x, slope), formats.values())
    np.testing.assert_allclose(results, [x @ w.T, g @ w, g.T @ x], rtol=1e-6)


def test_a_checkpoint_changes_no_gradient():
    weights, x = [normal(0, 8, 8), normal(1, 8, 8)], normal(2, 4, 8)
    plain, recomputed = (
        fm.emulate(
            jax.grad(lambda w, x, wrap=wrap: network(w, x, wrap)),
            policy=POLICIES / "fp8-training.yaml",
        )(weights, x)
        for wrap in (lambda block: block, jax.checkpoint)
    )
    np.testing.assert_array_equal(plain, recomputed)


def list_origins(report):
    return [(each.kind, each.name.rpartition("/")[2], each.count) for each in report.origins]


def test_an_op_that_makes_an_infinity_is_an_origin():
    emulated = fm.emulate(lambda x: jnp.log(jax.nn.softmax(x)), format="f16")
    emulated(jnp.array([0.0, -20]))
    assert list_origins(emulated.report) == [("infinity", "log", 1)]
    assert emulated.report.to_dict()["origins"] == list(map(vars, emulated.report.origins))


def test_what_is_passed_on_is_no_origin():
    emulated = fm.emulate(lambda x, rows: (jnp.log(x), rows @ jnp.ones(2)), format="bf16")
    inf, nan = math.inf, math.nan
    rows = jnp.array([[inf, -inf], [nan, 1], [inf, 1], [3e38, 3e38], [1, 1]])
    emulated(jnp.array([0, 0, 1, -1, inf, nan]), rows)
    assert list_origins(emulated.report) == [
        *[("infinity", "log", 2), ("nan", "log", 1)],
        *[("infinity", "dot_general", 1), ("nan", "dot_general", 1)],
    ]
    twice = pickle.loads(pickle.dumps(emulated.report + emulated.report))
    assert [each.count for each in twice.origins] == [4, 2, 2, 2]


@pytest.mark.parametrize(
    "options", [{"dtype": "f16"}, {"format": "f16"}, {"format": "f16", "every_step": True}]
)
def test_the_cause_comes_before_its_symptoms(options):
    def function(x, ones):
        product = x * x
        lost = product - product
        spread = lost[:1] * ones
        return jnp.tanh(spread + 1)

    emulated = fm.emulate(function, compare=True, **options)
    emulated(jnp.array([300.0, 1]), jnp.ones(50))
    report, line = emulated.report, function.__code__.co_firstlineno + 1
    assert list_origins(report) == [("overflow", "mul", 1), ("nan", "sub", 1)]
    assert f"jax_dtype.py:{line}:" in report.worst()[0].location and report.error == math.inf
    for text in str(report), report.details:
        assert text.split("jax_dtype.py:")[1].startswith(str(line))


def test_compare_measures_against_the_function_as_written():
    emulated, x = (
        fm.emulate(lambda x: (jnp.exp(x), x.argmax()), dtype="bf16", compare=True),
        normal(0, 9),
    )
    y, _ = emulated(x)
    expected = np.linalg.norm(y - jnp.exp(x)) / np.linalg.norm(jnp.exp(x))
    assert emulated.report.error == pytest.approx(expected, rel=1e-4)
    assert str(emulated.report).startswith("Usable")
