# REQUIRES: stand-in, torch
# RUN: %torch_pytest %s
"""PyTorch's models whose tensors are on a GPU."""

import copy

import fmt_mlir as fm
import pytest
import resident
import torch
from fmt_mlir._front_ends import capture
from torch import nn


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.norm, self.head = nn.Embedding(20, 16), nn.LayerNorm(16), nn.Linear(16, 20)

    def forward(self, ids):
        x = self.table(ids) * torch.arange(16, device=ids.device).cumsum(0)
        x = nn.functional.scaled_dot_product_attention(x, x, x, is_causal=True)
        return nn.functional.cross_entropy(self.head(self.norm(x)).flatten(0, 1), ids.flatten())


def train(model, ids, **options):
    """Gives the losses, the weights and the reports of three steps."""
    half, losses = fm.emulate(model, **options), []
    for _ in range(3):
        losses.append(half(ids))
        losses[-1].backward()
        with torch.no_grad():
            for weight in model.parameters():
                weight -= weight.grad / 4
                weight.grad = None
    return [*losses, *model.parameters()], half.history


@pytest.mark.parametrize("options", [{"dtype": "e6m9b31"}, {"format": "f16:rounding=stochastic"}])
def test_training_gives_the_cpus_bits_and_counts(monkeypatch, options):
    torch.manual_seed(0)
    model, ids = Model(), torch.randint(20, (4, 12))
    expected, reports = train(copy.deepcopy(model), ids, **options)
    device = resident.use_torch_gpu(monkeypatch)
    tensors, history = train(model.to(device), ids.to(device), **options)
    assert [each.device for each in tensors] == [device] * len(expected)
    assert all(torch.equal(x.cpu(), y) for x, y in zip(tensors, expected, strict=True))
    assert [each.totals for each in history] == [each.totals for each in reports]


def test_a_step_copies_no_tensor_and_takes_pytorchs_memory(monkeypatch, tmp_path):
    if not resident.is_stand_in():
        pytest.skip("only the stand-in tells")
    resident.use_torch_gpu(monkeypatch)
    half, ids = fm.emulate(Model(), dtype="f16"), torch.randint(20, (4, 12))
    half(ids).backward()
    half(ids).backward()
    monkeypatch.setenv("FMT_STAND_IN_TRACE", str(trace := tmp_path / "trace"))
    half(ids).backward()
    asked = trace.read_text().splitlines()
    assert asked.count("cuGraphLaunch") == 2
    assert not {"cuMemAllocFromPoolAsync", "cuMemcpyHtoDAsync_v2", "cuStreamQuery"} & set(asked)


def test_a_device_does_not_change_the_module(monkeypatch):
    """`meta` is the one other device that every build of PyTorch has."""
    monkeypatch.setattr("fmt_mlir._torch.passes.Pass.get_arguments", lambda *_: [])
    ids = torch.zeros(4, 12, dtype=torch.int64)
    texts = [capture(Model().to(x), (ids.to(x),), {})[0].text for x in ("cpu", "meta")]
    assert texts[0] == texts[1]


def test_device_moves_a_call_either_way(monkeypatch):
    model, x = nn.Sequential(nn.Linear(8, 8), nn.GELU()), torch.randn(5, 8)
    expected = fm.emulate(model, dtype="f16")(x)
    assert torch.equal(fm.emulate(model, dtype="f16", device=torch.device("cuda"))(x), expected)
    device = resident.use_torch_gpu(monkeypatch)
    half = fm.emulate(model.to(device), dtype="f16", device="cpu", compare=True)
    assert torch.equal(half(x.to(device)), expected.to(device)) and 0 < half.report.error < 1e-2


def test_round_keeps_its_tensor_there(monkeypatch):
    x, format = torch.randn(33, 64).t().bfloat16(), "e4m2b7:rounding=stochastic"
    expected = [fm.round(x, each, seed=2) for each in (format, "mxfp4")]
    device = resident.use_torch_gpu(monkeypatch)
    for each, rounded in zip((format, "mxfp4"), expected, strict=True):
        assert torch.equal(
            fm.round(x.to(device), each, seed=2, gradient="identity"), rounded.to(device)
        )
