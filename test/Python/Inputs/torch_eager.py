"""Compares the backend for torch.compile with eager PyTorch."""

import math

import fmt_mlir as fm
import torch

INF, NAN = math.inf, math.nan
SPECIAL = torch.tensor([1, -0.0, 0, 0.1, -2.5, NAN, 7, 1e10, INF, -INF])


def emulate(function, **options):
    return torch.compile(function, backend=fm.torch_backend(**options), fullgraph=True)


def as_real(tensor):
    return torch.view_as_real(tensor.resolve_conj()) if tensor.is_complex() else tensor


def check(function, *arguments, **options):
    """Compares the results, and the gradients of the arguments that need one."""
    leaves, results = [each for each in arguments if each.requires_grad], []
    for run in emulate(function, **options), function:
        values = run(*arguments)
        if leaves:
            flat = torch.cat([as_real(each).flatten() for each in values if each.requires_grad])
            values += torch.autograd.grad(flat, leaves, torch.arange(len(flat)).cos())
        results.append(values)
    torch.testing.assert_close(*results, equal_nan=True, rtol=1e-5, atol=1e-4)


def check_exactly(function, *arguments):
    """Zeros must have the same sign, too."""
    results = zip(emulate(function)(*arguments), function(*arguments), strict=True)
    for index, (ours, real) in enumerate(results):
        assert (ours.dtype, repr(ours.tolist())) == (real.dtype, repr(real.tolist())), index


def draw(*shape, dtype=None):
    return torch.randn(shape, dtype=dtype, requires_grad=True)
