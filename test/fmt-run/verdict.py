# RUN: %python %s %t
"""The verdict and the origins, for each way in which a run can go wrong."""

import json
import subprocess
from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, report

MODEL = """func.func @main(%x: tensor<4xf32> loc("x")) -> tensor<4xf32> {
  %0 = arith.mulf %x, %x : tensor<4xf32> loc("square/mul"("net.py":1:1))
  %1 = math.log %0 : tensor<4xf32> loc("head/log"("net.py":2:1))
  %2 = arith.subf %1, %1 : tensor<4xf32> loc("head/sub"("net.py":3:1))
  %3 = arith.addf %2, %x : tensor<4xf32> loc("head/add"("net.py":4:1))
  return %3 : tensor<4xf32>
}"""


def judge(values, *flags):
    np.save("x.npy", np.float32(values))
    found = report("net.mlir", "--input=x.npy", *flags)
    origins = [(each["kind"], each["name"], each["count"]) for each in found["origins"]]
    return found["verdict"]["status"], origins, found


enter_scratch()
Path("net.mlir").write_text(MODEL)
SYMPTOM = ("nan", "head/sub", 1)
assert judge([1, 2, 3, 4.1], "--format=f16")[:2] == ("unmeasured", [])
assert judge([1, 2, 3, 4.1], "--format=f16", "--compare")[:2] == ("usable", [])
assert judge([1.1] * 4, "--format=e5m2b15", "--compare")[:2] == ("doubtful", [])
assert judge([1.4] * 4, "--format=e5m0b15:specials=fn", "--compare")[:2] == ("unusable", [])
assert judge([1e-4, 1, 1, 1], "--format=f16")[:2] == (
    "unusable",
    [("infinity", "head/log", 1), SYMPTOM],
)
assert judge([np.nan, 1, 1, 1], "--format=f16")[:2] == ("unusable", [])
status, origins, found = judge([300, 1e-3, 1, 1], "--format=f16:overflow=saturate")
assert (status, origins) == ("unmeasured", [])
advice = " ".join(found["verdict"]["advice"])
assert "saturated" in advice and "in square/mul" in advice and "a lower bias" in advice
assert judge([30, 1, 1, 1], "--format=f8E4M3FN")[1] == [("overflow", "square/mul", 1)]
# Only the positive overflow of a rounding upward is infinite.
assert judge([7e4, -7e4, 1, 1], "--format=f16:rounding=up")[1][0] == ("overflow", "x", 1)

status, origins, found = judge([300, 1, 1, 1], "--format=f16")
assert (status, origins) == ("unusable", [("overflow", "square/mul", 1), SYMPTOM])
assert found["non_finite_results"] == 1 and "net.py:1:1" in found["verdict"]["cause"]
text = subprocess.check_output(["fmt-run", "net.mlir", "--input=x.npy", "--format=f16"], text=True)
assert text.startswith("Unusable") and "net.py:1" in text.split("Worst sites")[1].splitlines()[2]

# The rule that the advice gives can be pasted. The op after the kept one rounds its inputs.
rule = found["verdict"]["advice"][0].partition(": ")[2]
Path("keep.yaml").write_text(f"rules:\n  - {rule}\n")
origins = judge([300, 1, 1, 1], "--format=f16", "--policy=keep.yaml")[1]
assert origins[0] == ("overflow", "head/log", 1)
assert '{"line": "net.py:1"}' in found["verdict"]["advice"][1]
lines = {"rules": [{"match": {"line": ["net.py:1", "net.py:2:1"]}, "keep": True}]}
Path("keep.yaml").write_text(json.dumps(lines))
assert judge([300, 1, 1, 1], "--format=f16", "--policy=keep.yaml", "--compare")[:2] == (
    "usable",
    [],
)
