# RUN: %python %s %t
"""An error, a full disk or Ctrl-C leaves the old output whole, and nothing beside it."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
from fmt_run import enter_scratch, fails, identity, run

enter_scratch()
model = identity({"x": "?xf32"})
np.save("x.npy", np.arange(2000, dtype=np.float32))
folder = Path("100% done")
folder.mkdir()


def make_old(name):
    (folder / name).write_text("earlier")
    return folder / name


def check_and_remove(path):
    assert path.read_text() == "earlier"
    assert list(folder.iterdir()) == [path]
    path.unlink()


def fill_disk_early():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


for tool, arguments, name in [
    ("fmt-run", [model, "--input", "x.npy", "--output"], "old.npz"),
    ("fmt-run", [model, "--input", "x.npy", "--report"], "old.json"),
    ("fmt-run", [model, "--input", "x.npy", "--html"], "old.html"),
    ("fmt-lab", ["probe", "-o"], "old.npy"),
    ("fmt-lab", ["infer", "--known", "e6m9", "--pair", "6=0x5900", "-o"], "old.yaml"),
    ("fmt-opt", [model, "-o"], "old.mlir"),
]:
    path = make_old(name)
    run(*arguments, path, tool=tool)
    assert path.read_bytes() != b"earlier"
    make_old(name)
    fails(*arguments, path, tool=tool, saying=[f"write '{path}'"], preexec_fn=fill_disk_early)
    check_and_remove(path)

path = make_old("old.mlir")
fails(model, "--fmt-emulate=format=e6m9", "-o", path, tool="fmt-opt", saying=["has no bias"])
check_and_remove(path)

# The pass waits for its policy, while the new output is open.
os.mkfifo("policy")
path = make_old("old.mlir")
with (
    subprocess.Popen(
        ["fmt-opt", model, "--fmt-emulate=policy=policy", "-o", path],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process,
    Path("policy").open("w"),
):
    assert len(list(folder.iterdir())) == 2
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
check_and_remove(path)

# These show before the inputs are read, and so before a long run.
fails(model, "--output", "x.csv", saying=["x.csv", ".safetensors"])
fails(model, "--output", "absent/x.npz", saying=["there is no folder 'absent'"])
fails(model, "--report", "absent/r.json", saying=["there is no folder 'absent'"])

inputs = {name: Path(name).read_bytes() for name in [model, "x.npy"]}
Path("link").symlink_to("x.npy")
for name in [model, "./x.npy", "link"]:
    fails(model, "--input", "x.npy", "--report", name, saying=["reads that file"])
for arguments in [
    ["sweep", "f16", "--vary=bias=1", "--values=x.npy", "--html=x.npy"],
    ["infer", "--probe=x.npy", "--observed=x.npy", "-o", "x.npy"],
]:
    fails(*arguments, tool="fmt-lab", saying=["reads that file"])
assert all(Path(name).read_bytes() == contents for name, contents in inputs.items())
Path("chip.json").write_text('{"base": "f16"}')
fails(model, "--format=chip.json:bias=1:rounding=up", "--report=chip.json", saying=["reads that"])
Path("derived.yaml").write_text("base: chip.json")
Path("policy.yaml").write_text("rules: [{result: derived.yaml}]")
for flag in "--format=derived.yaml", "--policy=policy.yaml":
    fails(model, "--input=x.npy", flag, "--report=chip.json", saying=["reads that file"])
sweep = ["sweep", "derived.yaml", "--vary=bias=1", "--values=x.npy", "--html=chip.json"]
fails(*sweep, tool="fmt-lab", saying=["reads that file"])
assert Path("chip.json").read_text() == '{"base": "f16"}'
fails(model, "--report", "both", "--html", "./both", saying=["two outputs"])

path = make_old("private.json")
path.chmod(0o600)
run(model, "--input", "x.npy", "--report", path)
assert path.stat().st_mode & 0o777 == 0o600 and path.read_bytes() != b"earlier"

# Standard output holds the report alone, and a failure to write it is an error.
assert json.loads(run(model, "--input", "x.npy", "--report", "-").stdout)["version"] == 1
fails(model, "--report=-", "--html=/dev/stdout", saying=["two outputs go to standard output"])
with Path("/dev/full").open("w") as full:
    done = subprocess.run(["fmt-lab", "show", "f16"], stdout=full, stderr=subprocess.PIPE)
assert done.returncode == 1 and b"error: 'standard output': No space" in done.stderr, done

# A descriptor's file is not opened again, so what the shell appends to stays.
for name in "/dev/stdout", "/dev/fd/1":
    with make_old("log").open("a") as log:
        command = ["fmt-run", model, "--input=x.npy", "--report", name]
        subprocess.run(command, stdout=log, stderr=subprocess.DEVNULL, check=True)
    assert (folder / "log").read_text().startswith("earlier{")

for option in "format=chip.json", "policy=policy.yaml":
    fails(
        model, f"--fmt-emulate={option}", "-o", "chip.json", tool="fmt-opt", saying=["reads that"]
    )
assert Path("chip.json").read_text() == '{"base": "f16"}'

# Not even root can write there. The missing input shows that this comes first.
fails(model, "--report", "/proc/r.json", saying=["its folder takes no new file"])
