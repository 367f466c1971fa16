# RUN: %python %s %t
"""A sweep compiles once for all its layouts, and counts as a run at each of them does."""

from pathlib import Path

import compiled
import numpy as np
from fmt_run import enter_scratch, lab

enter_scratch()
IR = """
    func.func @main(%x: tensor<1003xf32>) -> tensor<1003xf32> {
      %0 = arith.mulf %x, %x : tensor<1003xf32>
      %1 = arith.addf %0, %x : tensor<1003xf32>
      return %1 : tensor<1003xf32>
    }"""
rng = np.random.default_rng(0)
x = np.float32(rng.choice([-1, 1], 1003) * 2 ** rng.uniform(-149, 127.9, 1003))
x[:6] = 0, -0.0, np.inf, -np.inf, np.nan, np.finfo("f4").max
Path("model.mlir").write_text(IR)
np.save("x.npy", x)

# The last bias leaves f32, so it gets a program of its own.
biases = [-20, 15, 100, 150]
cases = [
    ("e5m3b15" + modes, "bias", biases)
    for modes in (
        "",
        ":rounding=up:subnormals=flush_after:overflow=saturate",
        ":rounding=stochastic",
    )
]
cases += [
    ("e8m7b127", "mantissa", [1, 10, 22, 23]),
    ("e5m3b15:signed=false:rounding=odd:subnormals=flush_before", "exponent", [2, 4, 7]),
]
for format, parameter, values in cases:
    vary = f"{parameter}={','.join(map(str, values))}"
    found = lab("sweep", format, "--vary", vary, "--model", "model.mlir", "--input", "x.npy")
    for value, point in zip(values, found["points"], strict=True):
        _, counts = compiled.run(IR, [x], f"--format={format}:{parameter}={value}")
        expected = dict(zip(compiled.COUNTS, np.sum(counts, 0).tolist(), strict=True))
        assert point["counts"] == expected, (format, value, point["counts"], expected)
