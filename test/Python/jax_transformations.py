# RUN: %pytest %s
"""Under jit, grad, vmap and scan, an emulated function gives the bits and counts of direct calls."""

import contextlib

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

RNG = np.random.default_rng(0)
W = {"first": RNG.normal(size=(8, 32)).astype("f4"), "last": RNG.normal(size=(32, 3)).astype("f4")}
X = (RNG.normal(size=(5, 4, 8)) * np.logspace(-7, 0, 5)[:, None, None]).astype("f4")
ROLES = {"weight": "f8E4M3FN", "activation": "bf16", "gradient": "f8E5M2"}
STOCHASTIC = "e5m4b15:rounding=stochastic"


def predict(w, x):
    with jax.named_scope("hidden"):
        hidden = jnp.tanh(x @ w["first"])
        hidden, _ = jax.lax.scan(lambda h, _: (jax.nn.gelu(h), None), hidden, length=2)
    return jax.nn.log_softmax(hidden @ w["last"])


def loss(w, x):
    return -predict(w, x)[:, 0].mean() * 1e-3


def assert_same(actual, expected):
    jax.tree.map(lambda a, b: np.testing.assert_array_equal(a, b, strict=True), actual, expected)


def list_counts(emulated):
    return [report.totals for report in emulated.history]


def test_jit_gives_the_sequence_of_direct_calls():
    direct, staged = (fm.emulate(predict, format=STOCHASTIC, seed=3) for _ in range(2))

    def call_thrice(f, x):
        # XLA would remove the first, and merge the others.
        f(W, x * 2)
        return f(W, x), f(W, x)

    jitted = jax.jit(lambda x: call_thrice(staged, x))
    for x in X:
        assert_same(jitted(x), expected := call_thrice(direct, x))
        assert_same(staged(W, x), direct(W, x))
    assert not np.array_equal(*expected)
    assert list_counts(staged) == list_counts(direct)
    assert len(staged.history) == 4 * len(X)


def test_a_call_of_constants_counts_each_time_it_runs():
    emulated = fm.emulate(loss, format="f16")
    jitted = jax.jit(lambda: emulated(W, X[0]))
    jax.eval_shape(jitted)
    assert not emulated.history
    jitted(), jitted()
    assert len(emulated.history) == 2


@pytest.mark.parametrize(
    "options",
    [
        {"format": "f16"},
        {"format": "bf16", "every_step": True},
        {"dtype": "e6m9b31"},
        {"dtype": "f16", "policy": {"rules": [{"match": {"module": "hidden"}, "keep": True}]}},
        {"format": "mxfp8_e4m3"},
        {"policy": {"rules": [{"match": {"op": "contraction"}, "inputs": ROLES}]}},
        {"policy": {"rules": [{"match": {"pass": "backward"}, "result": "e5m5b15"}]}},
    ],
    ids=str,
)
def test_grad_outside_equals_grad_inside(options):
    inside, outside = (fm.emulate(f, **options) for f in (jax.value_and_grad(loss), loss))
    expected = inside(W, X[2])
    step = jax.value_and_grad(outside)
    assert_same(step(W, X[2]), expected)
    assert_same(jax.jit(step)(W, X[2]), expected)
    first, second = list_counts(outside)
    assert first == second
    # The gradient of the loss is an argument here, and a constant there.
    assert first == pytest.approx(inside.report.totals, abs=1)
    assert first["inexact"] > 50


def test_other_orders_of_transformations_count_once():
    emulated = fm.emulate(loss, format="f16")
    expected = jax.grad(emulated)(W, X[2])
    for f in jax.jit(emulated), jax.checkpoint(emulated), jax.jit(jax.checkpoint(emulated)):
        assert_same(jax.grad(f)(W, X[2]), expected)
    assert list_counts(emulated) == [emulated.report.totals] * 4
    assert any("transpose(jvp(hidden))" in site.name for site in emulated.report.sites)
    assert {"w['first']", "w['first'].grad"} <= {site.tensor for site in emulated.report.sites}


@pytest.mark.parametrize("order", [1, -1])
def test_a_result_without_a_gradient_takes_no_part(order):
    def both(w, x):
        # The slope of this is infinite, so even a gradient of zeros would make NaNs.
        return (loss(w, x), jnp.sqrt(w["first"] * 0), jnp.argmax(x))[::order]

    def choose(f):
        return jax.value_and_grad(lambda *args: f(*args)[::order][0])

    inside = fm.emulate(
        jax.value_and_grad(lambda *a: ((y := both(*a))[::order][0], y), has_aux=True), format="f16"
    )
    outside = fm.emulate(both, format="f16")
    (value, _), gradients = inside(W, X[3])
    assert_same(jax.jit(choose(outside))(W, X[3]), (value, gradients))
    assert outside.total.totals == pytest.approx(inside.report.totals, abs=1)


@pytest.mark.parametrize("format", ["f16", "nvfp4"])
def test_vmap_makes_separate_calls(format):
    batched, separate = (fm.emulate(loss, format=format) for _ in range(2))
    for transform in lambda f: f, jax.grad:
        expected = jax.tree.map(lambda *x: np.stack(x), *(transform(separate)(W, x) for x in X))
        mapped = jax.vmap(transform(batched), in_axes=(None, 1))
        assert_same(jax.jit(mapped)(W, X.swapaxes(0, 1)), expected)
    assert list_counts(batched) == list_counts(separate)
    twice = jax.vmap(jax.vmap(batched, (None, 0)), (None, 0))(W, np.stack([X, X[::-1]]))
    assert_same(twice[0], twice[1, ::-1])
    assert list_counts(batched)[-10:-5] == list_counts(separate)[:5]


@pytest.mark.parametrize("history", [None, 2])
def test_scan_counts_each_step_with_its_backward_pass(history):
    scanned, looped = (fm.emulate(loss, format="f16", history=history) for _ in range(2))

    def add_up(w):
        # No step changes the second call, so JAX may want to take it out of the loop.
        step = lambda total, x: (total + scanned(w, x) + scanned(w, X[0]), None)  # noqa: E731
        return jax.lax.scan(step, 0.0, X)[0]

    gradients = jax.jit(jax.grad(add_up))(W)
    expected = [jax.grad(looped)(W, each)["last"] for x in X for each in (x, X[0])]
    np.testing.assert_allclose(gradients["last"], sum(expected), rtol=1e-5, atol=1e-9)
    assert list_counts(scanned) == list_counts(looped)
    assert scanned.total.totals == looped.total.totals


def test_a_closure_may_hold_tracers():
    def closed(w):
        return fm.emulate(lambda x: loss(w, x), format="f16")(X[2])

    assert_same(jax.jit(jax.grad(closed))(W), jax.grad(fm.emulate(loss, format="f16"))(W, X[2]))


def test_keys_integers_and_python_numbers_pass():
    def f(key, count, scale, x):
        key, other = jax.random.split(key)
        return (x * scale * jax.random.bernoulli(other, shape=x.shape)).sum(), (key, count + 1)

    emulated, args = fm.emulate(f, dtype="f16"), (jax.random.key(1), 2, 0.1, X[4])
    value, (key, count) = emulated(*args)
    step = jax.jit(jax.value_and_grad(emulated, 3, has_aux=True))
    (other, (other_key, other_count)), gradient = step(*args)
    assert (other, other_key, other_count) == (value, key, count)
    assert set(np.unique(gradient)) == {0, np.float16(0.1)}


def test_compare_and_origins_work_inside():
    direct, staged = (fm.emulate(loss, dtype="f16", compare=True) for _ in range(2))
    for x in X[3], X[4] * 1e5:
        direct(W, x), jax.jit(jax.grad(staged))(W, x)
        assert staged.report.error == pytest.approx(direct.report.error, rel=0.1)
    assert staged.report.origins[0].kind == "overflow"
    assert staged.report.origins[0].name == "x"


def test_an_optax_loop_learns():
    targets = np.tanh(X[4] @ RNG.normal(size=(8, 3))).astype("f4")

    @fm.emulate(dtype="e6m9b31")
    def error(w, x, y):
        return jnp.mean((jnp.tanh(x @ w["first"]) @ w["last"] - y) ** 2)

    optimizer = optax.adam(0.05)

    @jax.jit
    def step(w, state):
        value, gradients = jax.value_and_grad(error)(w, X[4], targets)
        updates, state = optimizer.update(gradients, state)
        return optax.apply_updates(w, updates), state, value

    w, state, values = W, optimizer.init(W), []
    for _ in range(100):
        w, state, value = step(w, state)
        values.append(value)
    assert len(error.history) == 100
    assert error.total.totals["total"] == 100 * error.report.totals["total"]
    assert values[-1] < values[0] / 1000


def test_what_cannot_work_is_named():
    emulated = fm.emulate(lambda x: jnp.sin(x).sum(), format="f16")
    with pytest.raises(fm.Error, match="only a first derivative in reverse mode"):
        jax.hessian(emulated)(X[4, 0])
    with pytest.raises(fm.Error, match="emulate only one of the two"):
        fm.emulate(lambda x: emulated(x) + 1)(X[0])
    with pytest.raises(fm.Error, match="round cannot be a part"):
        fm.emulate(lambda x: fm.round(x, "f16"))(X[0])
    with pytest.raises(fm.Error, match="needs float64; set jax_enable_x64"):
        jax.jit(fm.emulate(jnp.sum, dtype="e10m5b511"))(X)
    with pytest.warns(fm.EmulationWarning, match="gradient of a float16 argument"):
        jax.grad(fm.emulate(jnp.sum, dtype="e6m9b31"))(X[4].astype("f2"))


def test_a_failed_call_does_not_fail_later_ones(monkeypatch):
    emulated = fm.emulate(lambda x: x @ x, format="f16")
    jitted, x = jax.jit(lambda x: emulated(jnp.sin(x) @ x)), np.ones((256, 256), "f4")
    expected = jitted(x).block_until_ready()
    with monkeypatch.context() as patch:
        patch.setattr(type(emulated.report), "_judge", lambda *_: 1 / 0)
        with pytest.raises(Exception, match="ZeroDivisionError"):
            jitted(x).block_until_ready()
    # Where JAX ran the call on another thread, waiting for reports tells of the failure once more.
    with contextlib.suppress(jax.errors.JaxRuntimeError):
        assert len(emulated.history) == 1
    assert_same(jitted(x), expected)
    assert len(emulated.history) == 2


@pytest.mark.parametrize("format", ["f8E4M3FN", STOCHASTIC, "mxfp8_e4m3"])
@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_round_can_be_traced(format, dtype):
    x = X.astype(dtype)
    assert_same(
        jax.jit(lambda x: fm.round(x, format, seed=2**63))(x), fm.round(x, format, seed=2**63)
    )
    assert_same(jax.jit(lambda n: fm.round(x, format, seed=n))(7), fm.round(x, format, seed=7))
    mapped = jax.vmap(lambda x: fm.round(x, format))(x)
    assert_same(mapped, np.stack([fm.round(each, format) for each in x]))


def test_round_passes_the_gradient_that_was_asked_for():
    def differentiate(**options):
        return jax.jit(jax.grad(lambda x: (fm.round(x, "f4E2M1FN", **options) * X).sum()))(X)

    assert_same(differentiate(), np.zeros_like(X))
    assert_same(differentiate(gradient="identity"), X)
    assert_same(differentiate(gradient="f16"), X.astype("f2").astype("f4"))
