"""distilgpt2, forward and backward: its time, its first call and its memory.

Downloads the weights from Hugging Face. As a script, it prints the time of one route's first call.
"""

import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fmt_mlir as fm
import torch
import transformers
from harness import relative_error, run_measured, show, take_turns, timer

ROUTES: dict[str, Callable[[Any], Any]] = {
    "ours": lambda model: fm.emulate(model, dtype="e6m9b31", history=1),
    "eager": lambda model: model,
    "aot_eager": lambda model: torch.compile(model, backend="aot_eager"),
}


def load() -> Any:
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    model.config.use_cache = False
    return model.eval()


def step(model: Any) -> list[Any]:
    tokens = torch.arange(0, 128 * 389, 389)[None]
    model.zero_grad()
    model(tokens, labels=tokens).loss.backward()
    return [each.grad for each in model.parameters()]


def start(route: str) -> tuple[float, float]:
    """The time of the first call in a new process, and the peak memory of three calls."""
    seconds, peak = run_measured([sys.executable, __file__, route])
    return float(seconds), peak


def measure(folder: Path) -> None:
    os.environ["FMT_MLIR_CACHE"] = str(folder)
    (cold, peak), (warm, _), (traced, _), (_, eager_peak) = map(
        start, ("ours", "ours", "aot_eager", "eager")
    )
    model = load()
    emulated = ROUTES["ours"](model)
    assert 1e-4 < relative_error(step(emulated), step(model)) < 0.1
    ours, theirs = take_turns(timer(lambda: step(emulated), 4), timer(lambda: step(model), 4))
    peer = '`torch.compile(backend="aot_eager")`'
    show("distilgpt2, 128 tokens, forward and backward", ours, "PyTorch, eager f32", theirs, 1.1)
    show("Its first call", cold, peer, traced, 1.5, "s")
    show("The same with a warm disk cache", warm, peer, traced, 1.2, "s")
    show("Its peak memory", peak, "PyTorch, eager f32", eager_peak, 1.5, "MiB")


if __name__ == "__main__":
    wrap = functools.cache(functools.partial(ROUTES[sys.argv[1]], load()))
    print(timer(lambda: step(wrap()), 3)()[0])
