"""A short run of Adam on distilgpt2, with the gradients that a large batch would meet."""

from pathlib import Path
from typing import Any

import language_model as lm
import torch
from gradient_error import SCALED

NAME, POWER = "distilgpt2", 22
STEPS, SEEDS, HELD_OUT, RATE = 30, 3, 8, 5e-5
FACTOR = lm.LENGTH / 2**POWER


@torch.no_grad()
def _evaluate(model: Any, passages: Any) -> float:
    return sum(lm.compute_loss(model, each).item() for each in passages) / len(passages)


def _train(model: Any, passages: Any, is_scaled: bool) -> int:
    """Gives the number of steps that the scale had to skip."""
    # Adam ignores a factor in the gradients, apart from its epsilon.
    adam = torch.optim.Adam(model.parameters(), RATE, eps=1e-8 * FACTOR, fused=True)
    # A long run would have found its scale by now.
    start = lm.find_largest_factor(model, passages[0]) / FACTOR / 2 if is_scaled else 1
    scaler = torch.amp.GradScaler("cpu", start, growth_interval=STEPS, enabled=is_scaled)
    skipped = 0
    for passage in passages:
        adam.zero_grad()
        scaler.scale(lm.compute_loss(model, passage) * FACTOR).backward()
        scale = scaler.get_scale()
        scaler.step(adam)
        scaler.update()
        skipped += scaler.get_scale() < scale
    return skipped


def measure(setting: str, text: Path) -> dict[str, Any]:
    """The held-out loss, in f32. A seed chooses the passages, which all settings share."""
    model, passages = lm.load(NAME), lm.read_passages(NAME, text, 10 * HELD_OUT)
    training, rest = passages.tensor_split([len(passages) * 9 // 10])
    held_out = rest[:: len(rest) // HELD_OUT][:HELD_OUT]
    emulated = lm.emulate(model, "f16" if setting == SCALED else setting)
    start = {name: each.clone() for name, each in model.state_dict().items()}
    result: dict[str, Any] = {"before": _evaluate(model, held_out), "after": [], "skipped": []}
    for seed in range(SEEDS):
        model.load_state_dict(start)
        order = torch.randperm(len(training), generator=torch.Generator().manual_seed(seed))
        result["skipped"].append(_train(emulated, training[order[:STEPS]], setting == SCALED))
        result["after"].append(_evaluate(model, held_out))
    return result
