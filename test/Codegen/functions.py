# RUN: %python %s
"""f32 functions are within 0.51 units in the last place, and the same at every vector width."""

import math

import compiled
import numpy as np
from fmt_run import cpu_has

np.seterr(all="ignore")
FUNCTIONS = {
    "exp %x": np.exp,
    "log %x": np.log,
    "tanh %x": np.tanh,
    "erf %x": np.vectorize(math.erf),
    "erfc %x": np.vectorize(math.erfc),
    "rsqrt %x": lambda x: 1 / np.sqrt(x),
    "sin %x": np.sin,
    "expm1 %x": np.expm1,
    "log1p %x": np.log1p,
    "powf %x, %three": lambda x: x**3,
    "powf %three, %x": lambda x: 3**x,
}
rng = np.random.default_rng(0)
x = np.concatenate(
    [
        rng.integers(2**32, size=20_000, dtype="u4").view("f4"),
        rng.normal(0, 2, 20_000),
        rng.uniform(-110, 100, 5_000),
        [0, -0.0, 1, -1, 0.5, -0.5, np.inf, -np.inf, np.nan, 1e-40, -90, 10],
    ]
).astype("f4")

type = f"tensor<{len(x)}xf32>"
types = ", ".join([type] * len(FUNCTIONS))
ir = "\n".join(
    [
        f"func.func @main(%x: {type}) -> ({types}) {{",
        f"%three = arith.constant dense<3.0> : {type}",
        *(f"%r{i} = math.{text} : {type}" for i, text in enumerate(FUNCTIONS)),
        f"return {', '.join(f'%r{i}' for i in range(len(FUNCTIONS)))} : {types} }}",
    ]
)
results, _ = compiled.run(ir, [x])
for (text, function), actual in zip(FUNCTIONS.items(), results, strict=True):
    exact = function(x.astype("f8"))
    nearest = exact.astype("f4")
    special = ~np.isfinite(nearest) | (exact == 0)
    compiled.assert_same_bits(actual[special], nearest[special], text)
    error = abs(actual - exact) / np.spacing(abs(nearest))
    assert error[~special].max() < 0.51, (text, error[~special].max())

if cpu_has("avx2"):
    for cpu in "x86-64-v3", "x86-64":
        for actual, expected in zip(compiled.run(ir, [x], f"--cpu={cpu}")[0], results, strict=True):
            compiled.assert_same_bits(actual, expected, cpu)
