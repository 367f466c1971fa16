# RUN: %python %s %t %root/test/Inputs/product.mlir
"""Mistakes in flags and models."""

import platform
import sys
from pathlib import Path

import numpy as np
from fmt_run import assert_same_bytes, cpu_has, enter_scratch, fails, results, run

enter_scratch()
x = np.float32([1, 2, 3, 4])
np.savez("in.npz", x=x, y=x)
base = [sys.argv[2], "--input", "in.npz"]

fails(*base, "--formt", "f16", saying=["--format"])
fails(*base, "--format", "e6m9", saying=["bias"])
fails(*base, "--format", "", saying=["unknown format ''"])
fails(*base, "--format", "torch.complex64", saying=["unknown format 'torch.complex64'"])
fails(*base, "--format", "absent.yaml", saying=["absent.yaml", "No such file"])
assert "for a page, use --html" in run(*base, "--report", "report.html").stderr
for width in "fp8", "Float8", "f8":
    fails(*base, "--format", width, saying=["those of that width", "f8E4M3FN", "f8E5M2"])
fails(*base, "--format=f16", "--format=bf16", saying=["more than once"])
fails(*base, "--every-step", saying=["needs --format"])
fails(*base, "--format", "f16", "--granularity", "layer", saying=["primitive"])
fails(*base, "--proxy", "f16=bf16", "--proxy", "f16=f16", saying=["already stands"])
fails(*base, "--fail-on", "underflows=0", saying=["'underflow'"])
fails(*base, "--fail-on", "nan", saying=["as in nan=0"])
fails(*base, "--fail-on", "nan=0", "--no-counters", saying=["exclude each other"])
fails(*base, "--fail-on=underflow=0", saying=["nothing is rounded"])
fails(*base, "--repeat", 0, saying=["at least 1"])
fails(*base, "--entry", "absent", saying=["absent"])
fails(*base, "--cpu", "pentium9", saying=["unknown CPU 'pentium9'"])
fails("absent.mlir", saying=["'absent.mlir'", "No such file"])
if platform.machine() == "x86_64":
    assert_same_bytes(results(*base, "--cpu", "x86-64")["product"], x * x)
    fails(*base, "--cpu", "i486", saying=["64-bit"])
    if not cpu_has("xop"):
        fails(*base, "--cpu", "bdver2", saying=["lacks", "xop"])

text = Path(sys.argv[2]).read_text()
path = Path("mon modèle.mlir")
path.write_text(text.replace("%a, %b : f32", "%a, %z : f32"))
fails(path, saying=[f"{path}:10:25: error: use of undeclared SSA", "mulf %a, %z"])

# An op is named with its source line, and is not dumped.
path.write_text(
    """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = "vendor.magic"(%x) : (tensor<4xf32>) -> tensor<4xf32> loc("net/f"("net.py":3:1))
      return %y : tensor<4xf32>
    }"""
)
message = run(path, status=1).stderr
assert message.startswith("net.py:3:1: error:") and "vendor.magic" in message, message
assert "(in 'net/f')" in message and "current operation" not in message, message

path.write_text("func.func @main(%x: tensor<f32>) { %y = stablehlo.abs %x : tensor<f32> return }")
fails(path, saying=["stablehlo-legalize-to-linalg"])

path.write_text(
    """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %y = tosa.abs %x : (tensor<4xf32>) -> tensor<*xf32>
      %z = tosa.exp %y : (tensor<*xf32>) -> tensor<4xf32>
      return %z : tensor<4xf32>
    }"""
)
fails(path, saying=["--tosa-infer-shapes"])

# What concerns the whole file has no line.
path.write_text("func.func @f() { return }  func.func @g() { return }")
fails(path, saying=[f"{path}: error: there is no function 'main'"])

path.write_text("func.func @main(%x: tensor<*xf32>) { return }")
fails(path, saying=["argument 'arg0'", "tensor<*xf32>", "ranked tensor"])

huge = "tensor<1000000x10000000xf32>"
path.write_text(
    f"""func.func @main() -> {huge} {{
      %one = arith.constant 1.0 : f32
      %all = tensor.splat %one : {huge}
      return %all : {huge}
    }}"""
)
fails(path, saying=["MiB of memory, but this machine has"])

# A name cannot send escape codes to the terminal.
for op, flags, status in [
    ("arith.mulf %x, %x : f32", ["--format=f16", "--explain"], 0),
    ('"other.op"(%x) : (f32) -> f32', [], 1),
]:
    Path("escape.mlir").write_text(
        "func.func @main(%x: f32) -> f32 {\n"
        f'%y = {op} loc("a\\1B[2J"("b\\1B[2J.py":1:1))\n'
        "return %y : f32 }"
    )
    passes = ["--fmt-import", "--fmt-emulate=format=f16 explain=true", "-o", "/dev/null"]
    for tool, arguments in ("fmt-run", flags), ("fmt-opt", passes):
        done = run("escape.mlir", *arguments, tool=tool, status=status)
        assert "[2J" in done.stdout + done.stderr and "\x1b" not in done.stdout + done.stderr
