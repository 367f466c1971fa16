# REQUIRES: torch
# RUN: %torch_pytest %s
"""Special functions, scans and ranks, against eager PyTorch and in a format."""

import fmt_mlir as fm
import pytest
import torch
from torch.nn import functional
from torch_eager import INF, NAN, SPECIAL, check, check_exactly, draw, emulate


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


TIES = torch.tensor(
    [[2, 2, -1, 2, -1, 3], [0, -0.0, 0, -0.0, 1, -1], [1, NAN, INF, NAN, -INF, 1], [NAN] * 6]
)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_special_functions(dtype):
    def function(x):
        finite = x.clamp(-1e9, 1e9)
        return [
            *(x.erfc(), x.erfinv(), x.lgamma(), x.digamma(), x.hypot(x[:, None])),
            *(finite.polygamma(2), torch.special.i1e(x), torch.special.zeta(3, finite)),
        ]

    more = torch.tensor([-1, -3, 0.5, 2, 1e30, 1e-30, 30])
    check(function, torch.cat([SPECIAL, more]).to(dtype))


def test_small_results_are_accurate():
    def function(x):
        return x.erfc(), (x * 1e-200).hypot(x * 1e-201), (x * 1e200).hypot(x * 1e201)

    x = torch.tensor([3, 9, 25], dtype=torch.float64)
    torch.testing.assert_close(emulate(function)(x), function(x), rtol=1e-12, atol=0)


def test_signs_and_neighbours():
    def function(x, whole):
        y = x[:, None]
        return [
            *(x.copysign(y), x.copysign(-0.0), whole.copysign(y), x.signbit(), whole.signbit()),
            *(x.nextafter(y), *x.frexp(), *(x.double() * 1e-310).frexp(), x.angle()),
            *(x.fmax(y + 2), x.fmin(y + 2), whole**3, whole ** whole[:, None]),
        ]

    check_exactly(function, torch.cat([SPECIAL, -SPECIAL[5:6]]), torch.arange(-2, 4))


def test_scans_and_ranks():
    def function(x):
        found = [*x.cummax(1), *x.cummin(1), *x.cummax(0), *x[0, 0].cummin(0)]
        found += [*x[::2].median(1), *x[::2].nanmedian(1, keepdim=True), x.nanmedian(1).values + 0]
        found += [x[0].median(), x.median(), x[::2].nanmedian(), x[0].mode().values]
        return [*found, *x[0].int().cummin(0), *(x > 0).cummax(1), x[0].long().median()]

    check_exactly(function, TIES)


def test_logcumsumexp_does_not_overflow():
    rows = [[-INF, -INF, 1000, 1000, -1000], [1, INF, INF, 2, -INF], [0, 1, NAN, 2, INF]]
    check(lambda x: [x.logcumsumexp(1), x.logcumsumexp(0)], torch.tensor(rows))


def test_searches():
    def function(x, ordered):
        return [
            *(torch.searchsorted(ordered, x), torch.searchsorted(ordered, x, right=True)),
            *(ordered.histc(3), ordered.histc(4, 0, 4), torch.isin(x, ordered)),
        ]

    check_exactly(function, SPECIAL, torch.tensor([-2.5, 0, 0, 1, 1, 7]))


def test_gradients():
    def function(x, y):
        return [
            *(x.erfc(), x.exp().lgamma(), x.hypot(y), x.copysign(y), x.tanh().div(2).erfinv()),
            *(x.cummax(1).values, x.cummin(0).values, x.logcumsumexp(1), x.fmax(y)),
            *(x.median(), x.median(1).values, x.nanmedian(0).values, functional.pdist(x)),
            *(x.take(torch.tensor([7, -1, 7])), y[0].cumsum(0), y[0].max(0).values),
            *(y[0].gather(0, torch.tensor([0, 0])), y[0].any(0)),
        ]

    check(function, draw(3, 4), draw(4))


def test_layers():
    def function(x):
        resize, places = functional.interpolate, torch.tensor([1, 1, 0])
        return [
            resize(x[None], (2, 3), mode="bilinear", antialias=True),
            resize(x[None], scale_factor=1.5, mode="bicubic", antialias=True),
            torch.fake_quantize_per_tensor_affine(x, 0.1, 2, -8, 7),
            x.detach().index_reduce(0, places, x.detach(), "amax"),
        ]

    check(function, draw(3, 5, 7))


@pytest.mark.parametrize("option", ["format", "dtype"])
def test_each_is_one_op_in_a_format(option):
    def function(x):
        y = x.flip(0)
        return [
            *(x.erfc(), x.lgamma(), x.hypot(y), x.copysign(y), x.logcumsumexp(0)),
            *(x.cummax(0).values, x.median()),
        ]

    x, half = torch.randn(64) * 2, fm.emulate(function, **{option: "e5m4b15"})
    exact = function(fm.round(x, "e5m4b15").double())
    for index, (ours, wide) in enumerate(zip(half(x), exact, strict=True)):
        assert torch.equal(ours.double(), fm.round(wide, "e5m4b15")), index
