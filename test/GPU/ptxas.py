# REQUIRES: ptxas
# RUN: %python %s %t %root/examples/demo/step.mlir %ptxas
"""NVIDIA's assembler takes the kernels, and finds registers for all of their values."""

import json
import re
import subprocess
import sys
from pathlib import Path

from fmt_run import enter_scratch, identity, run

step, ptxas = sys.argv[2:]
enter_scratch()
SQUARE = "tensor<4096x4096xf32>"
Path("product.mlir").write_text(f"""
    func.func @main(%a: {SQUARE}, %b: {SQUARE}, %c: {SQUARE}) -> {SQUARE} {{
      %d = linalg.matmul ins(%a, %b : {SQUARE}, {SQUARE}) outs(%c : {SQUARE}) -> {SQUARE}
      return %d : {SQUARE}
    }}""")
IMAGE, FILTERS, MAPS = (f"tensor<{x}xf32>" for x in ("8x64x56x56", "256x64x1x1", "8x256x56x56"))
Path("conv.mlir").write_text(f"""
    func.func @main(%x: {IMAGE}, %w: {FILTERS}, %y: {MAPS}) -> {MAPS} {{
      %z = linalg.conv_2d_nchw_fchw ins(%x, %w : {IMAGE}, {FILTERS}) outs(%y : {MAPS}) -> {MAPS}
      return %z : {MAPS}
    }}""")
unit = {
    "match": {"op": "contraction"},
    "inputs": "f16",
    "accumulate": {"unit": "h100", "format": "f32"},
}
Path("unit.json").write_text(json.dumps({"rules": [unit]}))

# With 32 registers, a multiprocessor runs all the threads that it can. With 128, two blocks.
for flags, most in (
    ([identity({"x": "16384x16384xf32"}), "--format=e6m9b31"], 32),
    (["product.mlir"], 128),
    (["product.mlir", "--format=f16", "--every-step", "--histogram"], 128),
    (["product.mlir", "--policy=unit.json"], 128),
    (["conv.mlir", "--format=bf16:rounding=stochastic", "--every-step"], 255),
    ([step, "--format=f16"], 128),
):
    run(*flags, "--device=cuda", "--emit-ptx=kernels.ptx")
    for chip in "sm_80", "sm_90", "sm_100":
        command = [ptxas, f"-arch={chip}", "--verbose", "--warning-as-error", "kernels.ptx"]
        figures = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        registers = [int(each) for each in re.findall(r"Used (\d+) registers", figures)]
        spills = [int(each) for each in re.findall(r"(\d+) bytes spill", figures)]
        assert max(registers) <= most and max(spills) == 0, (
            flags,
            chip,
            max(registers),
            max(spills),
        )
