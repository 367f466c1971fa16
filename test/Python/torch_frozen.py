# REQUIRES: torch
# RUN: %torch_pytest %s
"""Weights that are not rounded, or not counted, anew for each use."""

import copy

import fmt_mlir as fm
import pytest
import torch
from torch import nn


def make_pair(**options):
    torch.compiler.reset()
    torch.manual_seed(0)
    layers = nn.Conv1d(4, 8, 3), nn.BatchNorm1d(8), nn.Flatten(), nn.Linear(144, 150)
    model = nn.Sequential(*layers).eval()
    return (fm.emulate(copy.deepcopy(model), frozen=each, **options) for each in (True, False))


def assert_same(frozen, plain):
    x = torch.randn(2, 4, 20)
    assert torch.equal(frozen(x), plain(x))
    assert frozen.report.to_dict()["sites"] == plain.report.to_dict()["sites"]


@pytest.mark.parametrize("option", ["dtype", "autocast", "format"])
@torch.no_grad()
def test_weights_are_rounded_once_until_they_change(option, monkeypatch):
    made, freeze = [], fm._program.Program.freeze
    monkeypatch.setattr(fm._program.Program, "freeze", lambda *x: made.append(x) or freeze(*x))
    frozen, plain = make_pair(**{option: "e6m9b31"})
    for _ in range(3):
        assert_same(frozen, plain)
    assert len(made) == 1
    for model in frozen, plain:
        model[3].weight[77, 5] += 1
    assert_same(frozen, plain)
    assert len(made) == 2


@pytest.mark.parametrize("fused", [False, True])
def test_training_is_still_right(fused):
    pair = [model.train(not fused) for model in make_pair(dtype="e6m9b31")]
    for x in torch.randn(3, 2, 4, 20):
        for model in pair:
            model(x).square().mean().backward()
            torch.optim.SGD(model.parameters(), lr=0.1, fused=fused).step()
    for ours, theirs in zip(*(model.state_dict().values() for model in pair), strict=True):
        assert torch.equal(ours, theirs)


@torch.inference_mode()
def test_buffers_that_have_no_version():
    frozen, plain = make_pair(dtype="e6m9b31")
    for _ in range(2):
        assert_same(frozen, plain)
        for model in frozen, plain:
            model[1].running_mean[3] += 1


def test_a_backward_pass_rounds_the_parameters_as_saved_copies_were():
    """With any rule, the forward pass saves what it has rounded."""
    policies = None, {"rules": [{"match": {"op": "argument", "name": "input"}}]}
    outcomes = []
    for policy in policies:
        _, model = make_pair(dtype="e5m4b12", policy=policy)
        x, saved = torch.randn(2, 4, 20, requires_grad=True), []
        with torch.autograd.graph.saved_tensors_hooks(
            lambda t, s=saved: s.append(t) or t, lambda t: t
        ):
            model(x).square().sum().backward()
        addresses = {each.data_ptr() for each in saved}
        assert (model[3].weight.data_ptr() in addresses) == (policy is None)
        gradients = [each.grad.tolist() for each in (x, *model.parameters())]
        outcomes.append((gradients, model.report.totals, len(model.report.sites)))
    assert outcomes[0] == outcomes[1]
