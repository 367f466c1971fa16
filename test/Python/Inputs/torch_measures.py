"""What the tests of `dtype=` share."""

import torch

WIDE = "e6m9b31"  # It holds 1e6 and 1e-9, which its proxy f16 does not.


def error(actual, expected):
    return ((actual.double() - expected.double()).norm() / expected.double().norm()).item()


def gradients(model):
    found = torch.cat([each.grad.flatten().float() for each in model.parameters()])
    model.zero_grad()
    return found
