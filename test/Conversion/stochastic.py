# RUN: %python %s %t
"""Stochastic sums depend on the seed, and on nothing about the machine."""

from pathlib import Path

import fmt_run
import numpy as np
from lowered import pipe, run

fmt_run.enter_scratch()
MODEL = """
func.func @main(%a: tensor<37x1000xf32>, %b: tensor<1000x21xf32>)
    -> tensor<37x21xf32> {
  %zero = arith.constant dense<0.0> : tensor<37x21xf32>
  %c = linalg.matmul ins(%a, %b : tensor<37x1000xf32>, tensor<1000x21xf32>)
      outs(%zero : tensor<37x21xf32>) -> tensor<37x21xf32>
  return %c : tensor<37x21xf32>
}"""
FORMAT = "bf16:rounding=stochastic"
Path("model.mlir").write_text(MODEL)
a, b = np.full((37, 1000), 0.1, np.float32), np.ones((1000, 21), np.float32)
np.savez("inputs.npz", arg0=a, arg1=b)


def sums(*flags):
    return fmt_run.results(
        "model.mlir", "--input=inputs.npz", "--format", FORMAT, "--every-step", *flags
    )["result0"]


# To nearest, these sums would all stop at 32.
first = sums("--seed=7", "--threads=1")
assert abs(first.mean() - 100) < 5 * first.std() / np.sqrt(first.size), first.mean()
assert 1 < first.std() < 10, first.std()
assert np.mean(first != sums("--seed=8")) > 0.8

fmt_run.assert_same_bytes(sums("--seed=7", "--threads=3"), first)
if fmt_run.cpu_has("avx2"):
    fmt_run.assert_same_bytes(sums("--seed=7", "--cpu=x86-64-v3"), first)
passes = f"--fmt-emulate=format={FORMAT} every-step", "--fmt-instrument", "--fmt-lower"
lowered = pipe(MODEL, "fmt-opt", "--fmt-import", *passes).decode()
fmt_run.assert_same_bytes(run(lowered, a, b, 7, 0)[0], first)
