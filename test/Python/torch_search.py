# REQUIRES: torch
# RUN: %torch_pytest %s
"""Blame, tune and absorption on PyTorch models."""

import copy
from concurrent.futures import ThreadPoolExecutor

import fmt_mlir as fm
import pytest
import torch
from choices import check_keeping
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.qkv, self.out = nn.LayerNorm(16), nn.Linear(16, 48), nn.Linear(16, 16)

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).chunk(3, -1)
        mask = torch.ones(len(x), len(x), dtype=torch.bool).triu(1)
        scores = (q @ k.T / 4).masked_fill(mask, torch.finfo(x.dtype).min)
        return x + self.out(scores.float().softmax(-1).to(x.dtype) @ v)


class Rotary(nn.Module):
    def forward(self, x):
        angles = torch.arange(len(x)).to(x.dtype)[:, None] * 0.5
        return x * angles.cos()


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def error_of(model, *args, **options):
    emulated = fm.emulate(model, compare=True, **options)
    emulated(*args)
    return emulated.report.error


@pytest.mark.filterwarnings("ignore:.*the model casts to float32")
@pytest.mark.parametrize(
    "options", [{"dtype": "e4m5b9"}, {"format": "bf16"}, {"autocast": "f16"}], ids=str
)
def test_a_trial_has_the_bits_of_its_policy(options):
    model, x = Block(), torch.randn(6, 16)

    def call(emulated):
        with torch.no_grad():
            return [emulated(x)]

    first, *others = check_keeping(model, call, trials=3, **options)
    assert any((first[0] != other[0]).any() for other in others)


def test_positions_in_bf16():
    model, x = nn.Sequential(nn.Linear(8, 8), Rotary()), torch.randn(4096, 8)
    found = fm.blame(model, [x], dtype="bf16", max_error=0.01)
    line = Rotary.forward.__code__.co_firstlineno + 1
    assert found.entries[0].location == f"{__file__}:{line}"
    assert found.policy.to_dict()["rules"][0]["match"] == {"line": [f"torch_search.py:{line}"]}
    assert found.policy_error == pytest.approx(
        error_of(model, x, dtype="bf16", policy=found.policy)
    )
    assert "torch.arange(len(x))" in found._repr_html_()
    assert fm.blame(model, x, dtype="bf16", by="layer").entries[0].name == "1"


def test_gradients_are_judged_and_the_model_stays_as_it_was():
    model = nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 1))
    before, x = copy.deepcopy(model.state_dict()), torch.randn(32, 8)

    def step(x):
        (model(x).square().mean() * 2**-22).backward()
        return [model[0].weight.grad, model[3].weight.grad]

    found = fm.blame(step, [x], dtype="f16", by="site", max_error=0.05)
    assert found.error > 0.5 and found.met
    assert found.entries[0].name.startswith("backward/") or ".grad" in found.entries[0].name
    assert all(each.grad is None for each in model.parameters())
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)


@pytest.mark.filterwarnings("ignore:.*clamps")
def test_a_cure_for_a_model_that_acts_on_its_dtype():
    def clamping(x):
        stream = x * 1000
        if x.dtype == torch.float16:
            stream = stream.clamp(max=torch.finfo(x.dtype).max)
        return stream / 1000

    x = torch.tensor([100.0, 1.0])
    found = fm.blame(clamping, [x], dtype="f16", max_error=1e-3)
    assert found.error == pytest.approx(error_of(clamping, x, dtype="f16")) and found.error > 0.3
    assert found.met and found.policy.to_dict()["via"] == "bf16"
    assert error_of(clamping, x, dtype="f16", policy=found.policy) == found.policy_error
    with pytest.warns(fm.EmulationWarning, match="not reached|nothing rounded"):
        assert not fm.blame(clamping, [x], dtype="f16", via="f16", max_error=1e-3).met


def test_an_update_in_place():
    w, g = (1 + torch.rand(100)).bfloat16().float(), torch.randn(100)
    start = w.clone()

    def update(w, g):
        w.sub_(g, alpha=1e-4)
        return w

    def metric(expected, actual):
        return (actual - expected).norm() / (expected - start).norm()

    found = fm.blame(update, (w, g), format="bf16", metric=metric)
    assert found.error == 1 == found.entries[0].alone and torch.equal(w, start)

    half = fm.emulate(update, dtype="bf16", absorption=True)
    half(w, g)
    assert half.report.totals["absorbed"] == 100


def test_tune():
    model, x = Block(), torch.randn(32, 16)
    options = {
        "formats": ["nvfp4", "mxfp8_e4m3", "bf16"],
        "max_bits": 7,
        "match": {"class": "Linear"},
    }
    tuned = fm.tune(model, kwargs={"x": x}, **options)
    assert tuned.bits <= 7
    for point in tuned.frontier[:3]:
        assert point.error == pytest.approx(error_of(model, x, policy=point.policy))
    with ThreadPoolExecutor(2) as pool:
        assert fm.tune(model, [x], executor=pool, **options).to_dict() == tuned.to_dict()
