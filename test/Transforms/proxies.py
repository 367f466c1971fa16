# RUN: %python %s
"""A proxy computes in its format, and never in the type that it stands for."""

import ml_dtypes
import numpy as np
import pytest
from compiled import Refused, assert_same_bits
from emulated import Model, emulate
from exact import Format, fractions, random_values
from numpy.testing import assert_array_equal

rng = np.random.default_rng(16)
np.seterr(all="ignore")


def apply(model, op, *operands, name=""):
    type = model.types[operands[0]]
    return model.op(f"{op} {', '.join(operands)} : {type}", type, name)


def narrow(model, values, element="f16"):
    return model.cast("arith.truncf", model.argument(np.float32(values)), element)


# With its own format, a proxy equals the native type bit for bit. Two are converted at once.
OPS = {
    "arith.addf": np.add,
    "arith.subf": np.subtract,
    "arith.mulf": np.multiply,
    "arith.divf": np.divide,
    "arith.remf": np.fmod,
    "arith.maximumf": np.maximum,
    "math.sqrt": np.sqrt,
    "math.floor": np.floor,
    "arith.negf": np.negative,
}
model, expected = Model(), []
for element, dtype in [("f16", np.float16), ("bf16", ml_dtypes.bfloat16)]:
    values = rng.integers(0, 2**16, (2, 4096), np.uint16).view(dtype)
    operands = [narrow(model, row, element) for row in values]
    for op, function in OPS.items():
        result = apply(model, op, *operands[: function.nin])
        model.result(model.cast("arith.extf", result, "f32"))
        expected.append(function(*values[: function.nin]).astype(np.float32))
results, _ = model.run(proxy={"f16": "f16", "bf16": "bf16"})
for result, native in zip(results, expected, strict=True):
    assert_same_bits(result, native)

# Values outside of f16 survive casts, and a bitcast gives the format's codes.
cb16 = Format(6, 9, 31)
model = Model()
x = narrow(model, [1e-8, 6.0, 1e9])
model.result(model.cast("arith.extf", x, "f32"))
codes = model.cast("arith.bitcast", x, "i16")
model.result(model.cast("arith.extui", codes, "i32"))
model.result(model.cast("arith.extf", model.cast("arith.bitcast", codes, "f16"), "f32"))
integers = np.int32([16793601, -3, 2**30])
converted = model.cast("arith.sitofp", model.argument(integers), "f16")
model.result(model.cast("arith.fptosi", converted, "i32"))
(values, codes, decoded, converted), sites = model.run(proxy={"f16": "e6m9b31"})
assert_array_equal(values, cb16.each(fractions(np.float32([1e-8, 6.0, 1e9]))).astype(float))
assert codes[1] == (31 + 2) << 9 | 1 << 8
assert_array_equal(decoded, values)
assert_array_equal(converted, cb16.each(fractions(integers)).astype(int))
assert sites.counts() == [6, 0, 0, 0, 0, 3]

# A sum runs in f32 and is rounded at its end, unless a rule says otherwise.
model = Model()
a, b, c = (narrow(model, x) for x in (np.ones((1, 3000)), np.ones((3000, 1)), [[0]]))
for name in ("default", "narrow", "coarse"):
    model.result(model.cast("arith.extf", model.linalg("matmul", [a, b], c, name), "f32"))
rules = [
    {"match": {"name": "narrow"}, "accumulate": "e6m9b31"},
    {"match": {"name": "coarse"}, "result": "f8E5M2"},
]
results, sites = model.run(proxy={"f16": "e6m9b31"}, rules=rules)
assert [result.item() for result in results] == [3000, 1024, 3072]
assert [sites.counts(name=name)[0] for name in ("default", "narrow")] == [1, 3000]

# f32 and f64 can be proxies, although values travel in them.
values = random_values(rng, (2, 50))
for element, dtype, format in [("f32", np.float32, Format(9, 12, 255)), ("f64", float, cb16)]:
    format.counts = [0] * 6
    model = Model()
    x, y = (model.argument(row.astype(dtype)) for row in values)
    model.result(apply(model, "arith.divf", x, apply(model, "arith.mulf", y, y)))
    model.arguments[1][values[1] == 0] = 1
    x, y = (format.each(fractions(row)) for row in model.arguments)
    [result], sites = model.run(proxy={element: format.name})
    assert_array_equal(result, format.each(x / format.each(y * y)).astype(float))
    assert sites.counts() == format.counts

# At the `bits` boundary, arguments and results are codes.
model = Model()
x = model.argument(np.float32([0]))
model.result(apply(model, "arith.addf", x, x))
model.arguments = [np.int32([31 << 12 | 5])]
[result], sites = model.run(proxy={"f32": {"format": "e6m12b31", "boundary": "bits"}})
assert list(result) == [32 << 12 | 5] and sites.counts()[0] == 1

# Floats are not mistaken for codes.
IDENTITY = "func.func @main(%x: tensor<2xf16>) -> tensor<2xf16> { return %x : tensor<2xf16> }"
bits = {"f16": {"format": "e6m9b31", "boundary": "bits"}}
with pytest.raises(Refused, match="takes the format's codes"):
    emulate(IDENTITY, [np.float16([1, 2])], proxy=bits)
