# RUN: %python %s %root/examples/numerics/layer-norm.mlir
"""The IR after each pass parses, and the next pass takes it up as if it had never been printed."""

import re
import subprocess
import sys
from pathlib import Path

from lowered import pipe
from programs import Generator

PRINT = ["fmt-opt", "--mlir-print-debuginfo"]


def check(ir, *flags):
    done = subprocess.run(
        [*PRINT, *flags, "--dump-pass-pipeline"], input=ir, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    passes = re.findall(r"fmt-[\w-]+(?:{.*?})?", done.stderr)
    assert len(passes) > 30, passes
    for each in passes:
        ir = pipe(ir, *PRINT, f"--pass-pipeline=builtin.module({each})").decode()
    assert pipe(ir, "fmt-opt") == pipe(done.stdout, "fmt-opt"), flags


generator = Generator()
for seed in range(6):
    generator.add_program(seed)
for model, options in [
    (Path(sys.argv[1]).read_text(), "format=f16 every-step"),
    (str(generator), "format=e5m2b15:rounding=stochastic"),
]:
    emulate = ["--fmt-import", f"--fmt-emulate={options}", "--fmt-instrument", "--fmt-watch"]
    check(model, *emulate, "--fmt-lower")
    check(model, *emulate, "--fmt-to-cpu=histogram")
check(Path(sys.argv[1]).read_text(), *emulate, "--fmt-to-gpu=histogram")
