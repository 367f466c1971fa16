# RUN: %python %s %t %root/examples/numerics/softmax.mlir
"""A model that fmt-opt emulated gives fmt-run the original's results and counts."""

import sys

import numpy as np
from fmt_run import assert_same_bytes, enter_scratch, fails, report, run

enter_scratch()
model = sys.argv[2]
np.save("x.npy", np.random.default_rng(0).normal(0, 5, 4096).astype(np.float32))


def outcome(path, *flags):
    sites = report(path, "--input", "x.npy", "--output", "y.npy", *flags)["sites"]
    return np.load("y.npy"), sites


def write(*passes):
    run(model, "--fmt-import", *passes, "--mlir-print-debuginfo", "-o", "once.mlir", tool="fmt-opt")
    return "once.mlir"


for options, flags in [
    ("format=f16", ["--format=f16"]),
    ("format=f16 every-step", ["--format=f16", "--every-step"]),
]:
    values, sites = outcome(model, *flags)
    assert sum(site["counts"]["underflow"] for site in sites) > 0
    for more, again in [([], flags), (["--fmt-instrument"], flags), (["--fmt-instrument"], [])]:
        other_values, other_sites = outcome(write(f"--fmt-emulate={options}", *more), *again)
        assert_same_bytes(other_values, values)
        assert other_sites == sites, (options, more, again)

# After lowering, the roundings are ordinary arithmetic.
lowered = write("--fmt-emulate=format=f16", "--fmt-instrument", "--fmt-lower")
fails(lowered, "--format=f16", saying=["emulated and lowered already"])
assert "its counts are among its results" in run(lowered, "--input", "x.npy").stderr

once = [write("--fmt-emulate=format=f16"), "--input", "x.npy"]
assert "emulated already" not in run(*once, "--format=f16").stderr
assert "emulated already in another way" in run(*once, "--format=bf16").stderr
