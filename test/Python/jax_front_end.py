# RUN: %pytest %s
"""fm.emulate, fm.export and fm.sweep on JAX functions."""

import json
import subprocess
import sys

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax_programs import PROGRAMS

X = jnp.array([2.0**-13, 2.0**-20, 3, 1 + 2.0**-9])


def next_line():
    return f"jax_front_end.py:{sys._getframe(1).f_lineno + 1}:"


def test_each_op_is_rounded_like_numpys():
    def function(x, y):
        return (x * y + x) / y

    x, y = np.random.default_rng(0).standard_normal((2, 333), "f4")
    expected = function(x.astype(ml_dtypes.bfloat16), y.astype(ml_dtypes.bfloat16))
    for every_step in False, True:
        actual = fm.emulate(function, format="bf16", every_step=every_step)(x, y)
        assert isinstance(actual, jax.Array)
        np.testing.assert_array_equal(actual, expected.astype("f4"), strict=True)


def test_the_backward_pass_is_counted_at_its_line():
    def loss(weight, x):
        with jax.named_scope("layer"):
            loss.line = next_line()
            scaled = weight * x
        return (scaled * x).sum()

    step = fm.emulate(jax.grad(loss), format="f16")
    np.testing.assert_array_equal(step(jnp.ones(4), X), [0, 0, 9, 1 + 2.0**-8])
    [site] = step.report.worst()
    assert site.counts["underflow"] == 2 and "transpose(jvp(layer))" in site.name
    assert loss.line in site.location


def test_a_proxy_holds_what_f16_cannot():
    square = fm.emulate(lambda x: jnp.square(x.astype(jnp.float16)), proxy={"f16": "e6m9b42"})
    np.testing.assert_array_equal(
        square(X[:3]), np.array([2.0**-26, 2.0**-40, 9], "f4"), strict=True
    )


def test_trees_keywords_and_types():
    def function(tree, unused, *, key, flags):
        key, _ = jax.random.split(key)
        return {
            "key": key,
            "sum": (tree["b"][0] + tree["a"], None),
            "flags": ~flags,
            "bits": key.shape,
        }

    args = {"b": [jnp.ones(3, jnp.bfloat16)], "a": 2}, np.zeros(2)
    kwargs = {"key": jax.random.key(1), "flags": np.array([1, 200], np.uint8)}
    actual, expected = (run(function)(*args, **kwargs) for run in (fm.emulate, jax.jit))
    assert jax.tree.all(
        jax.tree.map(lambda a, b: a.dtype == b.dtype and (a == b).all(), actual, expected)
    )


def test_each_signature_is_traced_once():
    traced = []

    def power(x, exponent):
        traced.append((x.shape, exponent))
        return x**exponent

    function = fm.emulate(power, static_argnums=1)
    for size, exponent in (2, 2), (3, 2), (2, 2), (2, 3), (3, 2):
        assert function(jnp.full(size, 2.0), exponent).tolist() == [2**exponent] * size
    assert traced == [((2,), 2), ((3,), 2), ((2,), 3)] and len(function.history) == 5


def test_each_call_draws_new_random_bits():
    def draw(threads):
        function = fm.emulate(
            jnp.negative, format="bf16:rounding=stochastic", seed=5, threads=threads
        )
        return np.array([function(jnp.full(100_000, 1 + 2.0**-9)) for _ in range(2)])

    first, second = draw(1)
    assert (first != second).any() and (draw(2) == [first, second]).all()


def test_an_unsupported_op_is_named_at_its_line():
    def factor(x):
        factor.line = next_line()
        return jnp.linalg.cholesky(x)

    with pytest.raises(fm.Error, match="lapack_spotrf") as caught:
        fm.emulate(factor)(jnp.eye(3))
    assert factor.line in str(caught.value)


@pytest.mark.skipif(not hasattr(jnp, "float8_e5m3fnu"), reason="this JAX has no such type")
def test_a_type_that_mlir_lacks_is_named():
    with pytest.raises(fm.Error, match="the type f8E5M3FNU, which MLIR 22 lacks"):
        fm.emulate(lambda x: x.astype(jnp.float8_e5m3fnu))(X)


@pytest.mark.parametrize("name", ["bessel_i1e", "digamma", "erf_inv", "erfc", "lgamma"])
def test_a_special_function_is_one_op(name):
    emulated = fm.emulate(getattr(jax.lax, name), format="bf16")
    emulated(np.float32([0.3, 0.9]))
    assert len(emulated.report.sites) == 2


def test_arrays_stay_jaxs():
    codes = fm.encode(X, "f16")
    assert isinstance(codes, jax.Array) and codes.dtype == jnp.uint16
    assert (fm.decode(codes, "f16") == X).all() and fm.round(X, "bf16")[3] == 1
    with pytest.raises(fm.Error, match="jax_enable_x64"):
        fm.round(X, "f64")


def test_a_version_in_an_exports_name_is_kept(tmp_path):
    names = [fm.export(tmp_path / name, jnp.exp, 1.0).name for name in ("m v1.2", "m v1.3.mlir")]
    assert names == ["m v1.2.safetensors", "m v1.3.safetensors"]


def test_reports_with_accumulators_add_up():
    square = fm.emulate(lambda x: x @ x, format="bf16", every_step=True)
    square(np.ones((2, 2), "f4"))
    square(np.ones((3, 3), "f4"))
    assert any(site.accumulator for site in square.total.sites)
    assert len(square.total.sites) == len(square.report.sites)
    assert square.total.totals["total"] == sum(each.totals["total"] for each in square.history)


def test_an_export_runs_in_fmt_run(tmp_path):
    function, args = PROGRAMS["perceptron"](np.random.default_rng(0))
    step = jax.value_and_grad(function)
    inputs = fm.export(tmp_path / "step.mlir", step, *args)
    flags = ["--input", inputs, "--format", "f8E5M2", "--report", "r.json", "--output", "o.npz"]
    subprocess.run(["fmt-run", "step.mlir", *flags], cwd=tmp_path, check=True)

    emulated = fm.emulate(step, format="f8E5M2")
    _, gradients = emulated(*args)
    np.testing.assert_array_equal(
        np.load(tmp_path / "o.npz")["result[1][0]['w']"], gradients[0]["w"]
    )
    sites = json.loads((tmp_path / "r.json").read_text())["sites"]
    assert sites == emulated.report.to_dict()["sites"] and emulated.report.totals["underflow"]


def test_a_sweep():
    result = fm.sweep(jnp.square, [X], format="e6m9b31", vary={"bias": range(30, 34)})
    assert [point.losses for point in result.points] == [1, 1, 0, 0]


def test_a_static_argument_goes_by_position_or_by_name():
    def negate(x, really):
        return -x if really else x

    assert fm.emulate(negate, static_argnames="really")(1.0, True) == -1
    assert fm.emulate(negate, static_argnums=1)(1.0, really=True) == -1


def test_a_new_setting_is_traced_anew():
    def draw(key):
        return jax.random.bits(key, (2,))

    emulated, key = fm.emulate(draw), jax.random.key(0)
    for setting in True, False:
        with jax.threefry_partitionable(setting):
            assert (emulated(key) == draw(key)).all()


def test_a_weak_type_stays_weak():
    assert (X.astype("f2") * fm.emulate(lambda rate: rate * 2)(1.0)).dtype == "f2"


def test_a_loop_that_loses_its_proxy_is_not_silent():
    options, rate = {"proxy": {"f16": "e6m9b31"}}, np.float16(0.123)
    step = fm.emulate(lambda weight, rate: weight * rate, **options)
    weight = step(np.ones(1, "f2"), rate)
    with pytest.warns(fm.EmulationWarning, match=r"was float16 .* astype\('float16'\)"):
        step(weight, rate)

    step = fm.emulate(lambda weight, rate: weight.astype("f2") * rate, **options)
    assert step(weight, rate) == fm.round(weight * fm.round(rate, "e6m9b31"), "e6m9b31")


def test_a_slip_is_named():
    with pytest.raises(fm.Error, match="maps each type to a format"):
        fm.emulate(jnp.square, proxy="f16=bf16")
    for values in "odd", 31:
        with pytest.raises(fm.Error, match="a list of values"):
            fm.sweep(jnp.square, [X], format="f16", vary={"rounding": values})
    with pytest.raises(fm.Error, match="emulated already"):
        fm.sweep(fm.emulate(jnp.square), [X], format="f16", vary={"bias": [15]})
    with pytest.raises(fm.Error, match="leave out JAX's precision="):
        fm.emulate(lambda x: jnp.dot(x, x, precision="BF16_BF16_F32"))(X)
