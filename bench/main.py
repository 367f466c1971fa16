"""Prints the table of docs/performance.md. --only chooses the groups to measure."""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

GROUPS = {
    "step": ("transformer", "measure"),
    "jit": ("transformer", "measure_inside_jit"),
    "jax-emulation": ("transformer", "measure_jax_emulation"),
    "scaling": ("transformer", "measure_scaling"),
    "growth": ("growth", "measure"),
    "rounding": ("rounding", "measure"),
    "functions": ("functions", "measure"),
    "matmul": ("matmul", "measure"),
    "pretrained": ("torch_models", "measure"),
    "frozen": ("inference", "measure"),
    "generate": ("inference", "measure_generation"),
    "training": ("training", "measure"),
    "trials": ("search", "measure_trials"),
    "tuning": ("search", "measure_tuning"),
    "recipes": ("recipes", "measure"),
    "baseline": ("baseline", "measure"),
    "gpu-ops": ("gpu_ops", "measure"),
    "gpu-step": ("gpu_step", "measure"),
}
WITH_TORCH = ("torch_models", "inference", "training", "search", "recipes", "gpu_ops")


def measure(group: str) -> None:
    module, function = GROUPS[group]
    with tempfile.TemporaryDirectory() as folder:
        getattr(importlib.import_module(module), function)(Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    baseline = os.environ.get("FMT_BASELINE")
    # scripts/check-gpu asks for the groups that need a GPU.
    lacking = {"baseline": not baseline, "tuning": not os.environ.get("FMT_TEXT")}
    default = [x for x in GROUPS if not lacking.get(x) and not x.startswith("gpu")]
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=default)
    parser.add_argument("--here", choices=GROUPS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if "baseline" in arguments.only and not (baseline and Path(baseline, "fmt_mlir").is_dir()):
        parser.error("for the group baseline, set FMT_BASELINE to another build's folder python")
    if "tuning" in arguments.only and not Path(os.environ.get("FMT_TEXT", "")).is_file():
        parser.error(
            "for the group tuning, set FMT_TEXT to a text file, such as WikiText-2's test set"
        )
    if arguments.here:
        measure(arguments.here)
        return
    print("| Work | Ours | Peer | Theirs | Ratio | Target |\n|---|--:|---|--:|--:|---|", flush=True)
    # With a process for each group, no library's threads or memory disturb another's.
    for group in arguments.only:
        needs_torch = GROUPS[group][0] in WITH_TORCH
        python = os.environ["FMT_TORCH_PYTHON"] if needs_torch else sys.executable
        environment = dict(os.environ)
        if group == "recipes":
            environment["PYTHONPATH"] += os.pathsep + environment["FMT_REFERENCES"]
        subprocess.run([python, __file__, "--here", group], check=True, env=environment)


if __name__ == "__main__":
    main()
