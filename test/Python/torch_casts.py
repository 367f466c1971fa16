# REQUIRES: torch
# RUN: %torch_pytest %s
"""PyTorch's own casts, and views as another type."""

import fmt_mlir as fm
import pytest
import torch
from torch_eager import INF, NAN, SPECIAL, check_exactly


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


# torch-mlir lacks E5M3.
FLOAT8 = [getattr(torch, x) for x in dir(torch) if x.startswith("float8_") and "e5m3" not in x]
INTEGERS = torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64


def list_edges(dtype):
    """Each value of a type, each tie, their neighbours, and what lies beyond."""
    values = torch.arange(256).byte().view(dtype).double()
    values = values[values.isfinite()].unique()
    values = torch.cat([values, 2 * values[-1:] - values[-2:-1], values[-1:] * 2])
    values = torch.cat(
        [values, (values[1:] + values[:-1]) / 2, SPECIAL, torch.tensor([465, 1e-40, 7e-39])]
    )
    values = torch.cat([values * factor for factor in (1, 1 + 2**-23, 1 - 2**-23, 1 + 2**-40)])
    return torch.cat([values, -values])


@pytest.mark.parametrize("dtype", FLOAT8, ids=str)
def test_float8(dtype):
    def function(x, codes):
        sources = x, x.float(), x.half(), x.bfloat16(), x.clamp(-1e6, 1e6).nan_to_num().int()
        held = codes.view(dtype)
        return [*(each.to(dtype).float() for each in sources), held.half(), held.bool()]

    check_exactly(function, list_edges(dtype), torch.arange(256).byte())


def test_doubles_are_rounded_as_this_release_does():
    x = torch.tensor([1 + 2**-11 + 2**-40, 1 + 2**-8 + 2**-40, 65520 - 1e-6], dtype=torch.float64)
    check_exactly(lambda x: [x.half(), x.bfloat16(), x.float()], x)


def test_integers_out_of_range():
    def function(x):
        return [each.to(dtype) for each in (x, x.float()) for dtype in INTEGERS]

    values = [-1.5, 200, -300.7, 70000, 2**31 - 1, 2**31, -3e9, 2**63, -1e30, INF, -INF, NAN]
    check_exactly(function, torch.tensor(values, dtype=torch.float64))


def test_views_as_another_type():
    def function(x):
        bits = x.view(torch.int32)
        return [
            *(bits, (bits & ~0xFFF).view(torch.float32), x.view(torch.uint8), x.view(torch.int64)),
            *(x.view(torch.bfloat16), x.half().view(torch.int16), x.view(torch.cfloat) * 1),
            bits.view(torch.uint8).flip(0).view(torch.int16) + 1,
        ]

    check_exactly(function, SPECIAL)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_view_has_the_bits_of_the_emulated_dtype(dtype):
    def function(x):
        bits = (x * 3).view(torch.int16)
        return bits, (bits >> 4 << 4).view(x.dtype) + x

    x = torch.randn(8)
    for ours, real in zip(fm.emulate(function, dtype=dtype)(x), function(x.to(dtype)), strict=True):
        assert ours.tolist() == real.tolist()


@pytest.mark.parametrize("has_break", [False, True])
def test_a_view_of_an_argument_as_another_type_is_a_result(has_break):
    def function(x):
        if has_break:
            print(end="")
        bits = x.view(torch.int16)
        return [
            *(bits, bits.T[1:], *bits.unbind(), bits.view(x.dtype), x[1], x[0, 0].view(bits.dtype)),
            *(x.view(dtype=torch.uint8), x.view(torch.int32), x[1].view(torch.bfloat16)),
            *(x.view(torch.float32), (x * 3).view(torch.int16)),
        ]

    x = torch.randn(2, 4)
    for ours, real in zip(fm.emulate(function, dtype="f16")(x), function(x.half()), strict=True):
        assert ours.tolist() == real.tolist()


def test_a_write_to_the_bits_arrives_or_is_refused():
    def function(x, has_break):
        if has_break:
            print(end="")
        return x.view(torch.int16).bitwise_and_(0x7F00), x + 1

    x, half = torch.randn(4), fm.emulate(function, dtype="f16")
    for ours, real in zip(half(x.clone(), False), function(x.half(), False), strict=True):
        assert ours.tolist() == real.tolist()
    with pytest.raises(fm.Error, match="as another dtype is a copy"):
        half(x, True)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: torch.zeros(2).byte().view(torch.float4_e2m1fn_x2), "x2 packs several values"),
        (lambda: torch.zeros(2).byte().view(torch.uint4), "uint4 is not supported"),
        (lambda: torch.eye(2).to_sparse(), "sparse"),
        (lambda: torch.empty(2, device="meta"), "has no values"),
    ],
)
def test_round_names_what_it_cannot_read(make, cause):
    with pytest.raises(fm.Error, match=cause):
        fm.round(make(), "f16")
