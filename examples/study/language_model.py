"""A pretrained language model whose one micro-batch stands for a batch of many tokens."""

import math
import sys
import warnings
from pathlib import Path
from typing import Any

import fmt_mlir as fm
import torch
import transformers

MODELS = {"distilgpt2": "distilbert/distilgpt2", "SmolLM2-135M": "HuggingFaceTB/SmolLM2-135M"}
LENGTH = 128


def load(name: str) -> Any:
    """Without dropout, so that only rounding sets two runs apart."""
    # The study counts and shows what these would say.
    warnings.simplefilter("ignore", fm.EmulationWarning)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = transformers.AutoModelForCausalLM.from_pretrained(MODELS[name], dtype=torch.float32)
    model.config.use_cache = False
    return model.eval()


def emulate(model: Any, format: str) -> Any:
    """The parameters stay in f32, as an optimiser's master weights do."""
    if format == "f32":
        return model
    return fm.emulate(model, dtype=format, threads=torch.get_num_threads(), history=1)


def read_passages(name: str, path: Path, least: int) -> Any:
    """The text, as rows of LENGTH tokens."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODELS[name])
    ids = torch.tensor(tokenizer(path.read_text(encoding="utf-8-sig"), verbose=False).input_ids)
    if len(ids) < least * LENGTH:
        sys.exit(f"{path} has {len(ids):,} tokens, and the study needs {least * LENGTH:,}")
    return ids[: len(ids) // LENGTH * LENGTH].view(-1, LENGTH)


def compute_loss(model: Any, passage: Any) -> Any:
    """In f32, as are the factors that it gets. The gradient of the logits is the first to round."""
    logits = model(passage[None]).logits[0]
    return torch.nn.functional.cross_entropy(logits[:-1], passage[1:])


def differentiate(model: Any, passage: Any, factor: float) -> list[Any]:
    """The gradients of the loss times `factor`."""
    model.zero_grad()
    (compute_loss(model, passage) * factor).backward()
    return [each.grad for each in model.parameters()]


def find_largest_factor(model: Any, passage: Any) -> float:
    """The power of two at which a dynamic scale settles: the largest with finite gradients."""
    low, high = -8, 24
    while high - low > 1:
        middle = (low + high) // 2
        is_finite = all(x.isfinite().all() for x in differentiate(model, passage, 2.0**middle))
        low, high = (middle, high) if is_finite else (low, middle)
    return math.ldexp(1, low)
