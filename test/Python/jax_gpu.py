# REQUIRES: stand-in
# RUN: %pytest %s
"""JAX's functions on a GPU: with arrays that are copied there, and with those that are there."""

import subprocess
import sys

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import resident

RNG = np.random.default_rng(0)
W, X = RNG.normal(size=(24, 10)).astype("f4"), RNG.normal(size=(37, 24)).astype("f4")


def loss(w, x):
    return jnp.mean(jnp.tanh(x @ w) ** 2) * 1e-3


def assert_same(actual, expected):
    for ours, theirs in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def compare_copied(function, *arguments, **options):
    """Gives the model that ran on the GPU."""
    on_cpu, on_gpu = (fm.emulate(function, device=each, **options) for each in ("cpu", "cuda"))
    assert_same(on_gpu(*arguments), on_cpu(*arguments))
    assert on_gpu.report.sites == on_cpu.report.sites
    assert on_gpu.report.to_dict()["timing"]["device"] == resident.get_name()
    assert on_gpu.report.origins == on_cpu.report.origins
    return on_gpu


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """Gives what the stand-in was asked, and has run, since the last time."""
    if not resident.is_stand_in():
        pytest.skip("only the stand-in tells")
    monkeypatch.setenv("FMT_STAND_IN_TRACE", str(trace := tmp_path / "trace"))

    def take():
        lines = trace.read_text().splitlines() if trace.exists() else []
        trace.write_text("")
        return lines

    return take


@pytest.fixture
def gpu(monkeypatch):
    resident.use_jax_gpu(monkeypatch)


ROWS, TERMS = RNG.integers(-3, 14, 300), RNG.normal(size=(300, 10)).astype("f4")
SCATTERS = {
    "rows": lambda table, rows, terms: table.at[rows].add(terms),
    "last wins": lambda table, rows, terms: table.at[rows].set(terms),
    "elements": lambda table, rows, terms: table.at[rows, rows % 7].mul(terms[:, 0]),
    "batches": lambda table, rows, terms: jax.vmap(lambda t, r, x: t.at[r].add(x))(
        table[:3], rows.reshape(3, -1), terms[:, 0].reshape(3, -1)
    ),
    "embedding": lambda table, rows, terms: jax.grad(lambda t: jnp.sum(t[rows] * terms))(table),
}


@pytest.mark.parametrize("name", SCATTERS)
@pytest.mark.parametrize("format", ["f16", "bf16:rounding=stochastic"])
def test_a_scatter_keeps_its_order(name, format):
    compare_copied(SCATTERS[name], W[:12], ROWS, TERMS, format=format, every_step=True)


def test_no_scatter_runs_on_one_thread(calls):
    for function in SCATTERS.values():
        fm.emulate(function, device="cuda")(W[:12], np.tile(ROWS, 10), np.tile(TERMS, (10, 1)))
        assert int([each for each in calls() if each.startswith("run ")][-1].split()[-1]) > 64


def test_loops_slices_and_sorts():
    def function(x, start):
        grown = jax.lax.while_loop(lambda y: y.max() < 50, lambda y: y * 1.7, x)
        _, rows = jax.lax.scan(lambda s, row: (s + row, s * row), x[0], x[:5])
        part = jax.lax.dynamic_slice(grown, (start, start), (8, 8))
        return (
            jnp.sort(part),
            rows,
            jnp.cumsum(x, 1),
            jax.lax.switch(start, [jnp.sin] * 4 + [jnp.abs] * 2, x),
        )

    compare_copied(function, X, 3, dtype="e6m9b31")


def test_origins_and_histograms():
    model = compare_copied(lambda x: jnp.log(x) + jnp.exp(8 * x), X, format="f16", histogram=True)
    assert {each.kind for each in model.report.origins} == {"nan", "overflow"}
    assert sum(bins[0] for bins in model.report.histogram.values()) == X.size


@pytest.mark.parametrize("format", ["e6m9b31:rounding=stochastic", "mxfp8_e4m3", "e11m30b1023"])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_round_takes_a_device(format, dtype):
    values = X.astype(dtype)
    assert_same(fm.round(values, format, seed=5, device="cuda"), fm.round(values, format, seed=5))


def test_a_sweep_takes_a_device():
    sweeps = [
        fm.sweep(jax.grad(loss), (W, X), format="e5m10b15", vary={"bias": [15, 20]}, device=each)
        for each in ("cuda", "cpu")
    ]
    ours, theirs = ([(x.error, x.report.totals) for x in each.points] for each in sweeps)
    assert ours == theirs and ours[0] != ours[1]


def test_an_unknown_device_is_refused():
    with pytest.raises(fm.Error, match="unknown device 'tpu'"):
        fm.emulate(loss, device="tpu")
    with pytest.raises(fm.Error, match="there is no device cuda:99"):
        fm.round(X, "f16", device=99)


def test_a_forked_worker_is_told_to_spawn():
    script = """if True:
        import os, fmt_mlir as fm
        fm.round([0.1], "f16", device="cuda")
        if not os.fork():
            fm.round([0.1], "f16", device="cuda")
        os.wait()"""
    assert (
        "spawn"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


@pytest.mark.parametrize("options", [{"format": "f16:rounding=stochastic"}, {"dtype": "e6m9b31"}])
def test_resident_arrays_under_each_transformation(gpu, options):
    batch = jnp.asarray(np.stack([X, -X, 2 * X])[:, :, :23])
    w = jnp.asarray(W[:23])
    outcomes = []
    for device in None, "cpu":
        model = fm.emulate(loss, device=device, **options)
        step = jax.jit(jax.value_and_grad(model))
        results = [
            model(w, batch[0]),
            *(step(w, x) for x in batch),
            jax.vmap(model, (None, 0))(w, batch),
        ]
        outcomes.append((results, [each.sites for each in model.history]))
    assert_same(outcomes[0][0], outcomes[1][0])
    assert outcomes[0][1] == outcomes[1][1] and len(outcomes[0][1]) == 7


def test_resident_arrays_are_not_copied_and_use_xlas_memory(gpu, calls):
    model, arguments = fm.emulate(jax.grad(loss), format="f16"), jax.device_put((W, X))
    for _ in range(3):
        calls()
        jax.block_until_ready(model(*arguments))
    asked = set(calls())
    assert "cuGraphLaunch" in asked
    assert not asked & {
        "cuMemAllocFromPoolAsync",
        "cuMemcpyHtoDAsync_v2",
        "cuStreamQuery",
        "cuLaunchKernel",
    }


@pytest.mark.parametrize("dtype", ["bfloat16", "int8", "int32", "float32"])
def test_round_follows_its_array(gpu, dtype):
    values, format = jnp.asarray(X * 40).astype(dtype), "e4m3b7:rounding=stochastic"
    rounded = jax.jit(lambda x, seed: fm.round(x, format, seed=seed))(values, 7)
    assert_same(rounded, fm.round(np.asarray(values), format, seed=7))
