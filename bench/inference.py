"""Pretrained models with frozen weights, beside eager mode in f32.

Downloads the weights from Hugging Face.
"""

from typing import Any

import fmt_mlir as fm
import real_models
import torch
import transformers
from dispatch_mode import RoundResults
from harness import relative_error, show, take_turns, timer

FORMAT, EAGER = "e6m9b31", "PyTorch, eager f32"


def compare(name: str, model: Any, batch: dict[str, Any], target: float, repeat: int = 10) -> float:
    """Gives our time."""

    def run(module: Any) -> Any:
        result = module(**batch)
        return result if torch.is_tensor(result) else result[0]

    frozen = fm.emulate(model.eval(), dtype=FORMAT, frozen=True, history=1)
    assert 1e-5 < relative_error([run(frozen)], [run(model)]) < 0.05
    ours, theirs = take_turns(timer(lambda: run(frozen), repeat), timer(lambda: run(model), repeat))
    plain = fm.emulate(model, dtype=FORMAT)
    assert torch.equal(run(frozen), run(plain)) and frozen.report.totals == plain.report.totals
    show(name, ours, EAGER, theirs, target)
    return ours


def compare_with_dispatch_mode(model: Any, tokens: Any, ours: float) -> None:
    mode = RoundResults(6, 9, 31)

    def run() -> Any:
        with mode:
            return model(tokens).logits

    assert 1e-5 < relative_error([run()], [model(tokens).logits]) < 0.05 and mode.counts["inexact"]
    [theirs] = take_turns(timer(run, 2))
    show("The same", ours, "A `TorchDispatchMode` that rounds and counts", theirs)


@torch.no_grad()
def measure(_: object) -> None:
    torch.manual_seed(0)
    gpt = real_models.load(transformers.AutoModelForCausalLM, "distilbert/distilgpt2")
    tokens = torch.randint(gpt.config.vocab_size, (1, 128))
    ours = compare("distilgpt2, 128 tokens", gpt, {"input_ids": tokens}, 0.9)
    compare_with_dispatch_mode(gpt, tokens, ours)
    compare("distilgpt2, one token", gpt, {"input_ids": tokens[:, :1]}, 0.75)
    for name, load, source, repeat in (
        ("ResNet-18, one image", real_models.load_resnet, "timm/resnet18.a1_in1k", 10),
        ("dinov2-small, one image", real_models.load_dino, "facebook/dinov2-small", 4),
        ("whisper-tiny, 30 s and 32 tokens", real_models.load_whisper, "openai/whisper-tiny", 2),
    ):
        model, batches = load(source)
        compare(name, model, batches[0], 1, repeat)


def measure_generation(_: object) -> None:
    name = "HuggingFaceTB/SmolLM2-135M"
    model = real_models.load(transformers.AutoModelForCausalLM, name).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    frozen = fm.emulate(model, dtype=FORMAT, frozen=True, history=1)

    def generate(module: Any, text: str = "A float has a fixed number of", **more: Any) -> Any:
        prompt = tokenizer(text, return_tensors="pt")
        return module.generate(
            **prompt, min_new_tokens=32, max_new_tokens=32, pad_token_id=0, **more
        )

    [first] = timer(lambda: generate(frozen, "Once upon a time"), 1)()
    # Two runs part at the first near tie, so eager mode reads our tokens.
    made = generate(frozen, output_logits=True, return_dict_in_generate=True)
    with torch.no_grad():
        exact = model(made.sequences[:, :-1]).logits[0, -32:]
    assert 1e-5 < relative_error([torch.cat(made.logits)], [exact]) < 0.05
    ours, theirs = take_turns(timer(lambda: generate(frozen), 1), timer(lambda: generate(model), 1))
    show("SmolLM2-135M, `generate()` of 32 tokens", ours, EAGER, theirs, 1)
    show("Its first call", first, "The later ones", ours, unit="s")
    programs = len(frozen._engine.programs)
    show("Its compilations, for two prompts", programs, "A fixed limit", 3, 1, "")
