"""Prints what each recipe does to SmolLM2-135M on the text file that FMT_TEXT names.

Downloads the weights from Hugging Face. Arguments choose recipes.
"""

import math
import os
import sys
from pathlib import Path
from typing import Any

import fmt_mlir as fm
import torch
import transformers

NAME = "HuggingFaceTB/SmolLM2-135M"
LENGTH, WINDOWS, WINDOWS_WITH_GRADIENTS = 256, 8, 2


def read_windows(path: Path) -> Any:
    """Evenly spread over the text. The first only starts the histories of delayed scaling."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    ids = tokenizer(path.read_text(encoding="utf-8"), return_tensors="pt", verbose=False).input_ids[
        0
    ]
    if len(ids) < LENGTH * (WINDOWS + 1):
        sys.exit(f"{path} has {len(ids)} tokens, and {LENGTH * (WINDOWS + 1)} are needed")
    starts = torch.linspace(0, len(ids) - LENGTH, WINDOWS + 1).long()
    return [ids[None, start : start + LENGTH] for start in starts]


def run(model: Any, windows: Any) -> tuple[float, Any, Any]:
    """Gives the perplexity, the logarithms of the probabilities, and the gradients."""
    losses, logs = [], []
    for number, tokens in enumerate(windows):
        if number <= 1:
            model.zero_grad()
        result = model(tokens, labels=tokens)
        if number <= WINDOWS_WITH_GRADIENTS:
            result.loss.backward()
        losses.append(result.loss.item())
        logs.append(result.logits[0].detach().log_softmax(-1))
    gradients = torch.cat([each.grad.flatten() for each in model.parameters()])
    return math.exp(sum(losses[1:]) / WINDOWS), torch.cat(logs[1:]), gradients


def main() -> None:
    text = Path(os.environ.get("FMT_TEXT", ""))
    if not text.is_file():
        sys.exit("set FMT_TEXT to a text file, such as WikiText-2's test set")
    model = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32).eval()
    model.config.use_cache = False
    windows = read_windows(text)
    perplexity, logs, gradients = run(model, windows)
    print("| Recipe | Perplexity | KL | Error of the gradients |\n|---|--:|--:|--:|")
    print(f"| None | {perplexity:.2f} | | |", flush=True)
    for name in sys.argv[1:] or fm.lab.recipe()["recipes"]:
        perplexity, own_logs, own = run(fm.emulate(model, recipe=name, history=1), windows)
        kl = (logs.exp() * (logs - own_logs)).sum(-1).mean()
        error = (
            torch.linalg.vector_norm(own - gradients, dtype=torch.float64)
            / gradients.double().norm()
        )
        print(f"| `{name}` | {perplexity:.2f} | {kl:.4f} | {error:.3f} |", flush=True)


if __name__ == "__main__":
    main()
