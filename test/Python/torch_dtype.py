# REQUIRES: torch
# RUN: %torch_pytest %s
"""`dtype=` and `autocast=`, against PyTorch in the real dtype and against `fm.round`."""

import copy
import gc
import pickle
import sys
import weakref

import fmt_mlir as fm
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from torch_measures import WIDE, error, gradients
from torch_programs import PROGRAMS

HALVES = pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@HALVES
def test_ops_give_the_real_dtypes_bits(dtype):
    def function(x, positions):
        wide = x.float() * 300
        return [
            *(x + 0.1, 0.1 - x, x * 0.1, x / 70000, 0.1 / x, x**1.3, x % 0.3, x > 1.1, x == 1.1),
            *(
                x * positions,
                x.mean(),
                (x * 100).mean(),
                x.exp().log(),
                x.masked_fill(x > 1.5, 0.1),
            ),
            *((wide * wide).sqrt().to(x.dtype), x + torch.finfo(x.dtype).eps, x * x * 20000),
        ]

    x, positions = torch.cat([torch.rand(1023) + 1, torch.tensor([1.1])]), torch.arange(1024) * 3
    emulated = fm.emulate(function, dtype=dtype)(x, positions)
    for index, (ours, real) in enumerate(
        zip(emulated, function(x.to(dtype), positions), strict=True)
    ):
        assert ours.dtype in (torch.float32, torch.bool) and ours.tolist() == real.tolist(), index


def test_the_models_own_upcast_is_kept():
    def function(x):
        wide = x.float()
        return wide * torch.rsqrt(wide.pow(2).mean())

    x, half = torch.tensor([300.0, 1, 2, 3]), fm.emulate(function, dtype="f16")
    torch.testing.assert_close(half(x), function(x.half()))
    assert half.report.origins == []
    with pytest.warns(fm.EmulationWarning, match=r"torch_dtype.py:\d+: .* use fm.emulate.*dtype="):
        assert not fm.emulate(function, format="f16")(x).any()


def test_literals_do_not_pass_through_the_proxy():
    def function(x):
        written = x.clone()
        written[0] = 1e-9
        return [
            *(x * 1e-9, x * 0 + 1e-9, torch.full_like(x, 1e6), written[:1].expand(2)),
            *(x * torch.tensor(1e-9, dtype=x.dtype), x.new_tensor([1e6, 1e6])),
            torch.where(x < 0, x, 1e-9),
        ]

    small, large = fm.round(torch.tensor([1e-9, 1e6], dtype=torch.float64), WIDE).tolist()
    results = fm.emulate(function, dtype=WIDE)(torch.ones(2))
    assert [x.tolist() for x in results] == [
        [each] * 2 for each in (small, small, large, small, small, large, small)
    ]


def test_each_argument_is_rounded_once_from_its_own_type():
    x = torch.tensor([1 + 2.0**-11 + 2.0**-40], dtype=torch.float64)
    assert fm.emulate(lambda x: x * 1, dtype="f16")(x).tolist() == [1 + 2.0**-10]
    assert fm.emulate(lambda x: x, dtype="f16")(x).tolist() == [1 + 2.0**-10]
    cubed = fm.emulate(lambda x: x * x * x, dtype="e10m30b511")(torch.tensor([2.0**100]))
    assert cubed.dtype == torch.float64 and cubed.tolist() == [2.0**300]


@pytest.mark.parametrize(
    ("options", "seen"),
    [
        ({"dtype": WIDE}, torch.float16),
        ({"dtype": "e8m5b127"}, torch.bfloat16),
        ({"dtype": "f16", "via": "bf16"}, torch.bfloat16),
    ],
)
def test_the_model_sees_the_proxy(options, seen):
    assert fm.emulate(lambda x: x + (x.dtype == seen), **options)(torch.zeros(1)).item() == 1


def test_a_mask_stays_a_mask():
    def function(keep):
        lowest = torch.finfo(keep.dtype).min
        masks = (
            (1 - keep) * lowest,
            keep.masked_fill(keep < 1, lowest),
            torch.where(keep < 1, lowest, 0),
        )
        return torch.stack([each.softmax(0) for each in masks])

    for options in {"dtype": "f8E4M3FN"}, {"format": "bf16"}, {"format": "f16"}:
        emulated = fm.emulate(function, **options)
        assert emulated(torch.tensor([0.0, 1, 0])).tolist() == [[0, 1, 0]] * 3
        assert emulated.report.origins == [] and emulated.report.totals["overflow"] == 0


@pytest.mark.parametrize("name", ["gpt2", "resnet"])
@pytest.mark.parametrize("option", ["dtype", "autocast"])
def test_training_is_as_far_from_f32_as_the_real_dtypes(name, option):
    model, arguments = PROGRAMS[name]()
    model.eval()

    def step(module, arguments):
        output = module(**arguments)
        output = getattr(output, "logits", output)
        return output.detach(), output.float().sin().sum()

    def train(module, arguments, autocast=False):
        with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
            output, loss = step(module, arguments)
        loss.backward()
        return output, gradients(module)

    exact = train(model, arguments)
    if option == "dtype":
        cast = {k: v.bfloat16() if v.is_floating_point() else v for k, v in arguments.items()}
        real = train(copy.deepcopy(model).bfloat16(), cast)
    else:
        real = train(model, arguments, autocast=True)
    before = copy.deepcopy(model.state_dict())
    emulated = train(fm.emulate(model, **{option: "bf16"}), arguments)
    for ours, theirs, reference in zip(emulated, real, exact, strict=True):
        assert 0.5 < error(ours, reference) / error(theirs, reference) < 2
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)


def test_buffers_are_updated_in_the_model():
    model, x = nn.BatchNorm1d(3), torch.randn(8, 3)
    real = copy.deepcopy(model).half()
    real(x.half())
    fm.emulate(model, dtype="f16")(x)
    assert model.running_var.dtype == torch.float32 and model.num_batches_tracked == 1
    assert torch.equal(model.running_var, real.running_var.float())


class Broken(nn.Module):
    """Its values and gradients leave the range of f16 where no graph holds them."""

    def __init__(self, between):
        super().__init__()
        self.layers, self.between = nn.ModuleList(nn.Linear(3, 3) for _ in range(2)), between
        self.scale = nn.Parameter(torch.full((3,), 1000.1))

    def forward(self, x):
        for layer in self.layers:
            x = layer(x) * self.scale * 1000
            self.between(x)
            x = torch.cat([x[:1], x[1:]]).contiguous()
            x += 0.5
            x = x / 1e6
        return x.tanh()


@pytest.mark.parametrize("option", ["dtype", "autocast", "format"])
def test_a_graph_break_changes_nothing(option):
    seen, x = [], torch.randn(2, 3)
    whole = Broken(lambda x: None)
    broken = copy.deepcopy(whole)
    broken.between = lambda x: seen.append(print(end="") or x.abs().max().item())
    results = []
    for model in whole, broken:
        emulated = fm.emulate(model, **{option: WIDE})
        y = emulated(x)
        y.sum().backward()
        results.append((y, gradients(model)))
        assert len(emulated.history) == 1 and emulated.report.origins == []
        assert "backward/layers.1/mm" in [site.name for site in emulated.report.sites]
    assert torch.equal(results[0][0], results[1][0])
    # Autograd adds what several graphs give one parameter in f32.
    torch.testing.assert_close(results[0][1], results[1][1], rtol=2.0**-10, atol=0)
    assert 65504 < max(seen) < float("inf")


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("breaks", [False, True])
def test_a_checkpoint_changes_nothing(reentrant, breaks):
    model = nn.Sequential(nn.Linear(4, 4), nn.GELU(), nn.Linear(4, 4))

    def block(x):
        if breaks:
            torch._dynamo.graph_break()
        return model(x)

    x, found = torch.randn(2, 4, requires_grad=True), []
    for function in block, lambda x: checkpoint(block, x, use_reentrant=reentrant):
        fm.emulate(function, dtype="e5m3b15")(x).sum().backward()
        found.append(gradients(model))
    assert torch.equal(*found) and torch.equal(found[0], fm.round(found[0], "e5m3b15"))


def test_a_grad_scaler_skips_the_steps_that_the_real_one_does():
    model, x, scales = nn.Linear(4, 4), torch.randn(8, 4), []
    for emulates in False, True:
        trained = copy.deepcopy(model)
        half = (
            fm.emulate(trained, autocast="f16")
            if emulates
            else torch.autocast("cpu", torch.half)(trained)
        )
        optimizer, scaler = (
            torch.optim.SGD(trained.parameters(), 0.1),
            torch.amp.GradScaler("cpu", 2.0**21),
        )
        for _ in range(8):
            optimizer.zero_grad()
            scaler.scale(half(x).float().square().mean()).backward()
            scaler.step(optimizer)
            scaler.update()
        scales.append((scaler.get_scale(), trained.weight.detach()))
    assert scales[0][0] == scales[1][0] < 2**21
    torch.testing.assert_close(scales[0][1], scales[1][1], rtol=1e-3, atol=1e-4)
    assert half.total.origins[0].kind == "overflow" and half.report.origins == []


def test_a_copy_is_emulated_too():
    half, x = fm.emulate(nn.Linear(3, 3), dtype="e5m2b15"), torch.randn(3)
    expected = half(x)
    for other in copy.deepcopy(half), pickle.loads(pickle.dumps(half)):
        assert torch.equal(other(x), expected) and other.weight is not half.weight


def test_a_function_finds_its_weights():
    layer, weight = nn.Linear(3, 3), nn.Parameter(torch.randn(3, 3))
    emulated, x = fm.emulate(lambda x: layer(x) @ weight, dtype="bf16"), torch.randn(2, 3)
    y = emulated(x)
    assert torch.equal(
        y, (copy.deepcopy(layer).bfloat16()(x.bfloat16()) @ weight.bfloat16()).float()
    )
    y.sum().backward()
    assert weight.grad.dtype == torch.float32 and weight.dtype == torch.float32
    assert {"layer.bias", "weight", "forward/layer/addmm"} <= {
        x.name for x in emulated.report.sites
    }


def test_a_new_value_of_a_weight_is_seen():
    model = nn.Linear(1, 1, bias=False)
    half = fm.emulate(model, dtype="f16")
    for value in 2, 3:
        model.weight.data.fill_(value)
        assert half(torch.ones(1)).item() == value


def test_an_error_leaves_the_model_as_it_was():
    model = nn.Linear(3, 3)
    weight, half = model.weight, fm.emulate(model, dtype="f16")
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        half(torch.ones(2, 4))
    line = sys._getframe().f_lineno + 2
    with pytest.raises(fm.Error, match=rf'torch_dtype.py"?:{line}'):
        fm.emulate(lambda x: torch.linalg.eigvalsh(model(x).float()), dtype="f16")(torch.eye(3))
    assert model.weight is weight and half(torch.ones(3)).dtype == torch.float32


def test_a_recurrent_layer():
    model, arguments = PROGRAMS["recurrent"]()
    half = fm.emulate(model, dtype="bf16", compare=True)
    half(**arguments)
    assert 1e-4 < half.report.error < 0.05 and model(**arguments).dtype == torch.float32


def test_sizes_that_depend_on_values():
    def function(x):
        return functional.silu(x[x > 0] * 3).sum()

    x = torch.randn(9)
    assert fm.emulate(function, dtype="bf16")(x).item() == function(x.bfloat16()).item()


def test_a_graph_without_arguments():
    def function():
        return torch.arange(0, 5, 0.3, dtype=torch.half) * torch.tensor(
            [[1.1], [3]], dtype=torch.half
        )

    assert fm.emulate(function, dtype="f16")().tolist() == function().tolist()


def test_a_view_of_an_argument_is_rounded():
    x = torch.full((2, 2), 1.1)
    assert fm.emulate(lambda x: (x[0], x * 2), dtype="e5m2b15")(x)[0].tolist() == [1, 1]


def test_nothing_keeps_a_model_alive():
    model = nn.Linear(2, 1)
    y = fm.emulate(model, dtype="f16")(torch.ones(2))
    gc.collect()
    y.backward()
    assert model.bias.grad.item() == 1
    weight = weakref.ref(model.weight)
    del model, y
    gc.collect()
    assert weight() is None
