"""Finds where flan-t5-small fails in f16, and cures it. docs/pretrained.md has the results.

Downloads the weights from Hugging Face. Needs PyTorch, torch-mlir, transformers and fmt_mlir.
"""

import inspect
from pathlib import Path
from typing import Any

import fmt_mlir as fm
import torch
import transformers

NAME = "google/flan-t5-small"
TEXT = "translate English to German: The house is wonderful."


def find_lines(model: Any, text: str) -> list[str]:
    """The lines of the model's source file that hold `text`, as a rule names them."""
    path = Path(inspect.getfile(type(model)))
    lines = enumerate(path.read_text().splitlines(), start=1)
    return [f"{path.name}:{number}" for number, line in lines if text in line]


def main() -> None:
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(NAME, dtype=torch.float32).eval()
    tokens = transformers.AutoTokenizer.from_pretrained(NAME)(TEXT, return_tensors="pt").input_ids
    residual_stream = find_lines(model, "hidden_states + self.dropout")
    policy = fm.Policy(
        rules=[
            {"match": {"module": "*.wo"}, "keep": True},
            {"match": {"line": residual_stream}, "keep": True},
        ]
    )
    for title, half in {
        "As it is": fm.emulate(model, dtype="f16", compare=True),
        "With the rules": fm.emulate(model, dtype="f16", compare=True, policy=policy),
        "And via bf16": fm.emulate(model, dtype="f16", compare=True, policy=policy, via="bf16"),
    }.items():
        with torch.no_grad():
            half(tokens, decoder_input_ids=tokens)
        print(f"== {title}\n{half.report}")


if __name__ == "__main__":
    main()
