"""The transformer's training step at 16 times its batch, on a GPU, beside JAX there."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import fmt_mlir as fm
import jax
import jax_step
from harness import Job, Timer, relative_error, show, take_turns, timer

BATCH = 16


def measure(folder: Path) -> None:
    function, arguments = jax_step.build(batch=BATCH)
    arguments = jax.device_put(arguments)

    def time_calls(model: Callable[..., Any]) -> Timer:
        for _ in range(3):
            jax.block_until_ready(model(*arguments))
        return timer(lambda: jax.block_until_ready(model(*arguments)))

    emulated, on_cpu = (fm.emulate(function, format="e6m9b31", device=x) for x in ("cuda", "cpu"))
    results = [jax.tree.leaves(each(*arguments)) for each in (emulated, on_cpu)]
    assert relative_error(*results) == 0 and emulated.report.sites == on_cpu.report.sites

    exact = jax.jit(jax.default_matmul_precision("highest")(function))
    assert 1e-4 < relative_error(results[0][1:], jax.tree.leaves(exact(*arguments))[1:]) < 2e-2
    model = folder / "step.mlir"
    inputs = fm.export(model, function, *arguments)
    ours, alone, plain, without_tf32 = take_turns(
        time_calls(jax.jit(emulated)),
        Job(model, ["--input", str(inputs), "--format=e6m9b31", "--device=cuda"]),
        time_calls(jax.jit(function)),
        time_calls(exact),
    )
    work = "Transformer step, 16 times the batch, `e6m9b31`, all counts"
    show(work, ours, "JAX, plain f32", plain, 1.5)
    show("The same", ours, "JAX, without TF32", without_tf32)
    show("The same", ours, "Its kernels alone, by `fmt-run`", alone)
