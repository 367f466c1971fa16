# RUN: %python %s %t %root %runtime %link
"""A call from C that does not fit the model is an error."""

import sys
from pathlib import Path

from fmt_run import enter_scratch, run

enter_scratch()
root, runtime, linker, *link_flags = sys.argv[2:]

Path("model.mlir").write_text("""
func.func @main(%x: tensor<2xf32>, %n: f32, %y: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %sum = arith.addf %y, %y : tensor<?x2xf32>
  return %sum : tensor<?x2xf32>
}""")
run("model.mlir", "--format", "f16", "--emit-object", "model.o")
run("-c", Path(__file__).parent / "Inputs/calls.c", "-I.", f"-I{root}/include", tool="clang")
run(*link_flags, "calls.o", "model.o", runtime, "-pthread", tool=linker)
assert run(tool="./a.out").stdout.splitlines() == [
    "fits: 2 4",
    "listed shape: argument 2 needs its real size in place of each FMT_DYNAMIC",
    "no shape: argument 2 needs its real size in place of each FMT_DYNAMIC",
    "other shape: argument 2 does not have the shape that the model was compiled for",
    "no data: argument 2 has no data",
    "empty: 0 0",
    "no arguments: the call has no arguments",
    "no allocator: the call has no allocateResult",
]
