# REQUIRES: x86
# RUN: %python %s %t %root %runtime %link
"""Flush-to-zero or a rounding mode in the caller changes nothing, and is restored."""

import sys
from pathlib import Path

import ml_dtypes
import numpy as np
from compiled import COUNTS
from fmt_run import assert_same_bytes, enter_scratch, report, run

enter_scratch()
root, runtime, linker, *link_flags = sys.argv[2:]

# The square is left in f32, where both the mode and the flushing would show.
Path("model.mlir").write_text("""
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %square = arith.mulf %x, %x : tensor<?xf32>
  %twice = arith.addf %x, %x : tensor<?xf32> loc("rounded")
  %y = arith.subf %square, %twice : tensor<?xf32>
  return %y : tensor<?xf32>
}""")
Path("policy.yaml").write_text("rules: [{match: {name: rounded}, result: bf16}]")

random = np.random.default_rng(0)
x = np.ldexp(random.uniform(1, 2, 1 << 18), random.integers(-149, 10, 1 << 18)).astype("f4")
x.tofile("x.bin")
np.save("x.npy", x)
expected = x * x - (x + x).astype(ml_dtypes.bfloat16).astype("f4")
sites = report("model.mlir", "--policy", "policy.yaml", "--input", "x.npy")["sites"]
assert sites[0]["counts"]["underflow"] and sites[0]["counts"]["subnormal"]
counts = [[*(site["counts"][column] for column in COUNTS), 0] for site in sites]

run("model.mlir", "--policy", "policy.yaml", "--emit-object", "model.o")
source = Path(__file__).parent / "Inputs/environment.c"
run("-c", source, "-I.", f"-I{root}/include", tool="clang")
run(*link_flags, "environment.o", "model.o", runtime, "-pthread", tool=linker)
run(tool="./a.out")
for setting in range(6):
    data = Path(f"{setting}.bin").read_bytes()
    assert_same_bytes(np.frombuffer(data[: x.nbytes], "f4"), expected)
    assert np.frombuffer(data[x.nbytes :], "u8").reshape(-1, 7).tolist() == counts
