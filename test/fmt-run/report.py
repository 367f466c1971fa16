# RUN: %python %s %t %root/test/Inputs/product.mlir
"""The JSON report, on counts that are worked out here."""

import sys

import numpy as np
from fmt_run import assert_same_bytes, enter_scratch, report, results, run

enter_scratch()
x = np.float32([2**-13, 2**-10, 2**10, 3])
np.savez("in.npz", x=x, y=x)
base = [sys.argv[2], "--input", "in.npz"]

assert_same_bytes(results(*base)["product"], x * x)
rounded = np.float32([0, 2**-20, np.inf, 9])
assert_same_bytes(results(*base, "--format", "f16")["product"], rounded)

found = report(*base, "--format", "f16", "--repeat", 3, "--histogram")
counts = {"total": 4, "underflow": 1, "subnormal": 1, "overflow": 1, "nan": 0, "inexact": 2}
assert found["version"] == 1
assert found["totals"] == {**counts, "total": 12}
assert found["timing"]["compile_s"] > 0 and len(found["timing"]["run_s"]) == 3
bias = found["formats"]["f16"]["parameters"]["bias"]
assert (bias["value"], bias["provenance"]) == (15, "documented") and bias["source"]
assert [site["tensor"] for site in found["sites"]] == ["x", "y", "product"]

site = found["sites"][2]
histogram = site.pop("histogram")
assert site == {
    "id": 2,
    "name": "layer/mul",
    "location": "net.py:7:3",
    "op": "elementwise",
    "role": "result",
    "format": "f16",
    "tensor": "product",
    "counts": counts,
    "predicted_lossless_biases": None,
}
bins = enumerate(histogram["bins"], histogram["min_exponent"])
assert {e: n for e, n in bins if n} == {-26: 1, -20: 1, 3: 1, 20: 1}

uncounted = [*base, "--format", "f16", "--no-counters"]
assert report(*uncounted)["totals"] is None
assert_same_bytes(results(*uncounted)["product"], rounded)

run(*base, "--format", "f16", "--fail-on", "underflow=1", "--fail-on", "nan=0")
failed = run(*base, "--format", "f16", "--fail-on", "overflow=0", status=2)
assert "overflow is 1, above the limit of 0" in failed.stderr

# A seed decides stochastic rounding.
np.savez("in.npz", x=np.float32([1.1, 1.3, 1.4, 1.6]), y=np.ones(4, np.float32))
stochastic = [*base, "--format", "f8E5M2:rounding=stochastic"]
draws = [results(*stochastic, "--seed", seed)["product"] for seed in range(4)]
assert len({draw.tobytes() for draw in draws}) > 1
assert_same_bytes(results(*stochastic, "--seed", 3)["product"], draws[3])
