"""Elementary functions of 2^20 values on one thread, beside NumPy's."""

import functools
from pathlib import Path

import numpy as np
from harness import Job, show, take_turns, timer

SIZE = 2**20
FUNCTIONS = {"exp": np.exp, "log": np.log, "sin": np.sin, "powf": np.power}


def measure(folder: Path) -> None:
    for element, dtype in ("f32", "f4"), ("f64", "f8"):
        both = np.random.default_rng(0).uniform(0.1, 10, (2, SIZE)).astype(dtype)
        type = f"tensor<{SIZE}x{element}>"
        for name, function in FUNCTIONS.items():
            operands = ", ".join(["%x", "%y"][: function.nin])
            ir = f"""
                func.func @main(%x: {type}, %y: {type}) -> {type} {{
                  %z = math.{name} {operands} : {type}
                  return %z : {type}
                }}"""
            job = Job.write(folder / f"{name}-{element}.mlir", ir, *both).under("--threads=1")
            peer = functools.partial(function, *both[: function.nin])
            np.testing.assert_array_max_ulp(job.results()[0], peer(), 4)
            ours, theirs = take_turns(job, timer(peer))
            show(f"`{name}` of 2^20 values in {element}, one thread", ours, "NumPy", theirs)
