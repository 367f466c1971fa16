# RUN: %python %s
"""Inexact sums have the order that docs/semantics.md gives, by both routes.

The oracle adds f32 numbers one by one in NumPy.
"""

import math

import numpy as np
from compiled import assert_same_bits
from emulated import Model, tensor

rng = np.random.default_rng(0)


def in_order(start, terms):
    return np.add.accumulate(np.float32([start, *terms]))[-1]


def interleaved(parts):
    return lambda terms: [terms[..., part::parts].ravel() for part in range(parts)]


def in_chunks(terms):
    chunk = math.ceil(len(terms) / (terms.size // 512))
    return [terms[first : first + chunk].ravel() for first in range(0, len(terms), chunk)]


# The shape, the dimensions to sum over, and the parts of one sum.
CASES = [
    ((100, 5), [0], None),
    ((5, 15), [1], None),
    ((5, 16), [1], None),
    ((5, 32), [1], None),
    ((5, 17), [1], interleaved(16)),
    ((3, 9000), [1], interleaved(16)),
    ((7, 4, 50), [0, 2], interleaved(16)),
    ((8191,), [0], interleaved(16)),
    ((8192,), [0], interleaved(256)),
    ((8192, 3), [0], None),
    ((8193, 3), [0], in_chunks),
    ((131, 70, 2), [0, 1], in_chunks),
]

model, expected = Model(), []
for shape, reduced, split in CASES:
    kept = [dim for dim in range(len(shape)) if dim not in reduced]
    x, starts = (
        np.asarray(rng.normal(size=s), "f4") for s in (shape, [shape[dim] for dim in kept])
    )
    sums = np.empty_like(starts)
    for index in np.ndindex(starts.shape):
        terms = x.transpose(kept + reduced)[index]
        parts = [in_order(-0.0, part) for part in split(terms)] if split else terms.ravel()
        sums[index] = in_order(starts[index], parts)
    expected.append(sums)
    type = tensor(starts.shape)
    operands = f"ins({model.argument(x)} : {tensor(shape)}) outs({model.argument(starts)} : {type})"
    model.result(model.op(f"linalg.reduce {{arith.addf}} {operands} dimensions = {reduced}", type))

for actual, sums, case in zip(model.run(rules=[])[0], expected, CASES, strict=True):
    assert_same_bits(actual, sums, case)
