# RUN: %python %s
"""Matrix units equal exact arithmetic, on ragged shapes and over many blocks."""

import math
from fractions import Fraction

import numpy as np
from emulated import Model
from exact import TWO, Format, contract, fractions, random_format, random_values, runs
from numpy.testing import assert_array_equal

rng = np.random.default_rng(6)


class Unit:
    def __init__(self, lhs, rhs, format, block, align, flush_inputs=False, chunk=0):
        vars(self).update(locals())
        self.outer, self.cut_terms = Format(8, 23, 127), 0

    def accumulate(self):
        keys = {key: vars(self)[key] for key in ("block", "align", "flush_inputs")}
        chunks = {"chunk": self.chunk, "outer": "f32"} if self.chunk else {}
        return {"format": self.format.name} | keys | chunks

    def is_read(self, x, format):
        return abs(x) >= TWO**format.min_exponent if self.flush_inputs else x != 0

    def add(self, pairs, total):
        for block in runs(pairs, self.block):
            terms = [
                (a * b, self.lhs.exponent(a) + self.rhs.exponent(b))
                for a, b in block
                if self.is_read(a, self.lhs) and self.is_read(b, self.rhs)
            ]
            if total:
                terms.append((total, self.format.exponent(total)))
            quantum = TWO ** (max((exponent for _, exponent in terms), default=0) - self.align)
            quanta = [math.trunc(term / quantum) for term, _ in terms]
            self.cut_terms += quanta.count(0)
            total = self.format(sum(quanta) * quantum)
        return total

    def __call__(self, pairs, total):
        if not self.chunk:
            return self.add(pairs, total)
        for chunk in runs(pairs, self.chunk):
            total = self.outer(total + self.add(chunk, Fraction(0)))
        return total


model, rules, cases = Model(), [], []
for index, (length, chunk) in enumerate(
    [(1, 0), (48, 0), (37, 0), (37, 16), (48, 24), (50, 7)] * 2
):
    name, dynamic = f"unit{index}", index >= 9
    wide = (8, 9) if index % 5 == 4 else (3, 7)
    unit = Unit(
        random_format(rng, wide),
        random_format(rng, wide),
        random_format(rng, (4, 8), (3, 24)),
        block=int(rng.choice([1, 3, 4, 8, 16])),
        align=int(rng.integers(4, 31)),
        flush_inputs=index % 4 == 1,
        chunk=chunk,
    )
    if wide == (8, 9):
        unit.lhs, unit.rhs = Format(8, 7, 127), Format(8, 10, 127, "toward_zero")
    shapes = [(2, 3, length), (2, length, 5), (2, 3, 5)]
    a, b, c = (random_values(rng, shape, 60 if wide == (8, 9) else 10) for shape in shapes)
    c = unit.format.each(fractions(c)).astype(np.float32)
    unit.format.counts = [0] * 6
    *inputs, init = (model.argument(x, dynamic) for x in (a, b, c))
    model.result(model.linalg("batch_matmul", inputs, init, name), c.shape if dynamic else None)
    inputs = [unit.lhs.name, unit.rhs.name]
    rules.append({"match": {"name": name}, "inputs": inputs, "accumulate": unit.accumulate()})
    batches = zip(
        unit.lhs.each(fractions(a)), unit.rhs.each(fractions(b)), fractions(c), strict=True
    )
    cases.append((name, unit, [contract(*batch, unit) for batch in batches]))
results, sites = model.run(rules=rules)
for (name, unit, expected), result in zip(cases, results, strict=True):
    assert_array_equal(result, expected, name)
    assert sites.counts(name=name, role="accumulate") == unit.format.counts, name
    assert sites.cut_terms(name=name) == unit.cut_terms, name
assert sum(unit.cut_terms > 0 for _, unit, _ in cases) > len(cases) / 2


def matmul(a, b, c, inputs, accumulate):
    model = Model()
    *factors, init = (model.argument(np.float32(x)) for x in (a, b, c))
    model.result(model.linalg("matmul", factors, init, "dot"))
    rule = {"match": {"op": "contraction"}, "inputs": inputs, "accumulate": accumulate}
    [result], sites = model.run(rules=[rule])
    return result, sites


# Infinities and NaNs follow IEEE 754.
inf, nan = np.inf, np.nan
a = [[inf, 1], [inf, -inf], [nan, 1], [1, 1], [0, 0]]
b, c = [[1, 0], [1, 1]], [[0, 0], [0, 0], [0, 0], [-inf, nan], [0, 0]]
for inputs in ("f16", "bf16"):
    result, _ = matmul(a, b, c, inputs, {"unit": "h100", "format": "f32"})
    assert_array_equal(result, [[inf, nan], [nan, nan], [nan, nan], [-inf, nan], [0, 0]])

# The extremes of 32-bit lanes: the largest products, a sum far below all products, and one far above.
top, least = 65504, 2.0**-24
a, b = [[top] * 16, [0] * 16, [least] * 16], [[top, -top]] * 16
c = [[0, 0], [2.0**-149, 1.5 * 2.0**-126], [2.0**127, 0]]
result, sites = matmul(a, b, c, "f16", {"unit": "h100", "format": "f32"})
assert_array_equal(result, [[16 * top**2, -16 * top**2], c[1], [2.0**127, -16 * top * least]])
assert sites.cut_terms() == 16

# BFDOT rounds to odd three times a pair, and reads subnormals as zero.
for length in (8, 11):
    a, b, c = (random_values(rng, shape, 20) for shape in [(3, length), (length, 4), (3, 4)])
    a[0, 0], b[0] = 2**-130, 2**100
    a[1:, 0] = 0
    result, sites = matmul(a, b, c, "bf16", {"unit": "bfdot", "format": "f32"})
    a[0, 0] = 0
    bf16, odd = Format(8, 7, 127), Format(8, 23, 127, "odd")

    def bfdot(pairs, total, odd=odd):
        for two in runs(pairs, 2):
            total = odd(total + odd(sum(odd(x * y) for x, y in two)))
        return total

    expected = contract(bf16.each(fractions(a)), bf16.each(fractions(b)), fractions(c), bfdot)
    assert_array_equal(result, expected)
    counts = [sites.counts(role=role) for role in ("product", "pair", "accumulate")]
    assert list(np.sum(counts, axis=0)) == odd.counts

# A unit multiplies the elements of a tensor with one scale, and the scales follow in f32.
a, b, c = (random_values(rng, shape) for shape in [(3, 70), (70, 4), (3, 4)])
scaled = {"element": "f8E4M3FN", "scale": "f32", "block": "tensor", "scale_rule": "ratio"}
result, _ = matmul(a, b, c, scaled, {"unit": "h100", "format": "f32", "chunk": 64, "outer": "f32"})
e4m3 = Format(4, 3, 7, maximum=448)
unit = Unit(e4m3, e4m3, Format(8, 13, 127, "toward_zero"), block=32, align=13, chunk=64)
scales = [abs(x).max() / np.float32(448) for x in (a, b)]
a, b = (e4m3.each(fractions(x) / Fraction(float(s))) for x, s in zip((a, b), scales, strict=True))
sums = contract(a, b, fractions(0 * c), unit).astype(np.float32)
assert_array_equal(result, sums * (scales[0] * scales[1]) + c)

# No recording has block scales.
for inputs, provenance in [("f8E4M3FN", "measured"), ("mxfp8_e4m3", "assumed")]:
    _, sites = matmul([[1, 2]], [[3], [4]], [[0]], inputs, {"unit": "h100", "format": "f32"})
    [site] = sites.having(role="accumulate")
    assert site["accumulator"]["align"]["provenance"] == provenance, site
