"""Drives fmt-run and fmt-lab from lit tests."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np


def enter_scratch():
    """Makes an empty folder of the test's first argument, and works there."""
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    Path(sys.argv[1]).mkdir(parents=True)
    os.chdir(sys.argv[1])


def run(*args, status=0, tool="fmt-run", **options):
    done = subprocess.run([tool, *map(str, args)], capture_output=True, text=True, **options)
    assert done.returncode == status, (args, done.returncode, done.stderr)
    return done


def fails(*args, saying, **options):
    """Expects status 1, with each of `saying` in the message."""
    message = run(*args, status=1, **options).stderr
    for words in saying:
        assert words in message, (words, message)


def lab(*args, status=0):
    return json.loads(run(*args, "--json", status=status, tool="fmt-lab").stdout)


def lab_fails(*args, saying):
    fails(*args, saying=saying, tool="fmt-lab")


def cpu_has(feature):
    return feature in Path("/proc/cpuinfo").read_text().split()


def results(*args):
    run(*args, "--output", "results.npz")
    with np.load("results.npz") as archive:
        return dict(archive)


def report(*args):
    run(*args, "--report", "report.json")
    return json.loads(Path("report.json").read_text())


def identity(types):
    """Writes a model that returns its arguments, given as {name: type}."""
    arguments = [
        f'%a{i}: tensor<{type}> loc("{name}")' for i, (name, type) in enumerate(types.items())
    ]
    ports = [f'tensor<{type}> {{fmt.name = "{name}"}}' for name, type in types.items()]
    values = ", ".join(f"%a{i}" for i in range(len(types)))
    Path("identity.mlir").write_text(
        f"func.func @main({', '.join(arguments)}) -> ({', '.join(ports)}) {{\n"
        f"  return {values} : {', '.join(f'tensor<{t}>' for t in types.values())}\n"
        "}\n"
    )
    return "identity.mlir"


def assert_same_bytes(actual, expected):
    """Unlike `compiled.assert_same_bits`, tells NaNs apart and ignores the element type."""
    assert actual.shape == expected.shape, (actual.shape, expected.shape)
    assert actual.tobytes() == expected.tobytes(), (actual, expected)
