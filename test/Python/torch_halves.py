# REQUIRES: torch
# RUN: %torch_pytest %s
"""Models in f16 and bf16, which PyTorch computes in f32 where torch-mlir does not."""

import fmt_mlir as fm
import pytest
import torch
from torch.nn import functional

HALVES = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


def emulate(function, **options):
    return torch.compile(function, backend=fm.torch_backend(**options), fullgraph=True)


@HALVES
def test_a_long_sum_is_rounded_once(dtype):
    def function(x):
        image, near_one = x.view(1, 64, 64), x[:500] / 2048 + 1
        return [
            *(x.sum(), x.mean(), x.view(2, -1).mean(1), x.cumsum(0), x.nansum(), x @ x),
            *(x.var(), x.std(), *torch.var_mean(x), x.norm(), x.dist(x * 2), x.logsumexp(0)),
            *(near_one.prod(), near_one.cumprod(0), (x * 64).mean()),
            *(functional.avg_pool2d(image, 32), functional.adaptive_avg_pool2d(image, 1)),
        ]

    # These values keep the elementwise steps exact.
    x = torch.tensor([0.0, 16]).repeat(2048)
    x[500:] = torch.randint(1, 4, (3596,))
    for index, (actual, exact) in enumerate(
        zip(emulate(function)(x.to(dtype)), function(x.double()), strict=True)
    ):
        torch.testing.assert_close(
            actual, exact.to(dtype), rtol=torch.finfo(dtype).eps, atol=0, msg=str(index)
        )


@pytest.mark.parametrize("layer", [torch.nn.Linear(1, 1), torch.nn.Conv1d(1, 1, 1)])
def test_a_bias_gets_the_whole_gradient(layer):
    with torch.autocast("cpu", torch.bfloat16):
        outputs = emulate(layer, format="bf16")(torch.ones(4096, 1, 1))
    outputs.float().sum().backward()
    assert layer.bias.grad.item() == 4096


@HALVES
@pytest.mark.parametrize("proxy", [False, True])
def test_numbers_are_rounded_only_where_pytorch_does(dtype, proxy):
    def function(x):
        return [
            *(x / 70000, x / 65536, x * 1e-3, x * 0.1, x * torch.tensor(0.1), x * 2, x + 0.1),
            *(x > 1.1, x >= 1.1, x == 1.1, x < 1.3, x <= 1.3),
        ]

    x = torch.cat([torch.rand(500) + 1, torch.tensor([1.1, 1.3, 1000])]).to(dtype)
    options = {"proxy": {dtype: dtype}} if proxy else {}
    for actual, expected in zip(emulate(function, **options)(x), function(x), strict=True):
        assert actual.tolist() == expected.tolist()
