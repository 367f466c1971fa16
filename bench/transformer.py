"""A transformer's training step, emulated and counted, beside JAX."""

import functools
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fmt_mlir as fm
import gfloat
import jax
import jax_step
from harness import Job, relative_error, run_measured, show, take_turns, timer
from rounding import E6M9B31

WORK = "Transformer step, `e6m9b31`, all counts"


def export(folder: Path, layers: int = 1, batch: int = 1) -> Job:
    function, arguments = jax_step.build(layers, batch)
    model = folder / f"step-{layers}-{batch}.mlir"
    return Job(model, ["--input", str(fm.export(model, function, *arguments))])


def call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Callable[[], Any]:
    jax.block_until_ready(function(*arguments))
    return lambda: jax.block_until_ready(function(*arguments))


def measure(folder: Path) -> None:
    function, arguments = jax_step.build()
    plain = call(jax.jit(function), arguments)
    step = export(folder)
    counted = step.under("--format=e6m9b31")
    expected = jax.tree.leaves(plain())[1:]
    assert relative_error(step.results()[1:], expected) < 1e-5
    assert 1e-4 < relative_error(counted.results()[1:], expected) < 2e-2

    theirs, ours, uncounted, sampled, python = take_turns(
        timer(plain),
        counted,
        counted.under("--no-counters"),
        counted.under("--histogram"),
        timer(call(fm.emulate(function, format="e6m9b31"), arguments)),
    )
    show(WORK, ours, "JAX, plain f32", theirs, 0.4)
    show("The same", ours, "`--no-counters`", uncounted, 1.15)
    show("The same with `--histogram`", sampled, "Without", ours, 1.5)
    show("The same from Python", python, "`fmt-run`", ours, 1.1)

    printed, peak = run_measured([sys.executable, jax_step.__file__])
    compile_time = statistics.median(counted.compile_times)
    show("Its compile time", compile_time, "JAX, plain f32", float(printed), 2, "s")
    show("Its peak memory", counted.peak, "JAX, plain f32", peak, 1, "MiB")

    for what, vary in ("16 biases", "bias=26..41"), ("16 mantissa widths", "mantissa=5..20"):
        sweep = ["fmt-lab", "sweep", "e6m9b31", "--vary", vary, "--model", step.model, *step.flags]
        run = functools.partial(subprocess.run, sweep, check=True, stdout=subprocess.DEVNULL)
        whole, once = take_turns(timer(run, 1), timer(counted.execute, 1))
        show(f"A sweep of {what}", whole, "One compile and run", once, 3, "s")


def measure_inside_jit(_: Path) -> None:
    function, arguments = jax_step.build()
    arguments, loss = jax.device_put(arguments), function.__wrapped__  # type: ignore[attr-defined]
    emulated = fm.emulate(function, format="e6m9b31")
    split = jax.value_and_grad(fm.emulate(loss, format="e6m9b31"))
    calls = [call(each, arguments) for each in (emulated, jax.jit(emulated), jax.jit(split))]
    for other in calls[1:]:
        assert relative_error(jax.tree.leaves(other()), jax.tree.leaves(calls[0]())) == 0
    direct, jitted, differentiated = take_turns(*(timer(each, 3) for each in calls), rounds=20)
    show("The step under an outer `jax.jit`", jitted, "The direct call", direct, 1.1)
    show("With `grad` outside too", differentiated, "The direct call", direct)


def measure_scaling(folder: Path) -> None:
    sizes = {"": (1, 1), "layers": (10, 1), "batch": (1, 10)}
    jobs = {name: export(folder, *size).under("--format=e6m9b31") for name, size in sizes.items()}
    for job in jobs.values():
        job.repeat = 3
    times = dict(zip(jobs, take_turns(*jobs.values()), strict=True))
    base = jobs.pop("")
    for name, job in jobs.items():
        compile_times = [statistics.median(each.compile_times) for each in (job, base)]
        show(f"Ten times the {name}: run time", times[name], "The step", times[""], 12)
        show("Its compile time", compile_times[0], "The step", compile_times[1], 12, "s")
        show("Its peak memory", job.peak, "The step", base.peak, 12, "MiB")


def measure_jax_emulation(folder: Path) -> None:
    """JAX takes minutes to compile these."""
    function, arguments = jax_step.build()
    peers = {
        "JAX with `reduce_precision` and four counts": lambda x: jax.lax.reduce_precision(x, 6, 9),
        "JAX with gfloat and four counts": lambda x: gfloat.round_ndarray(E6M9B31, x),
    }
    counted = export(folder).under("--format=e6m9b31")
    for name, round in peers.items():
        peer = call(jax.jit(jax_step.round_everywhere(function, round)), arguments)
        assert relative_error(counted.results()[1:], peer()[0][1:]) < 3e-2
        ours, theirs = take_turns(counted, timer(peer, 3))
        show(WORK, ours, name, theirs)
