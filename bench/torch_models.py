"""Pretrained models' forward passes: eager in f32, and emulated and counted in bf16.

Downloads the weights from Hugging Face.
"""

import copy
import functools
import resource
import time
from collections.abc import Callable
from typing import Any

import fmt_mlir as fm
import timm
import torch
import transformers
from harness import relative_error, show, take_turns, timer


def compare(name: str, model: Any, batch: torch.Tensor, logits: Callable[[Any], Any]) -> None:
    backend = fm.torch_backend(format="bf16")
    emulated = torch.compile(model.eval(), backend=backend, fullgraph=True)
    start = time.perf_counter()
    result = logits(emulated(batch))
    first = time.perf_counter() - start
    assert 1e-4 < relative_error([result], [logits(model(batch))]) < 0.1

    ours, theirs = take_turns(timer(lambda: emulated(batch)), timer(lambda: model(batch)))
    show(f"{name}, forward, `bf16`, all counts", ours, "PyTorch, eager f32", theirs, 1.25)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    show("Its first call", first, "A fixed limit", 60, 1, "s")
    show("The peak memory of that process", peak, "A fixed limit", 3 * 2**30, 1, "MiB")


def compare_routes(name: str, model: Any, tokens: torch.Tensor) -> None:
    """`dtype=` and `proxy=` beside `format=`, all in one format."""
    format, exact = "e6m9b31", model(tokens).logits
    routes = {
        "format": fm.emulate(model, format=format),
        "dtype": fm.emulate(model, dtype=format),
        "proxy": fm.emulate(copy.deepcopy(model).half(), proxy={"f16": format}),
    }
    for route in routes.values():
        assert 1e-5 < relative_error([route(tokens).logits], [exact]) < 0.01
    timers = (timer(functools.partial(each, tokens)) for each in (model, *routes.values()))
    eager, plain, *others = take_turns(*timers)
    show(f'{name}, `format="{format}"`', plain, "PyTorch, eager f32", eager)
    for option, seconds in zip(list(routes)[1:], others, strict=True):
        show(f"The same with `{option}=`", seconds, "`format=`", plain, 1.25)


def measure(_: object) -> None:
    torch.manual_seed(0)
    with torch.no_grad():
        resnet = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True)
        compare("ResNet-18, one image", resnet, torch.randn(1, 3, 224, 224), lambda out: out)
        gpt = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
        tokens = torch.randint(gpt.config.vocab_size, (1, 128))
        compare("distilgpt2, 128 tokens", gpt, tokens, lambda out: out.logits)
        compare_routes("distilgpt2, 128 tokens", gpt, tokens)
        compare_routes("distilgpt2, one token", gpt, tokens[:, :1])
