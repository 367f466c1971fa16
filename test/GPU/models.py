# REQUIRES: stand-in
# RUN: %python %s %root/examples/demo/step.mlir
"""Whole models give the CPU's results and reports. Each has one .safetensors file of its own."""

import json
import sys
import tempfile
from pathlib import Path

from fmt_run import run

SETTINGS = [
    ["--format=f16"],
    ["--format=f8E5M2:rounding=stochastic", "--seed=4", "--histogram"],
    ["--format=e6m9b31", "--every-step"],
    ["--format=mxfp8_e4m3"],
]


def find_outcome(model, *flags):
    inputs = model.with_suffix(".safetensors")
    inputs = inputs if inputs.exists() else model.with_name("inputs.safetensors")
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.safetensors")
        printed = run(model, "--input", inputs, "--output", results, "--report=-", *flags).stdout
        return results.read_bytes(), json.loads(printed) | {"timing": None}


for model in map(Path, sys.argv[1:]):
    for flags in SETTINGS:
        print(model.name, *flags, flush=True)
        ours, theirs = (find_outcome(model, *flags, f"--device={x}") for x in ("cuda", "cpu"))
        assert ours[1] == theirs[1] and ours[1]["totals"]["inexact"] > 0, "the reports differ"
        assert ours[0] == theirs[0], "the results differ"
