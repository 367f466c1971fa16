# REQUIRES: torch
# RUN: %torch_pytest %s
"""Selections, whose results have sizes that depend on values."""

import fmt_mlir as fm
import pytest
import torch
from torch_eager import SPECIAL, check, check_exactly, draw, emulate


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


def test_selections():
    def function(x):
        chosen = x[x != 7]
        return [
            *(chosen, chosen[chosen < 1] * 2, x.masked_select(x.isnan()), x.nonzero()),
            *(x[x > 1e20].sum(), x[x < -torch.inf].sum(), *torch.where(x > 0)),
        ]

    check_exactly(function, SPECIAL)


def test_gradients():
    def function(x, y):
        written, mask = x.clone(), x > 0
        written[mask] = x[mask].exp()
        return [written, (x[y > 0] @ y[:3]).sin(), x.masked_select(mask).mean()]

    check(function, draw(5, 3), draw(5))


@pytest.mark.parametrize("route", ["backend", "format", "dtype"])
def test_what_is_selected_is_emulated(route):
    def function(x):
        return x[x > 1].square()

    if route == "backend":
        half = emulate(function, format="f16")
    else:
        half = fm.emulate(function, **{route: "f16"})
    for values in [1.0001, 300, 1.1, -2], [0, 0, 0, 0], [0, 3.3, 0, 0]:
        x = torch.tensor(values, dtype=torch.float32, requires_grad=True)
        ours, real = half(x), function(x.half())
        assert ours.tolist() == real.tolist()
        slopes = (torch.autograd.grad(y.sum(), x)[0].tolist() for y in (ours, real))
        assert next(slopes) == next(slopes)


def test_another_size_that_depends_on_values_is_refused_at_its_line():
    def function(x):
        return x.long().bincount(x)

    line = function.__code__.co_firstlineno + 1
    with pytest.raises(fm.Error, match=rf'torch_selections.py":{line}:.*depends on a tensor'):
        emulate(function)(torch.ones(3))


def test_a_branch_on_a_selections_size_is_a_graph_break():
    def function(x):
        chosen = x[x > 0]
        return chosen * chosen if len(chosen) else x

    with pytest.warns(fm.EmulationWarning, match="without emulation; fullgraph=True captures"):
        y = torch.compile(function, backend=fm.torch_backend(format="f16"))(torch.tensor([300.0]))
    assert y.isinf()


def test_new_sizes_compile_nothing():
    def function(x, turns):
        return (torch.view_as_complex(x[x[:, 0] > 0]) * turns[x[:, 0] > 0]).real

    half, counts = fm.emulate(function, format="f16"), []
    for size in 4, 5, 6, 9:
        x = torch.ones(size, 2).index_fill(0, torch.tensor(0), 0)
        assert half(x, torch.full([size], 2 + 1j)).tolist() == [1] * (size - 1)
        counts.append(len(half._engine.programs))
    assert counts[1] == counts[-1]
