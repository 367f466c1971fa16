# RUN: %python %s %t %root/test/Inputs/product.mlir
"""Sweeps over values and models, run and predicted."""

import re
import sys
from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, lab, lab_fails, run

enter_scratch()


def column(found, count):
    return [point["counts"][count] for point in found["points"]]


# Bias b of e5m10 is NumPy's f16 on values times 2^(b - 15).
x = np.float32(2.0 ** np.random.default_rng(0).uniform(-30, 7, 1001))
np.save("x.npy", x)
biases = range(12, 29)
with np.errstate(over="ignore"):
    stored = [np.float64(np.float16(x * 2.0 ** (b - 15))) / 2.0 ** (b - 15) for b in biases]
values = ["f16", "--vary", "bias=12..28", "--values", "x.npy"]
found = lab("sweep", *values)
assert column(found, "underflow") == [(y == 0).sum() for y in stored]
assert column(found, "overflow") == [np.isinf(y).sum() for y in stored]
assert found["best"] == {"bias": 20} and not found["predicted"]
assert [point["grade"] for point in found["points"]][2:5] == ["B", "A", "B"]
point = found["points"][3]
assert point["parameters"] == {"bias": 15} and point["limits"]["max"] == 65504
norm = np.linalg.norm(stored[3] - x) / np.linalg.norm(np.float64(x))
np.testing.assert_allclose(point["error"]["relative_norm"], norm)
assert found["points"][-1]["error"]["relative_norm"] == "inf"
[swept] = found["formats"].values()
assert swept["parameters"]["bias"]["provenance"] == "assumed"

predicted = lab("sweep", *values, "--histogram")
assert predicted["predicted"] and predicted["best"] == {"bias": 21}
for count in ["underflow", "overflow"]:
    assert column(predicted, count) == column(found, count)
for part in ["sites", "layers"]:
    [entry] = predicted["report"][part]
    assert entry["predicted_lossless_biases"] == {"lowest": 21, "highest": 23}

grid = lab(
    *["sweep", "e5m2b21", "--vary", "mantissa=10,0", "--vary", "specials=ieee,fn"],
    *["--values", "x.npy", "--html", "grid.html"],
)
assert [tuple(point["parameters"].values()) for point in grid["points"]] == [
    (0, "fn"),
    (10, "ieee"),
    (10, "fn"),
]
assert len(grid["skipped"]) == 1 and grid["best"] == {"mantissa": 10, "specials": "ieee"}
# The curve has a line for each value of the second parameter.
curve = Path("grid.html").read_text().split('<g class="underflow">')[1]
assert [line.count(",") for line in re.findall('points="(.*?)"', curve)] == [2, 1]

np.save("outlier.npy", np.float32([2**-25, 2**-25, 60000]))
text = run("sweep", "f16", "--vary=bias=15,16", "--values=outlier.npy", tool="fmt-lab").stdout
assert "Best: bias = 16\nIt loses the fewest values, but bias = 15 has a far" in text, text
assert "It loses" not in run("sweep", *values[:2], "bias=18,20", *values[3:], tool="fmt-lab").stdout

np.savez("mixed.npz", x=x, tokens=np.arange(10**5))
mixed = lab("sweep", *values[:-1], "mixed.npz")
assert column(mixed, "overflow") == column(found, "overflow")

# The largest value becomes 896 under `floor`, and 960 under `fit`.
np.savez("block.npz", **{'a "b"': np.float32([[957, 0], [0, 0]])})
blocks = lab("sweep", "mxfp8_e4m3", "--vary", "scale_rule=floor,fit", "--values", "block.npz")
assert [point["error"]["max"] for point in blocks["points"]] == [61 / 957, 3 / 957]

# The products are 2^-26, 2^-20, 2^10 and 9.
x = np.float32([2**-13, 2**-10, 2**5, 3])
np.savez("in.npz", x=x, y=x)
model = ["--model", sys.argv[2], "--input", "in.npz"]
Path("policy.yaml").write_text("rules: [{match: {op: return}, result: f16}]")
for flags in [[], ["--every-step"], ["--proxy", "f32"], ["--policy", "policy.yaml"]]:
    found = lab("sweep", "f16", "--vary", "bias=21,16,17", *model, *flags)
    assert column(found, "underflow") == [1, 0, 0], flags
    assert column(found, "overflow") == [0, 0, 1], flags
    assert found["best"] == {"bias": 17}
    assert found["points"][1]["error"]["max"] == 0

# Points that share a compilation report what one alone does, and its own warnings.
Path("constant.mlir").write_text("""
func.func @main(%x: tensor<4xf32> loc("x")) -> tensor<4xf32> {
  %c = arith.constant dense<1.0e-8> : tensor<4xf32>
  %y = arith.mulf %x, %c : tensor<4xf32>
  return %y : tensor<4xf32>
}""")
scaled = ["--model", "constant.mlir", "--input", "in.npz"]
for biases, warns in [("15,16", True), ("15,17", False)]:
    together = lab("sweep", "f16", "--vary", f"bias={biases}", *scaled)["report"]
    [format] = together["formats"].values()
    alone = lab("sweep", "f16", "--vary", f"bias={format['parameters']['bias']['value']}", *scaled)
    assert together == alone["report"] and bool(together["warnings"]) == warns, biases

predicted = lab("sweep", "f16", "--vary", "bias=15,21", *model, "--histogram")
assert [point["sites"] for point in predicted["points"]] == [
    [{"id": 2, "underflow": 1, "overflow": 0, "at_risk": 0}],
    [{"id": 2, "underflow": 0, "overflow": 1, "at_risk": 0}],
]

run(
    "constant.mlir",
    "--fmt-emulate=format=f16",
    "--mlir-print-debuginfo",
    "-o",
    "twice.mlir",
    tool="fmt-opt",
)
twice = ["--model", "twice.mlir", "--input", "in.npz", "--histogram"]
lab_fails("sweep", "e5m10b15", "--vary", "bias=15,21", *twice, saying=["emulated already"])

np.save("empty.npy", np.float32([]))
for flags, words in [
    (["--vary", "bias=40..24", "--values", "x.npy"], "rising range"),
    (["--vary", "bias", "--values", "x.npy"], "bias=24..40"),
    (["--vary", "bais=1", "--values", "x.npy"], "'bias'"),
    (["--vary", "rounding=sideways", "--values", "x.npy"], "sideways"),
    (["--vary", "bias=0..2000000000", "--values", "x.npy"], "at most 4,096"),
    (["--vary", "bias=1", "--vary", "bias=2", "--values", "x.npy"], "twice"),
    (["--vary", "bias=5000", "--values", "x.npy"], "no point"),
    (["--vary", "mantissa=3", "--values", "x.npy", "--histogram"], "only the bias"),
    (["--vary", "bias=1", "--values", "empty.npy"], "is empty"),
    (["--vary", "bias=1", "--values", "x.npy", "--every-step"], "goes with --model"),
    (["--vary", "bias=1", "--values", "x.npy", "--values", "x.npy"], "more than once"),
    (["--vary", "bias=1"], "--values FILE or --model FILE"),
    (["--vary", "bias=1", *model, "--format", "bf16"], "never round to 'f16'"),
]:
    lab_fails("sweep", "f16", *flags, saying=[words])
