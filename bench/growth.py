"""How time and memory grow with long chains, long loops and many calls."""

import statistics
from pathlib import Path

import fmt_mlir as fm
import jax
import numpy as np
from harness import Job, show, take_turns, timer


def write_chain(folder: Path, length: int) -> Job:
    ops = "".join(
        f"%x{i + 1} = arith.{'mulf' if i % 2 else 'addf'} %x{i}, %y : f32\n" for i in range(length)
    )
    ir = f"func.func @main(%x0: f32, %y: f32) -> f32 {{ {ops} return %x{length} : f32 }}"
    half = np.array(0.5, "f4")
    job = Job.write(folder / f"chain{length}.mlir", ir, half, half).under("--format=f16")
    assert abs(job.results()[0] - 0.5) < 1e-3
    return job


def measure_loop(folder: Path, steps: int) -> float:
    def loop(x: jax.Array) -> jax.Array:
        return jax.lax.fori_loop(0, steps, lambda _, x: x[::-1] + 1, x)

    model = folder / f"loop{steps}.mlir"
    job = Job(model, ["--input", str(fm.export(model, loop, np.zeros(2**16, "f4")))])
    assert (job.results()[0] == steps).all()
    return job.peak


def measure(folder: Path) -> None:
    chains = [write_chain(folder, length) for length in (1000, 100)]
    take_turns(*chains)
    long, short = (statistics.median(job.compile_times) for job in chains)
    show("Compiling a chain of 1,000 scalar ops", long, "Of 100", short, 12)

    peaks = [measure_loop(folder, steps) for steps in (10_000, 10)]
    show(
        "Peak memory, 10,000 steps with a 256 KiB carry", peaks[0], "10 steps", peaks[1], 1.1, "MiB"
    )

    many, few = (fm.emulate(chains[1].model, format="f16") for _ in range(2))
    for model, calls in (many, 100_000), (few, 10_000):
        for _ in range(calls):
            model(np.float32(0.5), np.float32(0.5))
    times = take_turns(timer(lambda: many.total, 1), timer(lambda: few.total, 1))
    show("`total` after 100,000 calls", times[0], "After 10,000", times[1], 12)
