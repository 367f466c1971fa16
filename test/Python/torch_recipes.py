# REQUIRES: torch
# RUN: %torch_pytest %s
"""Vendors' recipes on PyTorch's linear layers, and the state of delayed scaling."""

import copy
import functools
import json

import fmt_mlir as fm
import numpy as np
import pytest
import torch
import vendors
from torch import nn
from torch.utils.checkpoint import checkpoint


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


def run_layer(emulated, layer, x, dy):
    """Gives what check_layer takes."""
    x, layer.weight.grad = x.clone().requires_grad_(), None
    y = emulated(x)
    y.backward(dy)
    rows = (each.detach().flatten(0, -2).numpy() for each in (x, layer.weight, dy, y, x.grad))
    return *rows, layer.weight.grad.numpy()


def draw(*shape):
    return torch.randn(shape) * torch.rand(shape[-1]).mul(6).exp2()


@pytest.mark.parametrize("name", vendors.RECIPES)
def test_the_three_products(name):
    layer = nn.Linear(150, 140, bias=False)
    policy = vendors.without_random_bits(fm.Policy.recipe(name).to_dict())
    emulated = fm.emulate(layer, **({"policy": policy} if "fp4" in name else {"recipe": name}))
    found = run_layer(emulated, layer, draw(3, 48, 150), draw(3, 48, 140) / 1000)
    vendors.check_layer(vendors.RECIPES[name], *found)
    assert emulated.report.totals["inexact"] > 0


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.conv = nn.Embedding(16, 16), nn.Conv1d(16, 16, 1)
        self.fc, self.head = nn.Linear(16, 16), nn.Linear(16, 16, bias=False)
        self.head.weight = self.embed.weight

    def forward(self, ids):
        x = self.fc(self.conv(self.embed(ids)))
        return self.head((x @ x.mT).softmax(-1) @ x)


def test_only_linear_layers_are_quantised():
    emulated = fm.emulate(Mixed(), recipe="te-nvfp4")
    emulated(torch.randint(16, (1, 16))).square().sum().backward()
    names = [site.name for site in emulated.report.sites if site.role == "accumulate"]
    assert sorted(name.rpartition("/")[0] for name in names) == [
        *["backward/fc"] * 2,
        *["backward/head"] * 2,
        *("forward/fc", "forward/head"),
    ]


@pytest.mark.parametrize("option", ["dtype", "autocast"])
def test_the_parameter_itself_is_quantised_under_a_dtype(option):
    layer = nn.Linear(64, 32)
    emulated = fm.emulate(layer, recipe="torchao-rowwise", **{option: "bf16"})
    x, w, dy, y, dx, dw = run_layer(emulated, layer, draw(16, 64), draw(16, 32))

    def store(values):
        return torch.tensor(values).bfloat16().double().numpy()

    def quantise(values):
        return vendors.value(vendors.torchao(np.float32(values), tile=(1, None)))

    x, dy, bias = store(x), store(dy), store(layer.bias.detach().numpy())
    products = [
        (y, quantise(x) @ quantise(w).T + bias),
        (dx, quantise(dy) @ quantise(w.T).T),
        (dw, quantise(dy.T) @ quantise(x.T).T),
    ]
    for actual, exact in products:
        assert (actual == store(exact)).mean() > 0.99
    assert (y == store(quantise(x) @ quantise(store(w)).T + bias)).mean() < 0.9


def test_tokens_that_the_transform_cannot_take():
    emulated = fm.emulate(nn.Sequential(nn.Linear(16, 16)), recipe="te-nvfp4")
    result = emulated(torch.randn(10, 16))
    with pytest.raises(fm.Error, match=r"multiple of 16 values.*there are 10"):
        result.sum().backward()


class Delayed:
    """One operand's state, as Transformer Engine keeps it."""

    def __init__(self, dtype, length):
        self.dtype, self.length, self.records, self.s = dtype, length, [], np.float32(1)

    def advance(self, x):
        """Gives the quantiser of this step."""
        s, amax = self.s, np.abs(x).max()
        if amax != 0:
            self.records = [amax, *self.records][: self.length]
            if np.isfinite(largest := np.nanmax(self.records)):
                self.s = vendors.te_scale(largest, self.dtype)
        return lambda values: (vendors.cast(values * s, self.dtype), 1 / s)


def shorten(length):
    policy = fm.Policy.recipe("te-fp8-delayed").to_dict()
    for rule in policy["rules"]:
        for format in rule["inputs"].values():
            format["history"] = length
    return policy


def test_delayed_scaling_uses_earlier_steps():
    layer = nn.Linear(24, 8, bias=False)
    emulated = fm.emulate(layer, policy=shorten(2))
    states = [Delayed(each, 2) for each in (vendors.E4M3, vendors.E4M3, vendors.E5M2)]
    for size in 1, 30, 0, 0.1, 0.2, 0.3, 1:
        x = draw(5, 24) * size
        if size == 0.2:
            # A call without a backward pass counts for the forward operands alone.
            emulated(x * 7)
            states[0].advance(x.numpy() * 7), states[1].advance(layer.weight.detach().numpy())
        found = run_layer(emulated, layer, x, draw(5, 8) / (1 + size))
        vendors.check_layer([x.advance(y) for x, y in zip(states, found, strict=False)], *found)
        layer.weight.data *= 1.5
    assert sorted(emulated.amax_history) == [
        f"weight:{x}" for x in ("activation", "gradient", "weight")
    ]
    assert emulated.amax_history["weight:activation"].tolist() == states[0].records


def test_each_backward_pass_scales_as_its_forward_pass_did():
    layer = nn.Linear(24, 8, bias=False)
    emulated = fm.emulate(layer, recipe="te-fp8-delayed")
    x, dy = draw(5, 24) * 20, draw(5, 8)
    first = emulated(x)
    emulated(x)
    first.backward(dy)
    unscaled = vendors.cast(dy.numpy().T, vendors.E5M2), vendors.cast(x.numpy().T, vendors.E4M3)
    vendors.assert_product(layer.weight.grad, *((each, 1) for each in unscaled))


class Checkpointed(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, x):
        return checkpoint(self.inner, x, use_reentrant=False)


def test_state_is_saved_restored_reset_and_not_advanced_by_a_checkpoint():
    model = nn.Sequential(nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 8))
    batches = [draw(4, 8).requires_grad_() for _ in range(3)]

    def train(call, batches=batches):
        for x in batches:
            model.zero_grad()
            call(x).square().sum().backward()
        return torch.cat([each.grad.flatten() for each in model.parameters()])

    plain = fm.emulate(model, recipe="te-fp8-delayed")
    train(plain, batches[:2])
    saved = json.loads(json.dumps(plain.amax_history.state_dict()))
    assert copy.deepcopy(plain).amax_history.state_dict() == saved
    expected, final = train(plain, batches[2:]), plain.amax_history.state_dict()
    assert len(final) == 6 and all(len(each["records"]) == 3 for each in final.values())
    plain.amax_history.reset()
    assert not torch.equal(train(plain, batches[2:]), expected)
    plain.amax_history.load_state_dict(saved)
    assert torch.equal(train(plain, batches[2:]), expected)

    for is_reentrant in False, True:
        plain.amax_history.reset()
        again = functools.partial(checkpoint, plain, use_reentrant=is_reentrant)
        assert torch.equal(train(again), expected)
        assert plain.amax_history.state_dict() == final
    inside = fm.emulate(Checkpointed(model), recipe="te-fp8-delayed")
    assert torch.equal(train(inside), expected)
    assert inside.amax_history.state_dict() == {f"inner.{k}": v for k, v in final.items()}


def test_a_delayed_scale_that_does_harm_is_named():
    layer, x = nn.Linear(32, 16), torch.randn(16, 32)
    fp8 = fm.emulate(layer, recipe="te-fp8-delayed", compare=True)
    (fp8(x).square().mean() * 1e-5).backward()
    assert not layer.weight.grad.any()
    assert "a whole gradient became zero" in " ".join(str(fp8.report).split())
    fp8(x * 100)
    assert "left the range of a delayed scale" in " ".join(str(fp8.report).split())
    with pytest.warns(fm.EmulationWarning, match="activation had an infinity or a NaN"):
        fp8(x / 0)
    saved = fp8.amax_history.state_dict()
    fp8.amax_history.load_state_dict({f"module.{name}": row for name, row in saved.items()})
    with pytest.warns(fm.EmulationWarning, match="the loaded amax_history has nothing for 'weight"):
        fp8(x)


def test_a_recipe_in_the_wrong_place():
    with pytest.raises(fm.Error, match="no file but a recipe"):
        fm.emulate(nn.Linear(2, 2), policy="te-nvfp4")
    convolution = fm.emulate(nn.Conv1d(2, 2, 1), recipe="te-mxfp8")
    with pytest.warns(fm.EmulationWarning, match="no such linear layer"):
        convolution(torch.ones(2, 4))
        _ = convolution.report


def test_tune_counts_the_bits_of_each_kind():
    layer, x = nn.Linear(64, 64, bias=False), torch.randn(64, 64)
    widths = {"q4_1": 5, "mx6": 6, "posit8": 8, "nf4": 4.5}
    tuned = fm.tune(layer, [x], formats=widths, match={"op": "linear"}, max_bits=4.5)
    assert tuned.bits == 4.5
    assert {x.bits for x in tuned.frontier} <= {
        (a + b) / 2 for a in widths.values() for b in widths.values()
    }
