"""Compares `dtype=` and `autocast=` with PyTorch in the real dtype, on pretrained models.

Prints the tables of docs/agreement.md. Downloads the weights from Hugging Face.
"""

import argparse
import copy
import math
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import fmt_mlir as fm
import timm
import torch
import transformers
from harness import relative_error
from PIL import Image

TEXT = (
    "Translate English to German: A float has a fixed number of bits, and its designer must share "
    "them out. More bits for the exponent reach smaller and larger numbers. More bits for the "
    "mantissa tell close numbers apart. A network in training needs both."
)
DTYPES = {"f16": torch.float16, "bf16": torch.bfloat16}
OPTIONS = ("dtype", "autocast")
# One input's error varies by a factor of two with the order of the sums, so several are pooled.
BATCHES = 4
WITH_GRADIENTS = ("distilgpt2", "resnet-18")

Batches = list[dict[str, torch.Tensor]]


def tokenize(name: str, length: int = 32) -> list[torch.Tensor]:
    tokens = transformers.AutoTokenizer.from_pretrained(name)(TEXT, return_tensors="pt").input_ids
    return [tokens[:, 4 * index :][:, :length] for index in range(BATCHES)]


def draw_pictures() -> list[torch.Tensor]:
    windows = ((-2 + index / 4, -1.5, 1, 1.5 - index / 4) for index in range(BATCHES))
    pictures = (Image.effect_mandelbrot((224, 224), each, 40).convert("RGB") for each in windows)
    prepare = timm.data.create_transform(224)
    return [prepare(each)[None] for each in pictures]


def load(kind: Any, name: str) -> Any:
    return kind.from_pretrained(name, dtype=torch.float32)


def load_decoder(name: str) -> tuple[Any, Batches]:
    return load(transformers.AutoModelForCausalLM, name), [{"input_ids": x} for x in tokenize(name)]


def load_t5(name: str) -> tuple[Any, Batches]:
    batches = [{"input_ids": x, "decoder_input_ids": x} for x in tokenize(name)]
    return load(transformers.AutoModelForSeq2SeqLM, name), batches


def load_whisper(name: str) -> tuple[Any, Batches]:
    extract = transformers.AutoFeatureExtractor.from_pretrained(name)
    time, batches = torch.arange(80000) / 16000, []
    for index, tokens in enumerate(tokenize(name)):
        sweep = torch.sin(time * time * 300 * (index + 1)) * torch.sin(time * 9) / 4
        features = extract(sweep.numpy(), sampling_rate=16000, return_tensors="pt").input_features
        batches.append({"input_features": features, "decoder_input_ids": tokens})
    return load(transformers.AutoModelForSpeechSeq2Seq, name), batches


def load_dino(name: str) -> tuple[Any, Batches]:
    return load(transformers.AutoModel, name), [{"pixel_values": x} for x in draw_pictures()]


def load_resnet(name: str) -> tuple[Any, Batches]:
    return timm.create_model(f"hf_hub:{name}", pretrained=True), [{"x": x} for x in draw_pictures()]


MODELS: dict[str, tuple[Callable[[str], tuple[Any, Batches]], str]] = {
    "distilgpt2": (load_decoder, "distilbert/distilgpt2"),
    "SmolLM2-135M": (load_decoder, "HuggingFaceTB/SmolLM2-135M"),
    "flan-t5-small": (load_t5, "google/flan-t5-small"),
    "whisper-tiny": (load_whisper, "openai/whisper-tiny"),
    "dinov2-small": (load_dino, "facebook/dinov2-small"),
    "resnet-18": (load_resnet, "timm/resnet18.a1_in1k"),
}


def run(
    model: Any, batches: Batches, differentiates: bool, dtype: Any = None, autocast: Any = None
) -> dict[str, list[torch.Tensor]]:
    """The first result of each batch, and the gradients of a cross entropy of those."""
    results: dict[str, list[torch.Tensor]] = {"results": [], "gradients": []}
    for batch in batches:
        cast = {key: x.to(dtype) if x.is_floating_point() else x for key, x in batch.items()}
        with (
            torch.set_grad_enabled(differentiates),
            torch.autocast("cpu", autocast, bool(autocast)),
        ):
            output = model(**cast)
        output = (output if torch.is_tensor(output) else output[0]).float()
        results["results"].append(output.detach())
        if differentiates:
            labels = batch["input_ids"].roll(-1)[0] if "input_ids" in batch else torch.tensor([7])
            loss = torch.nn.functional.cross_entropy(output.flatten(0, -2), labels)
            slopes = torch.autograd.grad(loss, list(model.parameters()))
            # Every tenth element tells as much, in less memory.
            results["gradients"] += [each.flatten()[::10].float().clone() for each in slopes]
    return {key: values for key, values in results.items() if values}


def compare(title: str, model: Any, batches: Batches) -> bool:
    """Prints the rows of one model, and tells whether all of them agree."""
    differentiates, agrees = title in WITH_GRADIENTS, True
    exact = run(model, batches, differentiates)
    rows: dict[str, list[str]] = defaultdict(list)
    for option in OPTIONS:
        for name, dtype in DTYPES.items():
            if option == "dtype":
                real = run(copy.deepcopy(model).to(dtype), batches, differentiates, dtype)
            else:
                real = run(model, batches, differentiates, autocast=dtype)
            options: Any = {option: name}
            ours = run(fm.emulate(model, **options), batches, differentiates)
            for key in exact:
                mine, theirs = (relative_error(each[key], exact[key]) for each in (ours, real))
                pairs = zip(ours[key], real[key], strict=True)
                same = all(torch.equal(x.isfinite(), y.isfinite()) for x, y in pairs)
                agrees &= same and not (mine < theirs / 2 or mine > theirs * 2)
                cell = f"{mine / theirs:.2f} of {theirs:.1e}".replace("e-0", "e-")
                row = title if key == "results" else f"{title}, {key}"
                rows[row].append("NaN in both" if same and math.isnan(theirs) else cell)
    for row, cells in rows.items():
        print(f"| {row} | {' | '.join(cells)} |", flush=True)
    return agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=", ".join(MODELS))
    titles = parser.parse_args().models or list(MODELS)
    if unknown := set(titles) - MODELS.keys():
        parser.error(f"unknown model {min(unknown)}")
    warnings.filterwarnings("error", ".*without emulation", fm.EmulationWarning)
    columns = [f'`{option}="{name}"`' for option in OPTIONS for name in DTYPES]
    print(f"| Model | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    failed = []
    for title in titles:
        loader, name = MODELS[title]
        model, batches = loader(name)
        if not compare(title, model.eval(), batches):
            failed.append(title)
    if failed:
        sys.exit(f"These disagree with the real dtype: {', '.join(failed)}")


if __name__ == "__main__":
    main()
