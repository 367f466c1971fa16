# REQUIRES: stand-in
# RUN: %python %s %t %root/examples/demo
"""What fmt-run asks of the driver, and what it says when that cannot help."""

import json
import os
import re
import sys
from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, fails, identity, lab, report, run

enter_scratch()
demo = Path(sys.argv[2])
step = [demo / "step.mlir", "--input", demo / "inputs.safetensors", "--format=f16"]


def setting(**values):
    return os.environ | {f"FMT_STAND_IN_{name}": str(value) for name, value in values.items()}


# The first call launches each kernel, and later ones replay a graph.
run(
    *step,
    "--device=cuda",
    "--repeat=3",
    "--output=gpu.safetensors",
    "--report=gpu.json",
    env=setting(TRACE="trace"),
)
calls = Path("trace").read_text().splitlines()
launches = calls.count("cuLaunchKernel")
assert launches > 50 and sum(call.startswith("run ") for call in calls) == 3 * launches
assert (calls.count("cuGraphInstantiateWithFlags"), calls.count("cuGraphLaunch")) == (1, 2)
on_cpu = report(*step, "--output=cpu.safetensors")
assert Path("gpu.safetensors").read_bytes() == Path("cpu.safetensors").read_bytes()
assert json.loads(Path("gpu.json").read_text())["sites"] == on_cpu["sites"]

np.save("x.npy", np.ones(1 << 20, "f4"))
small = [identity({"x": f"{1 << 20}xf32"}), "--input=x.npy"]
for settings, words in (
    ({"VERSION": 11020}, "is for CUDA 11.2, and fmt-mlir needs 11.4; install driver 470"),
    ({"DEVICES": 0}, "finds no GPU"),
    ({"CAPABILITY": 75}, "has compute capability 7.5, and fmt-mlir needs 8.0"),
    ({"MEMORY": 1 << 20}, "cannot allocate 4 MiB: the GPU has not enough free memory"),
    ({"MEMORY": 6 << 20}, "result 'x': cannot allocate 4 MiB"),
):
    fails(*small, "--device=cuda", saying=[words], env=setting(**settings))
assert " on cuda:1 (Stand-in)." in run(*small, "--device=cuda:1").stdout
fails(*small, "--device=cuda:2", saying=["there is no device cuda:2"])
fails(*small, "--device=gpu", saying=["unknown device 'gpu'; expected cpu, cuda"])
fails(small[0], "--emit-ptx=x.ptx", saying=["--emit-ptx needs --device cuda"])
fails(small[0], "--device=cuda", "--emit-object=x.o", saying=["use --emit-ptx"])

# Only a run loads the driver.
Path("libcuda.so.1").write_text("no library")
broken = os.environ | {"LD_LIBRARY_PATH": str(Path.cwd())}
fails(
    *small,
    "--device=cuda",
    saying=["cannot load NVIDIA's driver", "use the device cpu"],
    env=broken,
)
run(*small, env=broken)
run(*step, "--device=cuda", "--emit-ptx=step.ptx", env=broken)
assert not re.search(r"\.approx|\.ftz|div\.full|\.extern", Path("step.ptx").read_text())

sweep = ["sweep", "e6m9b31", "--vary=bias=29..31", "--model", *step[:3]]
points = [lab(*sweep, f"--device={device}")["points"] for device in ("cuda", "cpu")]
assert [each["counts"] for each in points[0]] == [each["counts"] for each in points[1]]
