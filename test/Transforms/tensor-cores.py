# REQUIRES: shared
# RUN: %python %s %shared/data/tensor-cores %shared/data/newer-tensor-cores
"""The built-in units reproduce the dot products that were recorded on GPUs."""

import json
import sys
from pathlib import Path

from fmt_run import lab


def validate(path, accumulate, agrees=True):
    inputs = path.stem.split("-")[1]
    flags = [f"--accumulate={json.dumps(accumulate)}", f"--dot-products={path}"]
    finding = lab("validate", inputs, *flags, status=0 if agrees else 2)
    assert finding["grade"] == ("A" if agrees else "C"), (path.name, finding)
    assert (finding["mismatched"] == 0) == agrees, (path.name, finding)
    return finding


folder, newer, compared = Path(sys.argv[1]), Path(sys.argv[2]), 0
for path in sorted([*folder.glob("*.safetensors"), *newer.glob("*.safetensors")]):
    unit, inputs, output = path.stem.split("-")
    unit += "-mma" * (unit == "b200" and inputs.startswith("f8"))
    finding = validate(path, {"unit": unit, "format": output})
    assert finding["accumulator"]["align"]["provenance"] == "measured"
    compared += finding["compared"]
assert compared == 140_000

# The recordings tell the right alignment from its neighbours.
for align in (24, 25, 26):
    unit = {"format": "f32:rounding=toward_zero", "block": 16, "align": align}
    validate(folder / "h100-f16-f32.safetensors", unit, agrees=align == 25)
