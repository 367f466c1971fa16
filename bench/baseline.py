"""Each route beside another build's fmt-run, which must give the same bits and counts."""

import os
import statistics
from pathlib import Path

import growth
import matmul
import rounding
import transformer
from harness import Job, show, take_turns

# Telling 10% from the machine's noise takes more turns than the other groups do.
ROUNDS = 7


def list_jobs(folder: Path) -> dict[str, Job]:
    step = transformer.export(folder)
    counted = step.under("--format=e6m9b31")
    identity, small = rounding.write(folder)[0], matmul.write(folder, 512)[0]
    contractions = {"op": "contraction"}
    jobs = {
        transformer.WORK: counted,
        "The step with `--no-counters`": counted.under("--no-counters"),
        "The step with `--histogram`": counted.under("--histogram"),
        "The step as written": step,
        "Ten times the layers": transformer.export(folder, layers=10).under("--format=e6m9b31"),
        "f32 matmul, 1024³": matmul.write(folder, 1024)[0],
        "Matmul with an `e6m9b31` accumulator": small.under_rule(
            match=contractions, inputs="e6m9b31", accumulate="e6m9b31"
        ),
        "Matmul on the `h100` unit": small.under_rule(
            match=contractions, inputs="f16", accumulate={"unit": "h100", "format": "f32"}
        ),
        "A chain of 1,000 scalar ops": growth.write_chain(folder, 1000),
    }
    for format in "e6m9b31", "e6m9b31:rounding=stochastic", "mxfp8_e4m3":
        jobs[f"Rounding to `{format}`"] = identity.under_rule(
            match={"op": "argument"}, result=format
        )
    return jobs


def compare(work: str, ours: Job, tool: str) -> None:
    theirs = ours.under()
    theirs.tool = tool
    for mine, other in zip(ours.results(), theirs.results(), strict=True):
        assert mine.tobytes() == other.tobytes(), f"{work}: the bits differ"
    assert ours.report["sites"] == theirs.report["sites"], f"{work}: the counts differ"
    run = take_turns(ours, theirs, rounds=ROUNDS)
    compile = [statistics.median(job.compile_times) for job in (ours, theirs)]
    show(work, run[0], "The baseline", run[1], 1.1)
    show("Its compile time", compile[0], "The baseline", compile[1], 1.1)


def measure(folder: Path) -> None:
    for work, job in list_jobs(folder).items():
        compare(work, job, os.environ["FMT_BASELINE"])
