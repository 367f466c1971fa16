"""Times fmt-run and its peers by turns, and prints their ratios."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

ROUNDS = 3
Timer = Callable[[], list[float]]


def run_measured(command: Sequence[str | Path]) -> tuple[str, float]:
    """Returns what a command prints, and its peak memory in bytes."""
    # A child's peak starts at its parent's size, so a small process stands between.
    between = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    *lines, peak = subprocess.check_output(
        [sys.executable, "-c", between, *command], text=True
    ).splitlines()
    return "\n".join(lines), 1024.0 * int(peak)


@dataclass
class Job:
    """One model under fmt-run. Calling it times some runs."""

    model: Path
    flags: list[str] = field(default_factory=list)
    repeat: int = 10
    report: dict[str, Any] = field(default_factory=dict)
    peak: float = 0
    compile_times: list[float] = field(default_factory=list)

    @classmethod
    def write(cls, model: Path, ir: str, *arguments: np.ndarray) -> "Job":
        model.write_text(ir)
        named: dict[str, Any] = {f"arg{i}": x for i, x in enumerate(arguments)}
        np.savez(model.with_suffix(".npz"), **named)
        return cls(model, ["--input", str(model.with_suffix(".npz"))])

    def under(self, *flags: str) -> "Job":
        return Job(self.model, [*self.flags, *flags], self.repeat)

    def under_rule(self, **rule: Any) -> "Job":
        policy = self.model.with_name(f"policy{len(list(self.model.parent.iterdir()))}.json")
        policy.write_text(json.dumps({"rules": [rule]}))
        return self.under("--policy", str(policy))

    def execute(self, *flags: str | Path) -> None:
        report = self.model.with_suffix(".json")
        command: list[str | Path] = ["fmt-run", self.model, *self.flags, "--report", report, *flags]
        self.peak = run_measured(command)[1]
        self.report = json.loads(report.read_text())
        self.compile_times.append(self.report["timing"]["compile_s"])

    def __call__(self) -> list[float]:
        self.execute("--repeat", str(self.repeat + 1))
        return self.report["timing"]["run_s"][1:]

    def results(self) -> list[np.ndarray]:
        path = self.model.with_suffix(".out.npz")
        self.execute("--output", path)
        return list(np.load(path).values())


def timer(function: Callable[[], object], repeat: int = 10) -> Timer:
    def measure() -> list[float]:
        times = []
        for _ in range(repeat):
            start = time.perf_counter()
            function()
            times.append(time.perf_counter() - start)
        return times

    return measure


def take_turns(*timers: Timer, rounds: int = ROUNDS) -> list[float]:
    """The median time of each. Turns let a change in the machine's load reach them all."""
    times: list[list[float]] = [[] for _ in timers]
    for _ in range(rounds):
        for measure, seen in zip(timers, times, strict=True):
            time.sleep(0.2)  # The threads of the one before stop spinning.
            seen += measure()
    return [statistics.median(seen) for seen in times]


def show(
    work: str, ours: float, peer: str, theirs: float, target: float = 0, unit: str = "ms"
) -> None:
    """Prints one row. Times are in seconds and sizes in bytes; `target` is the highest ratio."""
    scale = {"ms": 1e3, "s": 1, "MiB": 2**-20, "": 1}[unit]
    ratio = ours / theirs
    goal = f"{target:g}, {'met' if ratio <= target else 'missed'}" if target else ""
    cells = [
        f"{value * scale:,.{int(value * scale < 100)}f} {unit}" if unit else f"{value:,}"
        for value in (ours, theirs)
    ]
    print(f"| {work} | {cells[0]} | {peer} | {cells[1]} | {ratio:.3g} | {goal} |", flush=True)


def relative_error(actual: Sequence[Any], expected: Sequence[Any]) -> float:
    ours, theirs = (
        np.concatenate([np.ravel(x) for x in side], dtype="f8") for side in (actual, expected)
    )
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))
