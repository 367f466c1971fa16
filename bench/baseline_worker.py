"""Holds one model under one build's package, in a process of its own."""

import hashlib
import importlib
import sys
import time
from typing import Any

import numpy as np
import safetensors.numpy

_state: dict[str, Any] = {}


def load(package: str, model: str, inputs: str, options: dict[str, Any]) -> tuple[float, Any]:
    """Gives the time that compiling took, and the results and counts of a call."""
    sys.path.insert(0, package)
    fm = importlib.import_module("fmt_mlir")
    assert str(fm.__file__).startswith(package), f"{package} has no fmt_mlir"
    read = np.load if inputs.endswith(".npz") else safetensors.numpy.load_file
    arguments = dict(read(inputs))
    start = time.perf_counter()
    emulated = fm.emulate(model, **options)
    seconds = time.perf_counter() - start
    _state.update(emulated=emulated, arguments=arguments)
    digests = [hashlib.sha256(x.tobytes()).hexdigest() for x in emulated(**arguments).values()]
    return seconds, (digests, emulated.report.to_dict()["sites"])


def run() -> float:
    _state["emulated"](**_state["arguments"])
    time.sleep(0.01)  # Its threads stop spinning.
    return _state["emulated"].report.run_seconds[0]
