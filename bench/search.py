"""Trials beside their policies and beside hooks, and `tune` beside a per-layer gradient score.

Downloads the weights from Hugging Face. Tuning reads the text file that FMT_TEXT names.
"""

import functools
import os
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import fmt_mlir as fm
import numpy as np
import torch
import transformers
from fmt_mlir._trials import Subject, Trials
from harness import show, take_turns, timer

FORMATS = ["nvfp4", "mxfp8_e4m3", "bf16"]
WIDTHS = np.array([4.5, 8.25, 16])


def load(name: str) -> Any:
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    model.config.use_cache = False
    return model.eval()


def prepare(model: Any, tokens: Any, formats: list[str], **options: Any) -> Trials:
    """No public function runs given trials, so this is what `blame` and `tune` use."""
    subject = Subject(model, [([tokens], {})], "norm", {})
    return Trials(subject, {"counters": False, **options}, list(map(fm.Format, formats)))  # type: ignore[typeddict-item]


def compare_trial(work: str, trials: Trials, trial: list[int], model: Any, **options: Any) -> None:
    subject = trials._subject
    alone = fm.emulate(model, counters=False, **options)
    assert next(trials.measure([trial])) == subject.measure(alone) > 0
    ours, theirs = take_turns(
        timer(lambda: next(trials.measure([trial])), 5), timer(lambda: subject.measure(alone), 5)
    )
    show(work, ours, "Its policy, compiled alone", theirs, 1.3)


def try_with_hooks(model: Any, tokens: Any, layers: list[str], format: str) -> Iterator[float]:
    reference = model(tokens).logits
    for name in layers:
        layer = model.get_submodule(name)
        weight, layer.weight.data = layer.weight.data, fm.round(layer.weight.data, format)
        hook = layer.register_forward_pre_hook(lambda _, given: fm.round(given[0], format))
        yield float((model(tokens).logits - reference).norm() / reference.norm())
        hook.remove()
        layer.weight.data = weight


def measure_trials(_: object) -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    model = load("distilbert/distilgpt2")
    tokens = torch.randint(model.config.vocab_size, (1, 128))
    layers = [name for name, x in model.named_modules() if type(x).__name__ == "Conv1D"]
    linear = {"op": "contraction", "class": "Conv1D"}

    start = time.perf_counter()
    trials = prepare(model, tokens, [], policy={"rules": [{"match": linear, "inputs": "f8E5M2"}]})
    owners = [point["modules"][0] for point in trials.points]
    ours = list(trials.measure([[int(owner == name) for owner in owners] for name in layers]))
    middle = time.perf_counter()
    theirs = list(try_with_hooks(model, tokens, layers, "f8E5M2"))
    end = time.perf_counter()
    np.testing.assert_allclose(ours, theirs, rtol=0.1)
    work = f"Each of distilgpt2's {len(layers)} linear layers, with tracing and compilation"
    show(work, middle - start, "Hooks around `fm.round`", end - middle, 1, "s")

    trials = prepare(model, tokens, [], dtype="bf16")
    rounds = [".mlp" not in point["names"][0] for point in trials.points]
    policy = {"rules": [{"match": {"name": "*.mlp*"}, "keep": True}]}
    work = "A trial of `blame`: distilgpt2 in `bf16`, with its MLPs kept"
    compare_trial(work, trials, list(map(int, rounds)), model, dtype="bf16", policy=policy)

    rule = {"match": {"op": "contraction"}, "inputs": "f32"}
    trials = prepare(model, tokens, FORMATS, policy={"rules": [rule]})
    policy = {"rules": [rule | {"inputs": ["mxfp8_e4m3", "nvfp4"]}]}
    work = "A trial of `tune`: distilgpt2 in `mxfp8_e4m3` times `nvfp4`"
    compare_trial(work, trials, [2 - x["input"] for x in trials.points], model, policy=policy)


def score_layers(model: Any, batches: list[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """For each linear layer and format: the sum of (dL/dy * (y_q - y))^2, and the bits.

    That is the score of the `gradient` method of NVIDIA's Model-Optimizer.
    """
    layers = {name: x for name, x in model.named_modules() if isinstance(x, torch.nn.Linear)}
    products = [
        fm.emulate(
            lambda x, w: x @ w.T,
            policy={"rules": [{"match": {"op": "contraction"}, "inputs": each}]},
            counters=False,
            history=1,
        )
        for each in FORMATS
    ]
    scores = {name: np.zeros(len(FORMATS)) for name in layers}
    bits, seen = {}, []

    def note(name: str, _: Any, given: Any, result: Any) -> None:
        result.retain_grad()
        seen.append((name, given[0], result))

    for tokens in batches:
        hooks = [
            x.register_forward_hook(functools.partial(note, name)) for name, x in layers.items()
        ]
        with torch.enable_grad():
            model(tokens, labels=tokens).loss.backward()
        for name, x, y in seen:
            weight = layers[name].weight.detach()
            rounded = (each(x.detach()[0], weight) for each in products)
            scores[name] += [float((y.grad * (each - y)).square().sum()) for each in rounded]
            bits[name] = WIDTHS * (weight.numel() + x.numel())
        for each in hooks:
            each.remove()
        seen.clear()
        model.zero_grad()
    return scores, bits


def choose_by_score(scores: dict[str, Any], bits: dict[str, Any], budget: float) -> fm.Policy:
    """The least sum of scores within the budget. Layers that share an input share a format."""
    groups: dict[str, list[str]] = {}
    for name in scores:
        groups.setdefault(re.sub(r"\b([qkv]|gate|up)_proj", "", name), []).append(name)
    cost, size = (
        np.array([sum(table[x] for x in each) for each in groups.values()])
        for table in (scores, bits)
    )
    # A knapsack, in steps of a thousandth of a bit for each element.
    elements = size[:, 0].sum() / WIDTHS[0]
    extra = np.round(1000 * (size - size[:, :1]) / elements).astype(int)
    best = [(0.0, list[int]())] * (round(1000 * (budget - WIDTHS[0])) + 1)
    for costs, steps in zip(cost, extra, strict=True):
        best = [
            min(
                (best[room - step][0] + costs[choice], [*best[room - step][1], choice])
                for choice, step in enumerate(steps)
                if step <= room
            )
            for room in range(len(best))
        ]
    chosen = best[-1][1]
    rules = [
        {"match": {"op": "contraction", "module": names}, "inputs": FORMATS[choice]}
        for names, choice in zip(groups.values(), chosen, strict=True)
    ]
    return fm.Policy(rules=rules)


def measure_tuning(_: object) -> None:
    name, budget, length = "HuggingFaceTB/SmolLM2-135M", 6, 128
    torch.set_grad_enabled(False)
    model, tokenizer = load(name), transformers.AutoTokenizer.from_pretrained(name)
    text = Path(os.environ["FMT_TEXT"]).read_text(encoding="utf-8")
    tokens = tokenizer(text[:400_000], return_tensors="pt").input_ids
    first, *held_out = (each[:, :length] for each in tokens.chunk(33, 1))

    start = time.perf_counter()
    tuned = fm.tune(
        model, [first], formats=FORMATS, max_bits=budget, match={"class": "Linear"}, metric="kl"
    )
    show(
        f"Tuning SmolLM2-135M to {budget} bits, on {length} tokens",
        time.perf_counter() - start,
        "A fixed limit",
        900,
        1,
        "s",
    )
    assert tuned.met and tuned.bits > budget - 0.01

    def measure_kl(policy: fm.Policy) -> float:
        emulated: Callable[..., Any] = fm.emulate(model, policy=policy, counters=False, history=1)
        pairs = ((f(x).logits[0].log_softmax(-1) for f in (emulated, model)) for x in held_out)
        kl = functools.partial(torch.nn.functional.kl_div, reduction="batchmean", log_target=True)
        return round(float(np.mean([kl(*pair) for pair in pairs])), 4)

    theirs = measure_kl(choose_by_score(*score_layers(model, [first]), budget))
    show(
        f"Its KL on {len(held_out)} other passages",
        measure_kl(tuned.policy),
        "Model-Optimizer's `gradient` method",
        theirs,
        1,
        "",
    )
