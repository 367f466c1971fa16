# RUN: %python %s %t %root/examples/demo
"""`blame` and `tune`, beside fmt-run under the policies that they write."""

import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, lab, lab_fails, report, run

demo = Path(sys.argv[2])
enter_scratch()

Path("model.mlir").write_text("""\
!t = tensor<64x64xf32>
func.func @main(%x: !t loc("x"), %w: !t loc("w")) -> !t {
  %zeros = arith.constant dense<0.0> : !t
  %offset = arith.constant dense<300.0> : !t
  %y = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %up = arith.addf %y, %offset : !t  // <guilty>
  %down = arith.subf %up, %offset : !t
  return %down : !t
}
""")
for seed, name in enumerate(["a", "b"]):
    x, w = np.random.default_rng(seed).normal(size=(2, 64, 64)).astype("f4")
    np.savez(name, x=x, w=w / 8)
model = ["model.mlir", "--input", "a.npz"]


def error(*flags):
    return report(*flags, "--compare")["error"]


flags = [*model, "--format", "bf16", "--every-step"]
found = lab("blame", *flags, "--max-error", 0.05, "-o", "cure.yaml", "--html", "blame.html")
assert math.isclose(found["error"], error(*flags)) and found["grade"] == "A"
assert [each["location"] for each in found["entries"][:2]] == ["model.mlir:6", "model.mlir:7"]
assert math.isclose(found["policy_error"], error(*flags, "--policy", "cure.yaml"))
assert '["model.mlir:6", "model.mlir:7"]' in Path("cure.yaml").read_text()
assert "// &lt;guilty&gt;" in Path("blame.html").read_text()
assert not lab("blame", *flags, "--max-error", 0, status=2)["met"]

counted = report(*flags, "--absorption", "--compare")
assert counted["error"] == error(*flags) and counted["totals"]["absorbed"] > 2000
assert "lost a term" in counted["verdict"]["advice"][0]

formats = ["--formats", "nvfp4,mxfp8_e4m3,bf16"]
found = lab("tune", *model, *formats, "--max-bits", 13, "--held-out", "b.npz", "-o", "mix.json")
assert found["bits"] == (8.25 + 16) / 2 and found["frontier"][0]["bits"] == 4.5 + 32 / 4096
assert math.isclose(found["error"], error(*model, "--policy", "mix.json"))
held_out = error("model.mlir", "--input", "b.npz", "--policy", "mix.json")
assert math.isclose(found["held_out_error"], held_out)
both = lab("tune", *model, *formats, "--max-bits", 13, "--batch", "b.npz")["error"]
assert both != found["error"] and math.isclose(both, found["error"], rel_tol=0.2)
done = run("tune", *model, *formats, "--max-error", 1e-9, tool="fmt-lab", status=2)
assert "cannot be met; the nearest point has 16.00 bits" in done.stdout

lab_fails("blame", *model, saying=["nothing in the model is rounded"])
lab_fails("blame", *flags, "-o", "cure.yaml", saying=["--max-error"])
lab_fails("blame", *flags, "--html", "model.mlir", saying=["model.mlir"])
lab_fails("tune", *model, *formats, saying=["one budget"])
lab_fails("tune", *model, *formats, "--max-bits=8", "--match={modul: x}", saying=["'module'"])

# With so many calls in each trial, this search lasts long enough to be interrupted.
inputs = demo / "inputs.safetensors"
command = ["fmt-lab", "tune", demo / "step.mlir", "--input", inputs, "--formats=f8E5M2,bf16"]
command += ["--max-bits=12", "-o", "so-far.yaml", *[f"--batch={inputs}"] * 10]
screen, terminal = os.openpty()
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, text=True) as search:
    os.close(terminal)
    shown = b""
    while b"Trial" not in shown:
        shown += os.read(screen, 4096)
    search.send_signal(signal.SIGINT)
    assert "the search was interrupted" in search.stdout.read()
assert search.returncode == 2 and "f8E5M2" in Path("so-far.yaml").read_text()
