"""distilgpt2, forward and backward, under vendors' recipes.

Downloads the weights from Hugging Face.
"""

import copy
import functools
from typing import Any

import fmt_mlir as fm
import torch
import transformers
from harness import relative_error, show, take_turns, timer
from torchao.float8 import Float8LinearConfig, convert_to_float8_training


def load_with_linears() -> Any:
    """torchao converts only `nn.Linear`."""
    model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    for name, layer in list(model.named_modules()):
        if type(layer).__name__ == "Conv1D":
            linear = torch.nn.Linear(*layer.weight.shape)
            linear.weight.data, linear.bias = layer.weight.data.T.contiguous(), layer.bias
            model.set_submodule(name, linear)
    model.config.use_cache = False
    return model.eval()


def step(model: Any, tokens: Any) -> Any:
    model.zero_grad()
    model(tokens, labels=tokens).loss.backward()
    return [each.grad for each in model.parameters()]


def measure(_: object) -> None:
    torch.manual_seed(0)
    model = load_with_linears()
    tokens = torch.randint(model.config.vocab_size, (1, 128))
    config = Float8LinearConfig.from_recipe_name("rowwise")
    object.__setattr__(config, "emulate", True)
    theirs = convert_to_float8_training(
        copy.deepcopy(model), config=config, module_filter_fn=lambda _, name: name != "lm_head"
    )
    without_head = {"rules": [{"match": {"module": "lm_head"}}]}
    rowwise = fm.emulate(model, recipe="torchao-rowwise", policy=without_head)
    nvfp4 = fm.emulate(model, recipe="te-nvfp4")

    # One element that rounds the other way changes all that follows, so only errors can agree.
    exact = step(model, tokens)
    errors = [relative_error(step(each, tokens), exact) for each in (rowwise, theirs, nvfp4)]
    assert 0.7 < errors[0] / errors[1] < 1.4 and errors[0] < errors[2] < 10, errors
    timers = (timer(functools.partial(step, x, tokens), 3) for x in (rowwise, theirs, nvfp4, model))
    seconds = take_turns(*timers)
    work = "distilgpt2, forward and backward, `{}`, all counts"
    show(work.format("torchao-rowwise"), seconds[0], "torchao's emulation", seconds[1], 0.5)
    show(work.format("te-nvfp4"), seconds[2], "PyTorch, eager f32", seconds[3], 2)
