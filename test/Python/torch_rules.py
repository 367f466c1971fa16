# REQUIRES: torch
# RUN: %torch_pytest %s
"""Where `format=` and rules round in a PyTorch model, and what the report says of it."""

import copy
import math
import subprocess
import sys
from pathlib import Path

import fmt_mlir as fm
import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

POLICIES = Path(__file__).parents[2] / "examples/policies"


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


def compile_with(model, **options):
    backend = fm.torch_backend(**options)
    return torch.compile(model, backend=backend), backend


def test_a_format_rounds_once_for_each_op():
    for size, value in (1024, 100.0), (70000, 0.01):
        x = torch.full((size,), value)
        assert compile_with(torch.mean, format="f16")[0](x).item() == x.half().mean().item()
    with pytest.warns(fm.EmulationWarning, match="70000 overflows"):
        assert fm.emulate(torch.mean, format="f16", granularity="primitive")(x).item() == 0


def test_ops_of_many_steps_give_the_real_dtypes_bits():
    def function(x, weight, bias):
        # These are exact in f32, whatever the order of the sums.
        return functional.linear(x, weight, bias), functional.linear(
            x.mT[:, :8], weight[:, :1].expand(8, 16), bias
        )

    x, weight, bias = (torch.randint(99, shape) / 8 for shape in [(2, 16, 8), (8, 8), (8,)])
    exact = function(x, weight, bias)
    for ours, wide in zip(fm.emulate(function, format="bf16")(x, weight, bias), exact, strict=True):
        assert torch.equal(ours, wide.bfloat16().float())
    norm, x = nn.LayerNorm(4), torch.tensor([300.0, -300, 100, 0])
    assert torch.equal(
        fm.emulate(norm, format="f16")(x), copy.deepcopy(norm).half()(x.half()).float()
    )


def test_rules_for_sums_reach_inside_an_op():
    rules = [{"match": {"op": "reduction"}, "result": "f16"}]
    assert fm.emulate(torch.mean, policy={"rules": rules})(torch.full((1024,), 100.0)).isinf()
    assert fm.emulate(torch.mean, format="bf16", every_step=True)(torch.ones(1024)) == 0.25


def test_an_exported_file_rounds_as_the_function_does(tmp_path):
    model, x = nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8), nn.GELU()), torch.randn(3, 8)
    inputs = fm.export(tmp_path / "model.mlir", model, x)
    results = []
    for granularity in "op", "primitive":
        flags = ["--input", inputs, "--format", "bf16", "--granularity", granularity]
        subprocess.run(
            ["fmt-run", "model.mlir", *flags, "--output", "y.npy"], cwd=tmp_path, check=True
        )
        results.append(np.load(tmp_path / "y.npy").tolist())
        assert fm.emulate(model, format="bf16", granularity=granularity)(x).tolist() == results[-1]
    assert results[0] != results[1]


@pytest.mark.parametrize("options", [{"format": "f16"}, {"dtype": "f16"}])
def test_a_masked_row_of_attention_is_no_alarm(options):
    def function(x, mask):
        return functional.scaled_dot_product_attention(x, x, x, mask)

    emulated = fm.emulate(function, **options)
    y = emulated(torch.randn(1, 1, 2, 4), torch.tensor([[True, False], [False, False]]))
    assert (
        y.isfinite().all() and emulated.report.origins == [] and not emulated.report.totals["nan"]
    )


def test_a_half_model_counts_its_own_overflows():
    for granularity in "op", "primitive":
        compiled, backend = compile_with(lambda x: x * x, format="f16", granularity=granularity)
        y = compiled(torch.tensor([300, 1], dtype=torch.half))
        assert y.dtype == torch.half and y.tolist() == [math.inf, 1]
        assert backend.report.totals["overflow"] == 1


def step_once(optimizer_class, gradients, dtype=torch.float32, lr=1e-3, **options):
    weight = nn.Parameter(torch.ones(len(gradients), dtype=dtype))
    weight.grad = torch.tensor(gradients, dtype=dtype)
    optimizer = optimizer_class([("w", weight)], lr=lr)
    step, backend = compile_with(optimizer.step, **options)
    step()
    return weight.tolist(), backend.report


@pytest.mark.filterwarnings("ignore:torch.compile cannot capture")
def test_an_optimisers_numbers_stay_wide():
    weights, report = step_once(torch.optim.AdamW, [0.1, 0.2, 0, 0.3], lr=0.1, format="bf16")
    assert weights == [0.8984375, 0.8984375, 1, 0.8984375]
    assert {"w", "w.grad", "w.exp_avg", "w.exp_avg_sq"} == {
        site.name for site in report.sites if site.op == "argument"
    }


@pytest.mark.filterwarnings("ignore:torch.compile cannot capture")
def test_a_lost_epsilon_is_not_silent():
    with pytest.warns(fm.EmulationWarning, match="eps=1e-08 becomes zero.*Dynamo's graph differs"):
        step_once(torch.optim.Adam, [0, 1e-4], torch.half, proxy={"f16": "f16"})


class Head(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(4, 4, bias=False))
        nn.init.constant_(self.body[0].weight, 300)

    line = sys._getframe().f_lineno + 3

    def forward(self, x):
        wide = self.body(x)
        return wide.view(2, 2) / 1000


KEEPS = [{"module": "body"}, {"module": "b*.0"}, {"class": "Lin*"}, {"op": "contraction"}]
KEEPS += [{"class": nn.Linear}]


@pytest.mark.parametrize("match", [*KEEPS, {"line": f"torch_rules.py:{Head.line}"}])
def test_a_kept_layer_gives_f32(match):
    policy, x = {"rules": [{"match": match, "keep": True}]}, torch.full((1, 4), 300.0)
    assert fm.emulate(Head(), dtype="f16", policy=policy)(x).tolist() == [[360] * 2] * 2
    compiled, _ = compile_with(Head().half(), proxy={"f16": "f16"}, policy=policy)
    with torch.no_grad():
        assert compiled(x.half()).tolist() == [[360] * 2] * 2


def test_the_verdict_names_the_cause_and_a_cure():
    half, x = fm.emulate(Head(), dtype="f16", compare=True), torch.full((1, 4), 300.0)
    half(x)
    [origin] = half.report.origins
    assert (origin.kind, origin.name, origin.count) == ("overflow", "forward/body.0/mm", 4)
    verdict = " ".join(str(half.report).split())
    assert half.report.error == math.inf and verdict.startswith("Unusable")
    assert f"forward/body.0/mm, at torch_rules.py:{Head.line}" in verdict.replace(
        f"{Path(__file__).parent}/", ""
    )
    assert '{"match": {"module": "body.0"}, "keep": True}' in verdict
    assert len(str(half.report).splitlines()) <= 24


@pytest.mark.parametrize("option", ["dtype", "format"])
def test_a_kept_module_keeps_its_parameters_and_gradients(option):
    model, x = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4)), torch.randn(3, 4)
    policy = {"rules": [{"match": {"module": "1"}, "keep": True}]}
    emulated = fm.emulate(model, policy=policy, **{option: "e5m2b15"})
    y = emulated(x)
    y.backward(slope := torch.randn(3, 4))
    hidden = fm.emulate(model[0], **{option: "e5m2b15"})(x)
    torch.testing.assert_close(y, model[1](hidden))
    torch.testing.assert_close(model[1].weight.grad, slope.T @ hidden)
    assert torch.equal(model[0].weight.grad, fm.round(model[0].weight.grad, "e5m2b15"))


def test_operands_are_chosen_by_role():
    formats = {"weight": "e5m1b15", "activation": "e5m2b15", "gradient": "e5m3b15"}
    model = nn.Sequential(nn.Embedding(5, 4), nn.Linear(4, 4, bias=False))
    policy = {"rules": [{"match": {"op": "contraction"}, "inputs": formats}]}
    ids, slope = torch.arange(5), torch.randn(5, 4)
    y = fm.emulate(model, policy=policy)(ids)
    y.backward(slope)
    w, x, g = map(fm.round, (model[1].weight, model[0].weight, slope), formats.values())
    for actual, expected in (
        (y, x @ w.T),
        (model[1].weight.grad, g.T @ x),
        (model[0].weight.grad, g @ w),
    ):
        torch.testing.assert_close(actual, expected)


def test_the_fp8_policy_gives_gradients_e5m2_and_ignores_checkpoints():
    model, x = nn.Sequential(nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 8)), torch.randn(4, 8)
    found = []
    for function in model, lambda x: checkpoint(model, x, use_reentrant=False):
        compiled, backend = compile_with(function, policy=POLICIES / "fp8-training.yaml")
        found.append(torch.autograd.grad(compiled(x).square().sum(), list(model.parameters())))
        passes = {site.name.split("/")[0] for site in backend.report.sites if "e5m2" in site.format}
        assert passes == {"backward"}
    torch.testing.assert_close(*found, rtol=0, atol=0)


def test_explain_and_compare(capsys):
    rules = [{"match": {"module": "body"}, "keep": True}]
    half = fm.emulate(Head(), format="bf16", policy={"rules": rules})
    rows = [line.split() for line in half.explain(torch.ones(1, 4)).splitlines()]
    assert {row[0] for row in rows if "body" in row[-1]} == {"1"} and rows[-1][0] == "2"

    compiled, backend = compile_with(torch.exp, format="bf16", compare=True, explain=True)
    x = torch.randn(9)
    y = compiled(x)
    assert backend.report.error == pytest.approx(((y - x.exp()).norm() / x.exp().norm()).item())
    assert backend.explain() == capsys.readouterr().out != ""


def test_the_origin_in_a_large_embedding_is_found_in_one_pass():
    """Reading the whole table after each of its updates would take hours."""
    table = fm.emulate(torch.nn.Embedding(50_000, 256), dtype="f16")
    slopes = torch.zeros(512, 256)
    slopes[0, :3], slopes[1, :3] = torch.inf, -torch.inf
    table(torch.arange(512) // 2).backward(slopes)
    assert [(each.kind, each.count) for each in table.report.origins] == [("nan", 3)]
