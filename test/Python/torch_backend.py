# REQUIRES: torch
# RUN: %torch_pytest %s
"""The backend for torch.compile, on small models of the architectures that the docs use."""

import copy
import pickle
import subprocess
import sys

import fmt_mlir as fm
import numpy as np
import pytest
import torch
from torch import nn
from torch.utils.checkpoint import checkpoint
from torch_programs import PROGRAMS

X = torch.tensor([2.0**-13, 2.0**-20, 3])


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


def train(model, arguments):
    """The output, the gradients and the buffers after one step."""
    torch.manual_seed(1)
    output = model(**arguments)
    output = getattr(output, "loss", output)
    output.backward(torch.randn(output.shape))
    gradients = [each.grad.flatten() for each in model.parameters()]
    buffers = [each.flatten() for each in model.buffers()]
    return output.detach(), torch.cat(gradients), torch.cat([torch.ones(1), *buffers])


@pytest.mark.parametrize("name", PROGRAMS)
def test_unemulated_training_matches_pytorch(name):
    model, arguments = PROGRAMS[name]()
    expected = train(copy.deepcopy(model), arguments)
    backend = fm.torch_backend()
    actual = train(torch.compile(model, backend=backend, fullgraph=True), arguments)
    assert len(backend.history) == 2
    for ours, theirs in zip(actual, expected, strict=True):
        assert (ours - theirs).norm() < 1e-4 * theirs.norm()


def test_bf16_is_about_as_far_from_f32_as_pytorchs():
    model, arguments = PROGRAMS["gpt2"]()
    model.eval()
    exact = train(copy.deepcopy(model), arguments)[1]
    native = train(copy.deepcopy(model).bfloat16(), arguments)[1]
    emulated = train(torch.compile(model, backend=fm.torch_backend(format="bf16")), arguments)[1]
    assert torch.equal(emulated, emulated.bfloat16().float())
    assert 1 / 3 < (emulated - exact).norm() / (native - exact).norm() < 3


class Scale(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.full((3,), 4096.0))

    line = sys._getframe().f_lineno + 3

    def forward(self, x):
        return self.weight * x


class Outer(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList([Scale()])

    def forward(self, x):
        return self.blocks[0](x)


def test_sites_have_module_names_and_lines():
    model, backend = Outer(), fm.torch_backend(format="f16")
    torch.compile(model, backend=backend)(X).backward(X)
    assert model.blocks[0].weight.grad.tolist() == [0, 0, 9]
    [site] = backend.report.worst()
    assert (site.name, site.tensor) == ("backward/blocks.0/mul", "blocks.0.weight.grad")
    assert site.counts["underflow"] == 2 and f"torch_backend.py:{Scale.line}:" in site.location
    assert "forward/blocks.0/mul" in [site.name for site in backend.report.sites]


def test_sizes_may_change():
    def function(x):
        return x.view(-1, 2).sum(1).square() / x.shape[0]

    compiled = torch.compile(function, backend=fm.torch_backend())
    for size in 4, 6, 10, 6:
        x = torch.randn(size, requires_grad=True)
        results = [(y := run(x), *torch.autograd.grad(y.sum(), x)) for run in (compiled, function)]
        torch.testing.assert_close(*results)


def test_a_large_mask_is_a_constant():
    mask = (np.arange(300) % 7 == 0).tolist()

    def function(x):
        return x.masked_fill(torch.tensor(mask), 0)

    x = torch.randn(300)
    assert torch.equal(torch.compile(function, backend=fm.torch_backend())(x), function(x))


def test_a_graph_break_is_not_silent():
    def function(x):
        x = x * 2
        print("between the graphs")
        return x + 1

    with pytest.warns(fm.EmulationWarning, match="without emulation") as caught:
        torch.compile(function, backend=fm.torch_backend(format="f16"))(X)
    assert caught.pop(fm.EmulationWarning).lineno == function.__code__.co_firstlineno + 2


def test_a_function_that_is_left_out_whole_is_not_silent():
    def function(x, layer):
        for _ in range(2):
            print("a break in a loop makes Dynamo skip the function")
            x = layer(x * 2)
        return x

    with pytest.warns(fm.EmulationWarning, match="without emulation"):
        torch.compile(function, backend=fm.torch_backend(format="f16"))(X, Scale())


def test_a_model_that_is_not_captured_at_all_is_not_silent():
    backend = fm.torch_backend(format="f16")
    with pytest.warns(fm.EmulationWarning, match="without emulation.*sparse"):
        torch.compile(lambda x: x * 2, backend=backend)(X.to_sparse())


def test_one_model_takes_many_backends():
    model = Outer()
    for bits in range(1, 11):
        backend = fm.torch_backend(format=f"e5m{bits}b15")
        torch.compile(model, backend=backend)(X)
        assert len(backend.history) == 1


def test_the_limit_on_recompilations_is_not_silent():
    compiled = torch.compile(Outer(), backend=fm.torch_backend(format="f16"))
    with torch._dynamo.config.patch(recompile_limit=1):
        compiled(X)
        with pytest.warns(fm.EmulationWarning, match="without emulation.*recompile_limit"):
            compiled(X[None])


def test_narrowing_a_proxys_gradient_is_not_silent():
    model = torch.compile(nn.Linear(3, 2).half(), backend=fm.torch_backend(proxy={"f16": "bf16"}))
    loss = model(X.half()).sum()
    with pytest.warns(fm.EmulationWarning, match="gradients of torch.float16"):
        loss.backward()


def test_a_write_out_of_range_is_an_error():
    def function(x, at):
        return x.index_put([at], x[:1])

    with pytest.raises(fm.Error, match="an index is out of range"):
        torch.compile(function, backend=fm.torch_backend())(X, torch.tensor([3]))


def test_an_unsupported_op_is_named_at_its_line():
    def function(x):
        return torch.linalg.eigvalsh(x)

    line = function.__code__.co_firstlineno + 1
    with pytest.raises(fm.Error, match=rf"(?s)torch_backend.py\"?:{line}:.*eigh"):
        torch.compile(function, backend=fm.torch_backend())(torch.eye(3))


def test_arrays_stay_pytorchs():
    values = torch.randn(5, 7, requires_grad=True).T
    expected = values.detach().bfloat16()
    assert torch.equal(fm.round(values, "bf16"), expected.float())
    assert torch.equal(fm.round(expected, "bf16"), expected.float())
    assert torch.equal(fm.encode(values, "bf16"), expected.view(torch.uint16))
    assert torch.equal(fm.decode(expected.view(torch.int16), "bf16"), expected.float())


def test_only_a_rule_that_no_graph_uses_is_warned_of():
    names = ["forward/*", "backward/*", "sideways/*"]
    rules = [{"match": {"name": name}, "result": "f16", "accumulate": "f16"} for name in names]
    backend = fm.torch_backend(policy={"rules": rules})
    torch.compile(nn.Linear(3, 3), backend=backend)(X).sum().backward()
    with pytest.warns(fm.EmulationWarning) as caught:
        report = backend.report
    for (message,) in report.warnings, [str(each.message) for each in caught]:
        assert "rules[2]" in message


def test_an_unused_rule_is_warned_of_at_exit():
    script = """
import torch, fmt_mlir as fm
backend = fm.torch_backend(policy={"rules": [{"match": {"name": "absent"}, "result": "f16"}]})
torch.compile(lambda x: x * x, backend=backend)(torch.ones(2))
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stderr.count("matches no op") == 1


def test_an_export_runs_in_fmt_run(tmp_path):
    model = Outer()
    inputs = fm.export(tmp_path / "model.mlir", model, X)
    flags = ["--input", inputs, "--output", "results.npz"]
    subprocess.run(["fmt-run", "model.mlir", *flags], cwd=tmp_path, check=True)
    assert np.load(tmp_path / "results.npz")["output[0]"].tolist() == model(X).tolist()
    assert b'"blocks.0.weight"' in inputs.read_bytes()


def test_results_have_the_strides_of_eager_mode():
    def function(x):
        doubled = x.permute(2, 0, 1) * 2
        return x.transpose(0, 1) + 1, doubled[0], doubled[1:].mT

    x = torch.randn(2, 3, 4, requires_grad=True)
    results = torch.compile(function, backend=fm.torch_backend())(x)
    for actual, expected in zip(results, function(x), strict=True):
        assert torch.equal(actual, expected) and actual.stride() == expected.stride()


def test_a_checkpoint_keeps_its_dropout_mask():
    def function(x):
        return checkpoint(lambda x: nn.functional.dropout(x).square(), x, use_reentrant=False)

    x = torch.ones(100, requires_grad=True)
    y = torch.compile(function, backend=fm.torch_backend(format="f16"), fullgraph=True)(x)
    y.sum().backward()
    assert set(y.tolist()) == {0, 4} and torch.equal(x.grad, 2 * y)


def test_a_transformer_layer_in_inference():
    layer = nn.TransformerEncoderLayer(8, 2, 8, batch_first=True).eval()
    x = torch.randn(2, 3, 8)
    torch.backends.mha.set_fastpath_enabled(True)
    with torch.no_grad():
        expected = layer(x)
        torch.testing.assert_close(torch.compile(layer, backend=fm.torch_backend())(x), expected)


def test_a_compiled_model_can_be_copied():
    backend = fm.torch_backend(format="f16")
    model = torch.compile(Outer(), backend=backend)
    expected = model(X)
    assert torch.equal(copy.deepcopy(model)(X), expected) and len(backend.history) == 2
    assert torch.equal(pickle.loads(pickle.dumps(model))(X), expected)


def test_options_belong_to_the_backend():
    compiled = torch.compile(Outer(), backend=fm.torch_backend(), options={"format": "f16"})
    with pytest.raises(Exception, match=r"options= .* give options to fm\.torch_backend"):
        compiled(X)
