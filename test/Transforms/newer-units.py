# RUN: %python %s
"""AMD's units and those of B200 for narrow inputs equal exact arithmetic, on ragged sums too."""

import math
from fractions import Fraction

import numpy as np
from emulated import Model
from exact import TWO, Format, contract, exponent, fractions, random_values, runs
from numpy.testing import assert_array_equal

rng = np.random.default_rng(18)
F16, F32, CUT = Format(5, 10, 15), Format(8, 23, 127), Format(8, 23, 127, "toward_zero")
FORMATS = {
    "f16": F16,
    "f8E4M3FNUZ": Format(4, 3, 8, maximum=240),
    "f8E4M3FN": Format(4, 3, 7, maximum=448),
    "f6E3M2FN": Format(3, 2, 3, maximum=28),
    "f4E2M1FN": Format(2, 1, 1, maximum=6),
}


def align(terms, bits, least=-999):
    """Takes values with their exponents, and gives the sum of what is left, and the top one."""
    top = max([least, *(power for value, power in terms if value is not None)])
    quantum = TWO ** (top - bits)
    return sum(math.trunc((value or 0) / quantum) for value, _ in terms) * quantum, top


def products(pairs, format):
    return [(a * b, format.exponent(a) + format.exponent(b)) for a, b in pairs if a and b]


def own(c, format=F32):
    return [(c, format.exponent(c))] if c else []


def floor(x, power):
    return math.floor(x / TWO**power) * TWO**power


def cdna2(pairs, c, format):
    terms = [a * b if min(abs(a), abs(b)) >= TWO**format.min_exponent else 0 for a, b in pairs]
    for run in runs(terms, 4):
        c = F32(c + F32(F32(sum(run[:2])) + F32(sum(run[2:]))))
    return c


def cdna3(pairs, c, format):
    has_halves = format is not F16
    for run in runs(pairs, 16 if has_halves else 8):
        parts = [run[::2], run[1::2]] if has_halves else [run]
        sums = [align(products(part, format), 24) for part in parts]
        top = max(power for _, power in sums)
        dot, mine = sum(floor(x, top - 24) for x, _ in sums), F32.exponent(c) if c else -126
        top = max(top, mine)
        total = floor(dot, top - 32) + (0 if has_halves and mine < top - 25 else floor(c, top - 24))
        c = total and F32(floor(total, max(exponent(total), -126) - 31))
    return c


def b200(pairs, c, format):
    for run in runs(pairs, 32):
        c = CUT(align(products(run, format) + own(c), 25, -133)[0])
    return c


def b200_mma(pairs, c, _):
    for run in runs(pairs, 32):
        part = 0
        for first in 0, 2:
            chosen = [pair for at, pair in enumerate(run) if at % 4 // 2 * 2 == first]
            part = CUT(align(products(chosen, F16) + own(part), 25, -133)[0])
        c = F32(c + part)
    return c


def make_scaled(shape, size):
    """Values that `mxfp4` or `mxfp8_e4m3` holds, as each block has the largest element."""
    format = FORMATS["f4E2M1FN" if size == 4 else "f8E4M3FN"]
    elements = format.each(fractions(random_values(rng, shape, 3)))
    elements[:, ::32] = format.maximum
    powers = np.repeat(rng.integers(-12, 12, (shape[0], 3)), 32, axis=1)[:, : shape[1]]
    return elements, powers, np.float32(elements * 2.0**powers)


def b200_scaled(a, b, powers, c, size):
    terms = list(zip(a, b, powers.tolist(), strict=True))
    for run in runs(terms, 64 if size == 4 else 32):
        if size == 4:
            parts = [
                (sum(x * y for x, y, _ in group) * TWO ** group[0][2], group[0][2])
                for group in runs(run, 16)
                if any(x * y for x, y, _ in group)
            ]
        else:
            parts = [
                (value * TWO**power, top + power)
                for x, y, power in run
                for value, top in products([(x, y)], FORMATS["f8E4M3FN"])
            ]
        c = CUT(align(parts + own(c), 35 if size == 4 else 25)[0])
    return c


model, rules, expected = Model(), [], []


def add(unit, inputs, a, b, c, result):
    name = f"sum{len(rules)}"
    *factors, init = (model.argument(x) for x in (a, b, c))
    model.result(model.linalg("matmul", factors, init, name))
    accumulate = {"unit": unit, "format": "f32"}
    rules.append({"match": {"name": name}, "inputs": inputs, "accumulate": accumulate})
    expected.append(np.float32(result))


for unit, name, dot in [
    ("cdna2", "f16", cdna2),
    ("cdna3", "f16", cdna3),
    ("cdna3", "f8E4M3FNUZ", cdna3),
    ("b200", "f6E3M2FN", b200),
    ("b200-mma", "f8E4M3FN", b200_mma),
]:
    format = FORMATS[name]
    a, b = (format.each(fractions(random_values(rng, x, 16))) for x in ((5, 43), (43, 9)))
    c = random_values(rng, (5, 9), 30)
    result = contract(a, b, fractions(c), lambda *x, dot=dot, format=format: dot(*x, format))
    add(unit, name, np.float32(a), np.float32(b), c, result)

for name, size in ("mxfp4", 4), ("mxfp8_e4m3", 8):
    (qa, pa, a), (qb, pb, b) = make_scaled((4, 90), size), make_scaled((5, 90), size)
    c = random_values(rng, (4, 5), 20)
    result = [
        [b200_scaled(qa[i], qb[j], pa[i] + pb[j], Fraction(float(c[i, j])), size) for j in range(5)]
        for i in range(4)
    ]
    add("b200", name, a, b.T.copy(), c, result)

results, sites = model.run(rules=rules)
for rule, result, wanted in zip(rules, results, expected, strict=True):
    assert_array_equal(result, wanted, str(rule))
    [site, *_] = sites.having(name=rule["match"]["name"], role="accumulate")
    is_recorded = rule["accumulate"]["unit"] == "b200-mma"
    assert site["accumulator"]["block"]["provenance"] == (
        "measured" if is_recorded else "simulated"
    )
