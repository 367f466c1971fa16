"""How far one format's gradients are from those of f32, for each size of a batch."""

import math
from pathlib import Path
from typing import Any

import language_model as lm

POWERS = 7, 15, 19, 22, 26
"""A batch has two to these powers of tokens."""
TEXTS = 3
SCALED = "f16, dynamic scale"


def _compare(model: Any, passage: Any, factor: float, exact: list[Any]) -> dict[str, float]:
    pairs = list(zip(lm.differentiate(model, passage, factor), exact, strict=True))
    wrong = math.hypot(*((ours / factor - theirs).norm().item() for ours, theirs in pairs))
    error = wrong / math.hypot(*(each.norm().item() for each in exact))
    totals = model.report.totals
    return {
        "error": error if math.isfinite(error) else math.inf,
        "underflow": totals["underflow"] / totals["total"],
        "overflow": totals["overflow"],
        "factor": factor,
    }


def measure(name: str, format: str, text: Path) -> dict[str, list[Any]]:
    """For each setting, a list with a row for each text, which has an entry for each of POWERS."""
    model, passages = lm.load(name), lm.read_passages(name, text, TEXTS)
    emulated, rows, scaled = lm.emulate(model, format), [], []
    for passage in passages[:: len(passages) // TEXTS][:TEXTS]:
        exact = lm.differentiate(model, passage, 1)
        rows.append([_compare(emulated, passage, lm.LENGTH / 2**n, exact) for n in POWERS])
        if format == "f16":
            # The scale makes up for any size of the batch.
            factor = lm.find_largest_factor(emulated, passage)
            scaled.append([_compare(emulated, passage, factor, exact)] * len(POWERS))
    return {format: rows} | ({SCALED: scaled} if scaled else {})
