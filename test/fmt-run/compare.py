# RUN: %python %s %t %root/examples/numerics %root/test/Inputs/product.mlir
"""--compare, against the same statistics from NumPy."""

import runpy
import sys
from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, fails, report, run

examples = Path(sys.argv[2])
enter_scratch()
runpy.run_path(str(examples / "inputs.py"))
x, y = (np.float64(np.load("inputs.npz")[name]) for name in "xy")
exact = {
    "sum": x.sum(),
    "dot": x @ y,
    "softmax": np.exp(x) / np.exp(x).sum(),
    "layer-norm": (x - x.mean()) / np.sqrt(x.var() + np.float32(1e-5)),
}


def compare(*args):
    [result] = report(*args, "--compare", "--output", "out.npy")["compare"]["results"]
    return result


for name, want in exact.items():
    norms = []
    for flags in [[], ["--every-step"]]:
        model = [examples / f"{name}.mlir", "--input", "inputs.npz", "--format", "bf16"]
        found = compare(*model, *flags)
        got = np.load("out.npy")
        errors = np.abs((got - want) / want).ravel()
        for key, percent in [("p50", 50), ("p90", 90), ("p99", 99), ("max", 100)]:
            expected = np.percentile(errors, percent, method="inverted_cdf")
            np.testing.assert_allclose(found[key], expected, 1e-6, err_msg=name)
        norms.append(np.linalg.norm(got - want) / np.linalg.norm(want))
        np.testing.assert_allclose(found["relative_norm"], norms[-1], 1e-6)
    assert norms[0] < 0.01 and norms[1] > 0.5, "the sum should stagnate at every step"

# The interval is what resampling gives, and follows the seed.
medians = np.median(np.random.default_rng(0).choice(errors, (2000, errors.size)), 1)
interval = np.percentile(medians, [2.5, 97.5])
np.testing.assert_allclose(found["median_interval"], interval, atol=np.ptp(interval) / 5)
assert compare(*model, *flags) == found != compare(*model, *flags, "--seed", 1)

np.savez("in.npz", x=np.float32([1, 2, 300, np.nan]), y=np.float32([1, 2, 300, 1]))
product = [sys.argv[3], "--input", "in.npz"]
found = compare(*product, "--format", "f16")
assert (found["non_finite"], found["reference_non_finite"]) == (2, 1)
assert (found["p50"], found["max"], found["relative_norm"]) == (0, "inf", "inf")
assert "2 (1 in f64)" in run(*product, "--format", "f16", "--compare").stdout
fails(*product, "--proxy", "f32=f16:boundary=bits", "--compare", saying=["passes codes"])

# In f64 a conversion loses nothing, but a bitcast still sees its own type.
Path("casts.mlir").write_text(
    """func.func @main(%x: f32) -> (f32, i32) {
      %half = arith.truncf %x : f32 to f16
      %back = arith.extf %half : f16 to f32
      %bits = arith.bitcast %x : f32 to i32
      return %back, %bits : f32, i32
    }"""
)
np.save("x.npy", np.float32(1 + 2**-12))
back, bits = report("casts.mlir", "--input", "x.npy", "--compare")["compare"]["results"]
assert (back["max"], bits["max"]) == (2**-12 / (1 + 2**-12), 0)

# An integer result does not dilute the error of the floats.
overall = report("casts.mlir", "--input", "x.npy", "--compare")["compare"]["overall"]
assert (overall["elements"], overall["relative_norm"]) == (1, back["relative_norm"])
