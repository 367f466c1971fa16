# REQUIRES: torch
# RUN: %torch_pytest %s
"""fm.round under autograd and torch.compile, and fm.emulate as a decorator."""

import subprocess
import sys

import fmt_mlir as fm
import pytest
import torch

X = torch.randn(32, 64, generator=torch.Generator().manual_seed(0))
STOCHASTIC = "e5m4b15:rounding=stochastic"


def assert_same(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=0, atol=0)


def compile_whole(function):
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True, backend="aot_eager")


@pytest.mark.parametrize(
    ("format", "dtype"),
    [
        ("f8E4M3FN", torch.bfloat16),
        (torch.float16, torch.float64),
        (fm.Format("bf16", rounding="odd"), torch.int32),
        ({"exponent": 9, "mantissa": 3, "bias": 255}, torch.float32),
        (fm.FORMATS / "cbfloat16-bias31.yaml", torch.float32),
        ("mxfp8_e4m3", torch.float32),
    ],
    ids=str,
)
def test_round_is_one_op_of_a_graph(format, dtype):
    x = (X * 100).to(dtype).T
    assert_same(compile_whole(lambda x: fm.round(x, format) + 0)(x), fm.round(x, format))


def test_a_graph_follows_its_format_and_its_seed():
    compiled = compile_whole(lambda x, format, seed: fm.round(x, format, seed=seed))
    for format in STOCHASTIC, "bf16", fm.Format("f16"), fm.Format("f8E5M2"):
        assert_same(compiled(X, format, 0), fm.round(X, format))
    for seed in range(12):
        assert_same(compiled(X, STOCHASTIC, seed), fm.round(X, STOCHASTIC, seed=seed))
    passing = fm.round(X, STOCHASTIC, seed=2**64 - 1, gradient="identity")
    assert_same(passing, fm.round(X, STOCHASTIC, seed=2**64 - 1))


@pytest.mark.parametrize("wrap", [lambda f: f, compile_whole])
def test_round_passes_the_gradient_that_was_asked_for(wrap):
    x = X.clone().requires_grad_()
    assert not wrap(lambda x: fm.round(x, "f8E5M2"))(x).requires_grad
    for gradient, expected in ("identity", X), ("f16", X.half().float()):
        y = wrap(lambda x, gradient=gradient: fm.round(x, "f8E5M2", gradient=gradient))(x)
        assert_same(y, X.to(torch.float8_e5m2).float())
        assert_same(torch.autograd.grad(y, x, X)[0], expected)


@pytest.mark.parametrize("wrap", [lambda f: f, compile_whole])
def test_out_takes_a_tensor(wrap):
    out = torch.empty(64, 32).T
    assert wrap(lambda x, out: fm.round(x, "f16", out=out))(X, out) is out
    assert_same(out, X.half().float())


def test_a_model_learns_under_torch_compile():
    """In a new process, Dynamo is the first to import the operator. Inductor compiles the rest."""
    script = """
import fmt_mlir as fm, sys, torch

class Quantised(torch.nn.Linear):
    def forward(self, x):
        weight = fm.round(self.weight, "f8E4M3FN", gradient="identity")
        return torch.nn.functional.linear(fm.round(x, "bf16", gradient="identity"), weight)

torch.manual_seed(0)
model = torch.nn.Sequential(Quantised(8, 32), torch.nn.Tanh(), Quantised(32, 1))
compiled, x = torch.compile(model, fullgraph=True), torch.randn(64, 8)
optimizer, losses = torch.optim.Adam(model.parameters(), 0.02), []
for _ in range(150):
    optimizer.zero_grad()
    losses.append((compiled(x) - x[:, :1].sin()).square().mean())
    losses[-1].backward()
    optimizer.step()
assert losses[-1] < losses[0] / 50, (losses[0], losses[-1])
assert "torch_mlir" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("option", ["format", "dtype"])
def test_round_inside_an_emulated_model(option):
    def model(x):
        return fm.round(x * 3, "f8E5M2", gradient="identity").to(x.dtype) * x

    def by_hand(x):
        return (x.half() * 3).to(torch.float8_e5m2).float() * x.half()

    x = X.clone().requires_grad_()
    y = fm.emulate(model, **{option: "f16"})(x)
    assert_same(y, by_hand(X).half().float())
    y.sum().backward()
    torch.testing.assert_close(x.grad, by_hand(X) / X + 3 * X, rtol=0.01, atol=0.01)


def test_the_wide_result_of_round_is_not_silent():
    with pytest.warns(fm.EmulationWarning, match=r"torch_rounding.py:\d+: .* gives float32"):
        fm.emulate(lambda x: fm.round(x, "f8E5M2") * 3, dtype="f16")(X)


def test_forward_can_be_decorated():
    class Layer(torch.nn.Linear):
        @fm.emulate(dtype="f16")
        def forward(self, x):
            return torch.nn.functional.linear(x, self.weight, self.bias)

    layer, plain = Layer(64, 3), torch.nn.Linear(64, 3)
    plain.load_state_dict(layer.state_dict())
    half = fm.emulate(plain, dtype="f16")
    for model in layer, half:
        model(X).square().sum().backward()
    assert_same(layer.weight.grad, plain.weight.grad)
    assert layer.forward.report.totals == half.report.totals
