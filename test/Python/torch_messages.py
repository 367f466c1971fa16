# REQUIRES: torch
# RUN: %torch_pytest %s
"""What `dtype=` tells the user: verdicts, warnings and refusals."""

import time

import fmt_mlir as fm
import pytest
import torch
from torch import nn
from torch_measures import WIDE


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def test_integers_that_change_are_counted():
    half = fm.emulate(lambda x: x.argmax(1), dtype="f16", compare=True)
    half(torch.tensor([[1, 1.0001], [1, 2], [3, 3.0001]]))
    report = half.report.to_dict()
    assert (report["verdict"]["status"], report["changed_integers"]) == ("doubtful", 2)
    assert "compare=True" not in half.report.verdict


@pytest.mark.parametrize(("scale", "status"), [(1, "usable"), (1e-7, "doubtful")])
def test_lost_gradients_are_not_called_usable(scale, status):
    half = fm.emulate(nn.Linear(16, 4), dtype="f16", compare=True)
    (half(torch.randn(8, 16)).mean() * scale).backward()
    assert half.report.to_dict()["verdict"]["status"] == status
    assert ("scale the loss" in half.report.verdict) == (status == "doubtful")


def test_the_verdict_names_the_format_that_overflowed():
    policy = {"rules": [{"match": {"op": "elementwise"}, "result": "bf16"}]}
    half = fm.emulate(lambda x: x * x, dtype="f16", policy=policy)
    half(torch.tensor([300.0]))
    assert "overflowed f16" in half.report.verdict


def test_an_autocast_around_the_call_is_not_silent():
    half, x = fm.emulate(nn.Linear(16, 4), dtype="e4m3b7", compare=True), torch.randn(8, 16)
    expected = half(x)
    with torch.autocast("cpu"), pytest.warns(fm.EmulationWarning, match="ignores the torch.auto"):
        assert torch.equal(half(x), expected)
    assert half.history[0].error == half.history[1].error > 0.01


def test_an_optimizer_inside_the_call_is_not_silent():
    model = nn.Linear(4, 1)
    optimizer = torch.optim.SGD(model.parameters(), 0.1)

    def step(x):
        model(x).mean().backward()
        optimizer.step()

    with pytest.warns(fm.EmulationWarning, match="SGD holds the model's own parameters"):
        fm.emulate(step, dtype="f16")(torch.ones(4))


def test_a_backward_pass_that_escapes_is_not_silent():
    class Twice(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            print(end="")
            return x * 2

        @staticmethod
        def backward(context, gradient):
            return gradient * 2

    model = nn.Linear(2, 1, bias=False)
    with pytest.warns(fm.EmulationWarning, match=r"autograd.Function.*without emulation"):
        y = fm.emulate(lambda x: Twice.apply(model(x)) + 1, dtype="f16")(torch.ones(2))
    y.backward()
    assert model.weight.grad.tolist() == [[2, 2]]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda m: fm.emulate(m, dtype="mxfp4"), "block format"),
        (lambda m: fm.emulate(m, dtype="f16", autocast="f16"), "give one of them"),
        (lambda m: fm.emulate(m, dtype="f16", via="f32"), "expected 'f16' or 'bf16'"),
        (lambda m: fm.emulate(m, dtype="f16", format="bf16"), "give one of them"),
        (lambda m: fm.Policy(rules=[{"inputs": {"weights": "f16"}}]), "did you mean 'weight'"),
        (lambda m: fm.emulate(m, via="f16"), "needs dtype="),
        (lambda m: fm.emulate(m, dtype="f16", proxy={"f16": "bf16"}), "already stands for"),
        (lambda m: fm.emulate(fm.emulate(m), dtype="f16"), "emulated already"),
        (lambda m: fm.torch_backend(dtype="f16"), r"use fm.emulate\(model, dtype="),
    ],
)
def test_refusals(make, words):
    with pytest.raises(fm.Error, match=words):
        make(nn.Linear(1, 1))


def test_a_clamp_to_the_proxys_range_is_not_silent():
    def function(x):
        limit = torch.finfo(x.dtype).max
        return torch.clamp(x * 1000, min=-limit, max=limit)

    x = torch.tensor([512.0])
    with pytest.warns(fm.EmulationWarning, match='clamps to its largest value.*via="bf16"'):
        assert fm.emulate(function, dtype=WIDE)(x).item() == 65536
    assert fm.emulate(function, dtype=WIDE, via="bf16")(x).item() == 512000


@pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="this PyTorch has no TorchScript")
@pytest.mark.parametrize("option", ["dtype", "format"])
def test_torchscript_is_not_silent(option):
    with pytest.warns(fm.EmulationWarning, match="TorchScript.*without emulation"):
        fm.emulate(torch.jit.script(nn.Linear(2, 2)), **{option: "f16"})(torch.ones(2))


def test_a_matrix_that_is_not_cast_is_not_silent():
    table = torch.ones(2, 2)
    with pytest.warns(fm.EmulationWarning, match="did not cast table"):
        fm.emulate(lambda x: x * table, dtype="f16")(torch.ones(2))


def test_a_model_that_is_narrow_already_is_not_silent():
    half = fm.emulate(nn.Linear(2, 1).bfloat16(), dtype="f16", compare=True)
    with pytest.warns(fm.EmulationWarning, match="load the model in float32"):
        y = half(torch.ones(2).bfloat16())
    with pytest.warns(fm.EmulationWarning, match="gradients of torch.bfloat16"):
        y.backward()


@pytest.mark.parametrize("route", ["backend", "dtype", "break"])
def test_the_report_has_the_time_of_tracing(route):
    waits = iter([1])

    @torch.compiler.assume_constant_result
    def wait():
        time.sleep(next(waits, 0))
        return 2

    def function(x):
        x = x * wait()
        if route == "break":
            print(end="")
        return x

    if route == "backend":
        emulator = fm.torch_backend(format="f16")
        half = torch.compile(function, backend=emulator)
    else:
        half = emulator = fm.emulate(function, dtype="f16")
    started = time.perf_counter()
    half(torch.ones(2))
    assert 1 < emulator.report.compile_seconds < time.perf_counter() - started
