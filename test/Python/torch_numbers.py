# REQUIRES: torch
# RUN: %torch_pytest %s
"""Python numbers that Dynamo makes variables of, once it has seen a second value."""

import fmt_mlir as fm
import pytest
import torch
from torch_eager import emulate

# These releases compile for each value of a float that Python computes with.
SPECIALIZES_MORE = torch.__version__ < "2.12"
X = torch.cat([torch.tensor([0.1, 0.3, 0.7, 0.37, -60000]), torch.linspace(0.01, 3, 59)])
X = X.half().float()
ROUTES = pytest.mark.parametrize("route", ["dtype", "format", "real"])


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()


def check(function, route, numbers):
    """Compares with real f16, and gives the number of programs after each call."""
    if route == "dtype":
        emulator = half = fm.emulate(function, dtype="f16")
    else:
        emulator = fm.torch_backend(**({"format": "f16"} if route == "format" else {}))
        half = torch.compile(function, backend=emulator, fullgraph=True)
    counts = []
    for number in numbers:
        results = half(X.half() if route == "real" else X, number), function(X.half(), number)
        pairs = enumerate(zip(*results, strict=True))
        wrong = [at for at, (ours, real) in pairs if repr(ours.tolist()) != repr(real.tolist())]
        assert not wrong, number
        counts.append(len(getattr(emulator, "_emulator", emulator)._engine.programs))
    return counts


@ROUTES
def test_a_float_is_rounded_where_pytorch_does(route):
    def function(x, t):
        return [
            *(x > t, x >= t, x < t, x <= t, x == t, x != t, x > t * 1.1 - t / 10),
            *(x + t, t + x, x - t, x + t / 3, x.clone().add_(t), x[7] + t, x.add(t, alpha=2)),
            *(x * t, t * x, x / t, x[7] * t, x * (1 - t), x.new_ones(()) * t - x),
        ]

    counts = check(function, route, [0.3, 0.7, 0.37, 1e5, 0.3])
    assert counts == [1, 2, 2, 2, 2]


@ROUTES
def test_a_float_that_some_ops_need_to_know(route):
    def function(x, t):
        y = x.clone()
        y[3] = t
        return [
            *(x * t, t - x, x.abs() ** t, x % t, x.fmod(t), x.clamp(max=t), y),
            *(x.where(x > 1, t), x.masked_fill(x > 1, t), torch.full_like(x, t) + x),
            torch.tensor(t, dtype=x.dtype) + x,
        ]

    check(function, route, [0.3, 0.7, 0.37, 0.5])


@ROUTES
def test_pythons_remainder_and_floored_quotient(route):
    check(lambda x, t: [x + t % 0.2, x * (t // 0.1), x + t], route, [0.3, 0.7, 1.0])


@ROUTES
def test_an_integer(route):
    check(lambda x, n: [x + n, n - x, x * 1000 + 2048 >= n, x * n, x / n], route, [3, 2049, 2051])


def test_numbers_beside_graph_breaks():
    def function(x, _):
        selected = x[x == 0.1], x[x == 0.3], x[x > 0.7], x[x > 0.3]
        return [*selected, x + 1.5, x * 0 - 60000 + 1e5, 0.3 - x, 0.7 - x]

    check(function, "dtype", [0])


def test_an_assigned_float_stays_wide():
    def function(x, t):
        y = x * t
        y[0] = t
        return y

    half = fm.emulate(function, dtype="e8m10b127", via="f16")
    assert [half(X, t)[0].item() for t in (1.0, 2.0**20, 2.0**30)] == [1, 2**20, 2**30]


@pytest.mark.parametrize("options", [{"dtype": "f16"}, {"format": "f16"}], ids=str)
def test_gradients(options):
    def function(x, t):
        return (x * t + t) * (x > t)

    half = fm.emulate(function, **options)
    for t in 0.3, 0.7, 0.37:
        ours, real = X.clone().requires_grad_(), X.half().requires_grad_()
        half(ours, t).backward(X)
        function(real, t).backward(X.half())
        assert repr(ours.grad.tolist()) == repr(real.grad.tolist())


def test_f32_keeps_the_threshold_of_pytorch():
    x, compiled = torch.tensor([0.1, 0.3, 0.7]), emulate(lambda x, t: x == t)
    assert [compiled(x, t).tolist() for t in (0.1, 0.3, 0.7)] == torch.eye(3).bool().tolist()


def test_an_op_keeps_its_name():
    half, names = fm.emulate(lambda x, t: x * t + t, dtype="f16"), []
    for t in 0.3, 0.7:
        half(X, t)
        names.append([(site.name, site.counts["total"]) for site in half.report.sites])
    assert names[0] == names[1]


@pytest.mark.parametrize("options", [{"every_step": True}, {"granularity": "primitive"}], ids=str)
def test_pythons_arithmetic_is_not_rounded_in_silence(options):
    half = fm.emulate(lambda x, t: x * (1 - t * t), format="f16", **options)
    half(X, 0.3)
    if SPECIALIZES_MORE:
        literal = fm.emulate(lambda x: x * (1 - 0.7 * 0.7), format="f16", **options)
        assert torch.equal(half(X, 0.7), literal(X))
        return
    with pytest.warns(fm.EmulationWarning, match="a float that changes between calls"):
        half(X, 0.7)


@pytest.mark.filterwarnings("ignore:torch.compile cannot capture")
def test_a_learning_rate_is_a_literal_that_does_not_compile_again():
    def train():
        torch.compiler.reset()
        weight, backend = torch.nn.Parameter(X.clone()), fm.torch_backend(format="bf16")
        weight.grad, optimizer = X.cos(), torch.optim.RMSprop([weight])
        step = torch.compile(optimizer.step, backend=backend)
        for rate in 0.1, 0.07, 0.03:
            optimizer.param_groups[0]["lr"] = rate
            step()
        return weight.tolist(), len(backend._engine.programs)

    with torch._dynamo.config.patch(specialize_float=True):
        expected, _ = train()
    assert train() == (expected, 3 if SPECIALIZES_MORE else 2)
