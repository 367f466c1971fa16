"""Each route beside another build, which must give the same bits and counts.

A shared machine changes its speed by more than 10% within seconds, so the two builds stay loaded
and take turns run by run.
"""

import multiprocessing
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import baseline_worker
import fmt_mlir as fm
import matmul
import rounding
import transformer
from harness import Job, show

ROUNDS, RUNS = 7, 8


def under_rule(op: str, **rule: Any) -> dict[str, Any]:
    return {"policy": {"rules": [{"match": {"op": op}, **rule}]}}


def list_jobs(folder: Path) -> dict[str, tuple[Job, dict[str, Any]]]:
    step, counted = transformer.export(folder), {"format": "e6m9b31"}
    identity, small = rounding.write(folder)[0], matmul.write(folder, 512)[0]
    jobs: dict[str, tuple[Job, dict[str, Any]]] = {
        transformer.WORK: (step, counted),
        "The step without counters": (step, counted | {"counters": False}),
        "The step with histograms": (step, counted | {"histogram": True}),
        "The step as written": (step, {}),
        "Three times the layers": (transformer.export(folder, layers=3), counted),
        "f32 matmul, 1024³": (matmul.write(folder, 1024)[0], {}),
        "Matmul with an `e6m9b31` accumulator": (
            small,
            under_rule("contraction", inputs="e6m9b31", accumulate="e6m9b31"),
        ),
        "Matmul on the `h100` unit": (
            small,
            under_rule("contraction", inputs="f16", accumulate={"unit": "h100", "format": "f32"}),
        ),
    }
    for format in "e6m9b31", "e6m9b31:rounding=stochastic", "mxfp8_e4m3":
        jobs[f"Rounding to `{format}`"] = identity, under_rule("argument", result=format)
    return jobs


def compare(work: str, job: Job, options: dict[str, Any], packages: list[str]) -> None:
    compiles: list[list[float]] = []
    runs: list[list[float]] = []
    spawn, inputs = multiprocessing.get_context("spawn"), job.flags[1]
    for _ in range(ROUNDS):
        with ProcessPoolExecutor(1, spawn) as ours, ProcessPoolExecutor(1, spawn) as theirs:
            loaded = [
                worker.submit(
                    baseline_worker.load, package, str(job.model), inputs, options
                ).result()
                for worker, package in zip((ours, theirs), packages, strict=True)
            ]
            assert loaded[0][1] == loaded[1][1], f"{work}: the bits or the counts differ"
            compiles.append([seconds for seconds, _ in loaded])
            for _ in range(RUNS):
                runs.append([each.submit(baseline_worker.run).result() for each in (ours, theirs)])
    mine, other = map(statistics.median, zip(*runs, strict=True))
    show(work, mine, "The baseline", other, 1.1)
    mine, other = map(min, zip(*compiles, strict=True))
    show("Its fastest compilation", mine, "The baseline", other, 1.1)


def measure(folder: Path) -> None:
    packages = [str(Path(fm.__file__).parents[1]), str(Path(os.environ["FMT_BASELINE"]).resolve())]
    for work, (job, options) in list_jobs(folder).items():
        compare(work, job, options, packages)
