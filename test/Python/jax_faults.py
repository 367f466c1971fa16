# RUN: %pytest %s
"""What StableHLO's lowering or the import could get wrong unseen, by every route."""

import subprocess

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import safetensors.numpy
from jax import lax
from jax.interpreters import mlir
from jax_programs import PROGRAMS
from jaxlib.mlir import ir, passmanager

BYTES, ONES = np.uint8([200, 200]), np.ones(1024, jnp.bfloat16)


def multiply(x, y):
    return lax.dot(x, y, preferred_element_type="i4")


def convolve(x, y):
    return lax.conv(x[None, None], y[None, None], [1], "VALID", preferred_element_type="i4")


def pool(x):
    return lax.reduce_window(x, -jnp.inf, lax.max, (2,), (2,), "VALID").sum()


@pytest.mark.parametrize(
    ("function", "args", "expected"),
    [
        (multiply, [BYTES, BYTES], 80000),
        (convolve, [BYTES, BYTES], 80000),
        (multiply, [BYTES > 0, BYTES > 0], 2),
        (lambda x: multiply(x + x, x), [BYTES], 2 * 144 * 200),
        (lambda x: lax.top_k(x, 2)[1], [np.array([False, True, False, True])], [1, 3]),
        (lambda x: lax.top_k(x, 2)[1], [np.float32([1, -np.nan, 3, 2])], [2, 3]),
        (lambda x: lax.top_k(x, 2)[1], [np.float32([-0.0, 0.0])], [1, 0]),
        (lambda x: x.astype(jnp.float8_e8m0fnu).astype("f4"), [np.float32([0, 2])], [np.nan, 2]),
        (lambda x: (x @ x).astype("f4"), [ONES], 1024),
        (lambda x: jnp.cumsum(x)[-1].astype("f4"), [ONES], 1024),
        (lambda x: lax.reduce_sum(x[::-1][:300], [0]).astype("f4"), [ONES], 300),
        (jax.grad(pool), [np.float32([1, 1, 2, 2])], [1, 0, 1, 0]),
        (lambda x: jnp.signbit(x), [-np.float16([np.nan])], True),
    ],
)
@pytest.mark.parametrize("counters", [True, False])
def test_jaxs_values(function, args, expected, counters):
    np.testing.assert_array_equal(jax.jit(function)(*args), expected)
    np.testing.assert_array_equal(fm.emulate(function, counters=counters)(*args), expected)


@pytest.mark.parametrize("options", [{"format": "f16"}, {"dtype": "f16"}, {"dtype": "e6m9b31"}])
def test_top_k_under_emulation(options):
    x = np.float32([-0.0, 0.0, -np.inf, 3, np.nan])
    assert fm.emulate(lambda x: lax.top_k(x, 5)[1], **options)(x).tolist() == [4, 3, 1, 0, 2]


def export_by_hand(path, function, *args):
    with mlir.make_ir_context():
        module = ir.Module.parse(jax.jit(function).lower(*args).as_text(debug_info=True)).operation
        passmanager.PassManager.parse("builtin.module(stablehlo-legalize-to-linalg)").run(module)
        path.write_text(module.get_asm(enable_debug_info=True, print_generic_op_form=True))
    return path


def test_unsigned_products_in_a_file_exported_by_hand(tmp_path):
    fm.emulate(jnp.copy)(BYTES)  # This registers StableHLO's passes.
    for function in multiply, convolve:
        for x, expected in (BYTES, 80000), (BYTES.view("i1"), 6272):
            model = fm.emulate(export_by_hand(tmp_path / "m.mlir", function, x, x))
            assert [each.item() for each in model(x, x).values()] == [expected]
    with pytest.warns(fm.EmulationWarning, match=r"jax_faults.py:\d+.*lost whether the integers"):
        fm.emulate(export_by_hand(tmp_path / "m.mlir", lambda x: multiply(x + x, x), BYTES))


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: lax.rng_uniform(x[0], x[1], [4]), "jax.random"),
        (lambda x: lax.approx_max_k(x, 2), "lax.top_k"),
        (lambda x: jax.pure_callback(np.sin, x, x), "callback that returns values"),
        (lambda x: x.astype("int4") + 1, "integers of 1, 8"),
        (lambda x: lax.complex(x, x), "builtin floats"),
        (lambda x: (lax.complex(x, x) @ lax.complex(x, x)).real, "complex"),
    ],
)
def test_refusals(function, cause):
    with pytest.raises(fm.Error, match=rf"jax_faults.py:\d+.*{cause}"):
        fm.emulate(function)(np.arange(8, dtype="f4"))


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("options", [{"format": "f16"}, {"dtype": "f16"}])
def test_debug_print(ordered, options, tmp_path):
    def step(_, x):
        jax.debug.print("{}", x * x, ordered=ordered)
        return x + 1

    def function(x):
        return lax.fori_loop(0, 3, step, step(0, x))

    model, x = fm.emulate(function, **options), np.float32([1, 300])
    with pytest.warns(fm.EmulationWarning, match=r"jax_faults.py:\d+.*callback is skipped"):
        assert model(x).tolist() == [5, 304]
    assert model.report.totals["overflow"] == 0
    with pytest.warns(fm.EmulationWarning, match="callback is skipped"):
        fm.export(tmp_path / "m.mlir", function, x)
    assert [each.tolist() for each in fm.emulate(tmp_path / "m.mlir")(x).values()] == [[5, 304]]


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4"])
@pytest.mark.parametrize("options", [{}, {"format": "f16"}])
def test_a_file_keeps_its_unsigned_types(dtype, options, tmp_path):
    x = np.array([0, 1], dtype)
    fm.export(tmp_path / "m.mlir", lambda x: ~(x * 1.5).astype(x.dtype), x)
    [result] = fm.emulate(tmp_path / "m.mlir", **options)(x).values()
    np.testing.assert_array_equal(result, ~x, strict=True)


def make_cumsum(rng):
    return lambda x: jnp.cumsum(x), [rng.normal(size=1000).astype("f4")]


@pytest.mark.parametrize("name", ["cumsum", *PROGRAMS])
def test_a_function_and_its_file(name, tmp_path):
    function, args = PROGRAMS.get(name, make_cumsum)(np.random.default_rng(0))
    path = tmp_path / "m.mlir"
    inputs = fm.export(path, function, *args)
    once, twice = (subprocess.check_output(["fmt-opt", path, *f]) for f in ([], ["--fmt-import"]))
    assert once == twice

    direct, stored = (fm.emulate(m, format="f32", every_step=True) for m in (function, path))
    [result] = stored(**safetensors.numpy.load_file(inputs)).values()
    np.testing.assert_array_equal(result, direct(*args))
    assert [site.counts for site in stored.report.sites] == [
        site.counts for site in direct.report.sites
    ]
    assert name != "cumsum" or direct.report.totals["total"] == 2001
