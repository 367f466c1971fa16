# REQUIRES: stand-in
# RUN: %python %s
"""The ops that a GPU computes otherwise give the CPU's bytes, in NaNs and zeros too."""

import itertools
import platform

import numpy as np
from compiled import run_with_sites
from emulated import Model

UNARY = [
    "negf",
    "absf",
    "sqrt",
    "floor",
    "ceil",
    "trunc",
    "round",
    "roundeven",
    "exp",
    "log",
    "sin",
    "tanh",
]
BINARY = [
    "addf",
    "subf",
    "mulf",
    "divf",
    "remf",
    "maximumf",
    "minimumf",
    "maxnumf",
    "minnumf",
    "copysign",
]
IN_MATH = {*UNARY[1:], "copysign"}


def list_values(dtype):
    info, bits = np.finfo(dtype), f"u{np.dtype(dtype).itemsize}"
    numbers = [
        0,
        info.smallest_subnormal,
        5 * info.smallest_subnormal,
        info.tiny,
        0.5,
        0.3,
        1,
        2.5,
        3,
        1e10,
    ]
    numbers = np.array([*numbers, np.nextafter(dtype(0.5), dtype(0)), info.max, np.inf], dtype)
    nans = (np.array([np.nan, np.nan], dtype).view(bits) + np.array([0, 0x12345], bits)).view(dtype)
    return np.concatenate([numbers, nans, -numbers, -nans])


def run_both(model):
    """Returns the results of the GPU, and those of the CPU."""
    return [
        run_with_sites(str(model), model.arguments, f"--device={x}")[0] for x in ("cuda", "cpu")
    ]


def assert_same_bytes(model, names):
    for name, ours, theirs in zip(names, *run_both(model), strict=True):
        if platform.machine() != "x86_64":
            ours, theirs = (np.where(x == x, x, 0) for x in (ours, theirs))
        wrong = np.flatnonzero(ours.view(f"u{ours.itemsize}") != theirs.view(f"u{ours.itemsize}"))
        assert not wrong.size, (
            name,
            [x.flat[wrong[0]] for x in model.arguments],
            ours.flat[wrong[0]].tobytes().hex(),
            theirs.flat[wrong[0]].tobytes().hex(),
        )


for dtype, other in (np.float32, "f64"), (np.float64, "f32"):
    # Of two NaNs, a CPU passes on the one that its compiler happens to put first.
    pairs = [p for p in itertools.product(list_values(dtype), repeat=2) if not all(np.isnan(p))]
    random = (
        np.random.default_rng(0).integers(0, 256, 4000 * np.dtype(dtype).itemsize, "u1").view(dtype)
    )
    pairs += random[np.isfinite(random)][:3000].reshape(-1, 2).tolist()
    left, right = np.array(pairs, dtype).T.copy()
    model = Model()
    x, y = model.argument(left), model.argument(right)
    type = model.types[x]
    for name in UNARY + BINARY:
        operands = x if name in UNARY else f"{x}, {y}"
        model.result(
            model.op(f"{'math' if name in IN_MATH else 'arith'}.{name} {operands} : {type}", type)
        )
    quotient = model.op(f"arith.divf {x}, {y} : {type}", type)
    model.result(model.op(f"math.copysign {y}, {quotient} : {type}", type))
    model.result(model.cast("arith.extf" if other == "f64" else "arith.truncf", x, other))
    assert_same_bytes(model, [*UNARY, *BINARY, "the sign of a quotient", "a cast"])

    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(run_both(model)[0][len(UNARY) + 4], np.fmod(left, right))

# One row has a NaN among its terms, and another makes one.
a, b = np.ones((8, 12), "f4"), np.ones((12, 8), "f4")
a[1, 3], a[2, 4], a[2, 7] = list_values(np.float32)[14], np.inf, -np.inf
model = Model()
inputs = [model.argument(a), model.argument(b)]
model.result(model.linalg("matmul", inputs, model.argument(np.zeros((8, 8), "f4")), "product"))
assert_same_bytes(model, ["a product"])
