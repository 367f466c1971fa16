# REQUIRES: torch
# RUN: %torch_pytest %s
"""Ops that torch-mlir gets wrong, crashes on or lacks, against eager PyTorch."""

import fmt_mlir as fm
import pytest
import torch
from fmt_mlir._torch import linalg
from torch.nn import functional
from torch_eager import INF, NAN, SPECIAL, check, draw, emulate
from torch_mlir import ir


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


def test_moves():
    def function(x, mask):
        written, masked, cube = x.clone(), x.clone(), x.view(2, 3, 4).clone()
        written[torch.tensor([-1, 0])] = 0
        masked[:, mask[0]] = 2
        cube[torch.tensor([1, 0]), :, torch.tensor([3, 1])] = x[:2, :3]
        return [
            *(written, masked, cube, x[:, [-1]], x[torch.arange(2), torch.tensor([-1, 0])]),
            *(x[:, torch.tensor([5, -2]).int()], functional.embedding(torch.tensor(2), x)),
            *(functional.pad(x, each, value=2) for each in [(1, 1), (1, -1), (-1, 2, 0, -2)]),
            *(x.roll(5, 0), x.roll((-1, 2), (0, 1)), x.roll(7), x.roll(6, 1)),
            functional.pad(x[None], (1, 2, 2, 0), mode="replicate"),
            functional.pad(cube[None], (1, 0, 0, 1, 2, 1), mode="replicate"),
            *(x.diag(), x.masked_scatter(mask, x.flip(0))),
            *(*x.sort(stable=True, dim=0), *mask.sort(stable=True)),
        ]

    check(function, draw(4, 6), torch.randn(4, 6) > 0)


@pytest.mark.parametrize("limit", [0, 9])
def test_one_update_is_added_where_a_mask_may_select_nothing(limit):
    def function(x, update):
        mask = x > limit
        return [
            x.index_put([mask], update, accumulate=True),
            x.index_put([mask[:, 0]], update[None], accumulate=True),
        ]

    check(function, draw(4, 6), draw())


def test_arithmetic():
    def function(x, y):
        return [
            *(x.fmod(0.7), x.sgn(), x[0, 0].softmax(0), x[:, 0].addmv(x, y[0]), x.dist(y[0])),
            *(torch.cdist(x, y, power) for power in (0, 1, 2, 3, INF)),
            (x > -1).all((0, 1)),
            x.clone().addcdiv_(y[0], y[1], value=y[1, 1].detach()),  # Dynamo writes prims.fma.
        ]

    check(function, draw(4, 3), draw(2, 3))


def test_gelu_has_the_true_pi():
    def function(x):
        return functional.gelu(x, approximate="tanh")

    x = torch.linspace(-3, 3, 13, dtype=torch.float64)
    torch.testing.assert_close(emulate(function)(x), function(x), rtol=1e-12, atol=0)


def test_weight_norm():
    def function(direction, rows, columns):
        return [torch._weight_norm(direction, rows, 0), torch._weight_norm(direction, columns, 2)]

    check(function, draw(2, 3, 4), draw(2, 1, 1), draw(1, 1, 4))


def test_pooling():
    def function(x):
        return [
            functional.adaptive_avg_pool2d(x, (3, 4)),
            functional.adaptive_avg_pool2d(x, (5, 6)),
            functional.adaptive_avg_pool3d(x[None], (2, 3, 4)),
            functional.avg_pool2d(x[None], [2]),
            functional.avg_pool3d(x[None], 2, 2, 1, ceil_mode=True, count_include_pad=False),
            *functional.max_pool2d(x, 3, 2, 1, (1, 2), ceil_mode=True, return_indices=True),
            *functional.max_pool3d(x[None], 2, return_indices=True),
            *functional.adaptive_max_pool2d(x, (3, 4), return_indices=True),
            *functional.adaptive_max_pool3d(x[None], 2, return_indices=True),
        ]

    check(function, draw(3, 5, 6))


def test_convolutions():
    def function(x, weight):
        return [
            functional.conv3d(x[None], weight[None], padding="valid"),
            functional.conv2d(x, weight[..., :1], stride=3, padding=1),
            functional.conv_transpose2d(x, weight[..., :1], None, 3, (0, 1), (0, 2)),
            functional.conv_transpose2d(x, weight, output_padding=1, dilation=2),
        ]

    check(function, draw(2, 2, 4, 3), draw(2, 2, 2, 2))


def test_bags_and_grids():
    def function(weight, factors, grid, indices, offsets):
        bag, image = functional.embedding_bag, weight[None, None]
        return [
            bag(indices.view(2, 3), weight, mode="sum", per_sample_weights=factors.view(2, 3)),
            bag(indices, weight, offsets, mode="mean", padding_idx=1, include_last_offset=True),
            functional.grid_sample(image, grid, padding_mode="border", align_corners=False),
        ]

    indices, offsets = torch.tensor([3, 1, 3, 0, 2, 1]), torch.tensor([0, 3, 3, 6])
    check(function, draw(4, 3), draw(6), draw(1, 2, 3, 2), indices, offsets)


def test_nans_infinities_and_zeros():
    def function(x, row):
        y = x[:, None]
        return [
            *(x.maximum(y), x.minimum(y), x.clamp(0, 1), x.clamp(min=y), x.logaddexp(y)),
            *(functional.relu6(x), functional.hardsigmoid(x), x.isfinite(), x == x),
            *(x.argmax(), x.argmin(), *x.max(0), x.sort().values, x.topk(3).values),
            *(1 / x, x**0.5, x**-0.5, x.fmod(y), 1 / x.fmod(1), x // y, x // 0.1),
            *(x == 0.1, x > 0.1, x > torch.tensor(0.1, dtype=torch.float64)),
            x[:1].var(correction=2),
            *functional.max_pool1d(row, 3, 2, 1, return_indices=True),
            *functional.adaptive_max_pool1d(row, 2, return_indices=True),
        ]

    check(function, SPECIAL, torch.tensor([[[-INF, -INF, 1, NAN, 2]]]))


def test_tensors_without_elements():
    def function(x, nothing):
        return [
            *(x.repeat(0, 2), nothing.view(3, 0, 2), torch.stack([nothing, nothing])),
            *(torch.cat([nothing, x]), *x.split([0, 2]), x.index_put([nothing[:, 0].long()], x[0])),
            *(nothing.T @ nothing, nothing.sum(0), nothing.prod(), functional.linear(nothing, x)),
            functional.group_norm(nothing, 1, x[0]),
        ]

    check(function, draw(2, 3), draw(0, 3))
    check(lambda nothing: [nothing * 2], draw(0))


def test_constants():
    def function(x):
        tenth, seven = torch.tensor(0.1), torch.full((2,), -7)
        folded = tenth > 0, seven < 3.5, torch.full((2,), True) == 1, seven // 2, seven % 2
        return [x * each for each in (*folded, torch.tensor(-7.5) % 2)]

    check(function, torch.ones(2))


def test_uint8():
    def function(x):
        return [x / 255, x + x, x.sum(), x.max(), *x.sort(), (x * 0.9).byte()]

    check(function, torch.tensor([200, 3, 255, 128], dtype=torch.uint8))


def test_booleans_and_integers():
    def function(mask, places):
        y, whole = mask[:, None], places - 2
        return [
            *(mask.clamp(min=y), mask.clamp_max(y), mask.clamp(max=0.5), mask.clamp(y, whole)),
            *(mask.scatter_add(0, places, mask), mask.index_add(0, places, mask)),
            *(mask.scatter_reduce(0, places, ~mask, each) for each in ("amax", "amin", "prod")),
            whole.scatter_reduce(0, places, whole * 3, "mean"),
            whole.index_reduce(0, places, torch.arange(-4, 0), "mean", include_self=False),
        ]

    check(function, torch.tensor([True, False, True, False]), torch.tensor([0, 0, 3, 1]))


def test_places_are_not_rounded():
    """bf16 holds all these values, but not all their places."""
    upsample = torch.nn.Upsample(scale_factor=2)

    def function(x):
        return [
            *(upsample(x), functional.interpolate(x, 437, mode="nearest-exact")),
            functional.interpolate(x, scale_factor=2, mode="linear"),
            *(torch.tril_indices(40, 40), torch.triu_indices(40, 40), torch.arange(999) // -7),
        ]

    check(function, (torch.arange(300.0) % 7)[None, None], format="bf16")


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: x.to(torch.uint16), "no type torch.uint16"),
        (lambda x: x.byte().view(torch.float4_e2m1fn_x2), "no type torch.float4_e2m1fn_x2"),
        (lambda x: torch.cond(x[0] > 0, torch.exp, torch.neg, [x]), "no lowering for cond"),
        (lambda x: torch.bucketize(x, x[:0]), "without elements"),
        (lambda x: torch.special.airy_ai(x), r"0\): failed to legalize .*airy_ai.*$"),
    ],
)
def test_refusals_name_their_line(function, reason):
    line = function.__code__.co_firstlineno
    with pytest.raises(fm.Error, match=rf'torch_ops.py":{line}:.*{reason}'):
        emulate(function)(SPECIAL)


def test_an_op_that_no_pass_takes_is_blamed_and_not_its_constant():
    text = """func.func @main(%x: !torch.vtensor<[],si64>) -> !torch.vtensor<[],f64> {
      %c = torch.constant.float 3.0
      %i = torch.aten.Int.Tensor %x : !torch.vtensor<[],si64> -> !torch.int
      %f = torch.aten.pow.int_float %i, %c : !torch.int, !torch.float -> !torch.float
        loc("pow"(fused<{scope = "layer"}>["net.py":7:0]))
      %t = torch.prim.NumToTensor.Scalar %f : !torch.float -> !torch.vtensor<[],f64>
      return %t : !torch.vtensor<[],f64>
    }"""
    with ir.Context() as context:
        linalg.torch_dialect.register_dialect(context)
        module = ir.Module.parse(text)
        with pytest.raises(ir.MLIRError) as raised:
            linalg._run_passes(module)
        message = linalg._explain(raised.value, module)
    assert message == '"pow"("net.py":7:0): it has no lowering for aten.pow.int_float'


def test_dynamic_sizes_change_no_place():
    def function(x):
        return functional.max_pool1d(functional.interpolate(x, 2 * x.shape[2], mode="linear"), 2)

    compiled = torch.compile(function, backend=fm.torch_backend(format="bf16"), dynamic=True)
    x = (torch.arange(301.0) % 7).repeat(2, 1, 1).requires_grad_()
    assert torch.equal(compiled(x), function(x))


def test_a_sparse_gradient_is_refused():
    rows = emulate(torch.nn.Embedding(3, 2, sparse=True))(torch.tensor([1]))
    with pytest.raises(fm.Error, match="no sparse tensors"):
        rows.sum().backward()
