# REQUIRES: torch
# RUN: %torch_pytest %s
"""Complex tensors, which are emulated as their two parts."""

import fmt_mlir as fm
import pytest
import torch
from torch_eager import INF, NAN, check, check_exactly, draw, emulate


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


def rotate(x, angles):
    """A rotary embedding."""
    turns = torch.polar(torch.ones_like(angles), angles)
    pairs = torch.view_as_complex(x.float().reshape(*x.shape[:-1], -1, 2))
    return torch.view_as_real(pairs * turns).flatten(-2).type_as(x)


def test_a_rotary_embedding():
    check(lambda *args: [rotate(*args)], draw(2, 5, 8), draw(5, 4))


def test_arithmetic():
    def function(z, x):
        return [
            *(z.sum(), z.mean(0), z * x, z / z.flip(0), 2j - z, z.conj() + x, z @ z.mT, z**2),
            *(z.abs(), z.angle(), z.exp(), z.log(), z.sqrt(), z.real * z.imag, x.cfloat()),
            *(torch.cat([z, x]), z[:, 1:].where(x[:, 1:] > 0, 1j), z == z[0], z.cumsum(1)),
        ]

    check(function, draw(2, 3, dtype=torch.cfloat), draw(2, 3))


def test_products_of_nans_infinities_and_zeros():
    def function(x):
        z = torch.complex(x, x[:, None])
        return [z * z.T, z.conj_physical(), z.isnan(), z.isinf()]

    check_exactly(function, torch.tensor([1, -0.0, 0, -2.5, NAN, INF, -INF]))


def test_fourier_transforms():
    def function(x):
        spectrum = torch.fft.rfft(x)
        return [spectrum, torch.fft.fft2(x, norm="ortho"), torch.fft.irfft(spectrum[:, :4], 7)]

    check(function, draw(3, 70))


@pytest.mark.parametrize("has_break", [False, True])
def test_a_format_rounds_both_parts(has_break):
    def function(x, turns):
        pairs = torch.view_as_complex(x.view(-1, 2))
        if has_break:
            print(end="")
        return pairs * turns

    x, turns = torch.randn(16, 2), torch.randn(16, dtype=torch.cfloat)
    x[0], turns[0] = 300, 300
    half = fm.emulate(function, format="f16")
    left, right = (torch.view_as_complex(y.half().float()) for y in (x, torch.view_as_real(turns)))
    expected = torch.view_as_real(left * right).half().float()
    assert torch.equal(
        torch.view_as_real(half(x.flatten().clone().requires_grad_(), turns)), expected
    )
    assert half.report.totals["overflow"] == 2


def test_dtype_keeps_the_models_own_upcast():
    def function(x):
        return rotate(x, torch.arange(1000.0, 1005).outer(0.3 ** torch.arange(4.0)))

    x = torch.randn(2, 5, 8)
    ours = fm.emulate(function, dtype="bf16")(x)
    assert torch.equal(ours, ours.bfloat16().float())
    torch.testing.assert_close(ours.bfloat16(), function(x.bfloat16()))


def test_any_other_op_is_refused_at_its_line():
    def function(z):
        return torch.linalg.eigvals(z)

    line = function.__code__.co_firstlineno + 1
    with pytest.raises(fm.Error, match=rf'torch_complex.py":{line}:.*on complex numbers'):
        emulate(function)(torch.eye(2, dtype=torch.cfloat))
