# REQUIRES: x86
# RUN: %pytest %s
"""The caller's FPU settings change no result, and a failed write loses no file."""

import contextlib
import ctypes
import ctypes.util
import resource

import fmt_mlir as fm
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
# Bits of the MXCSR register, which is the last field of x86-64's fenv_t.
FLUSH, DOWN, UP, STATUS = 0x8040, 0x2000, 0x4000, 0x3F

X = np.ldexp(np.random.default_rng(0).uniform(1, 2, 990), np.arange(990) % 33 - 149).astype("f4")
BF16 = X.astype(ml_dtypes.bfloat16)


def get_environment():
    environment = (ctypes.c_uint32 * 8)()
    LIBM.fegetenv(environment)
    return environment


@contextlib.contextmanager
def setting(bits):
    before, changed = get_environment(), get_environment()
    changed[7] |= bits
    LIBM.fesetenv(changed)
    try:
        yield
        assert get_environment()[7] | STATUS == changed[7] | STATUS
    finally:
        LIBM.fesetenv(before)


def write_identity(folder, type):
    path, tensor = folder / "identity.mlir", f"tensor<?x{type}>"
    path.write_text(f"func.func @main(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}")
    return path


@pytest.mark.parametrize("bits", [FLUSH, FLUSH | UP, DOWN])
@pytest.mark.parametrize("type", ["f32", "f64"])
def test_the_callers_settings_change_nothing(bits, type, tmp_path):
    # A name of its own keeps the format out of every cache.
    format = fm.Format("bf16", name=f"{type} under {bits}")
    other = X.astype("f8" if type == "f32" else "f4")
    with setting(bits):
        model = fm.emulate(write_identity(tmp_path, type), format=format)
        results = [*model(other).values(), fm.round(X, format), fm.decode(BF16.view("u2"), format)]
        codes = fm.encode(X, format)
    for result in results:
        np.testing.assert_array_equal(result, BF16.astype("f4"))
    np.testing.assert_array_equal(codes, BF16.view("u2"))
    assert model.report.grade == "A"
    assert model.report.totals["underflow"] == np.count_nonzero(BF16 == 0) > 0


def test_a_full_disk_leaves_the_old_report(tmp_path):
    model = fm.emulate(write_identity(tmp_path, "f32"), format="f16")
    model(X)
    path = tmp_path / "report.json"
    path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(fm.Error, match=r"cannot write .*report\.json"):
            model.report.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_text() == "old"
    assert {each.name for each in tmp_path.iterdir()} == {"identity.mlir", "report.json"}


@pytest.mark.parametrize("bits", [FLUSH, UP])
def test_the_callers_settings_change_no_argument_or_constant_of_jax(bits):
    x, expected = np.array([2.0**-130, 0.7]), np.float32([2.0**-130, 0.7, 0.7])
    with setting(bits):
        actual = fm.emulate(lambda x: jnp.append(x, 0.7))(x)
    np.testing.assert_array_equal(np.asarray(actual).view("u4"), expected.view("u4"))
