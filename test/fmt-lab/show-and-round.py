# RUN: %python %s %t
"""show, round and values, against ml_dtypes, NumPy and worked cases."""

import ml_dtypes
import numpy as np
from fmt_run import assert_same_bytes, enter_scratch, lab, lab_fails

enter_scratch()

shown = lab("show", "e6m9b31")
assert shown["limits"] == {
    "max": 4290772992,
    "min_normal": 9.313225746154785e-10,
    "min_subnormal": 1.8189894035458565e-12,
    "eps": 2**-9,
    "underflow_cliff": 2**-40,
}
assert (shown["grade"], shown["layout"]) == ("B", "s eeeeee mmmmmmmmm")
assert shown["parameters"]["bias"]["provenance"] == "unstated"
assert lab("show", "mxfp4")["limits"]["max"] == 6

codes = lab("show", "bf16", "--decode", "0x4049,0x0001,0xff80,0xffc1,0xff81")["codes"]
assert [(code["value"], code["class"]) for code in codes] == [
    (3.140625, "normal"),
    (2**-133, "subnormal"),
    ("-inf", "infinity"),
    ("nan", "quiet NaN"),
    ("nan", "signalling NaN"),
]
listed = [float(code["value"]) for code in lab("show", "f8E4M3FN", "--list")["codes"]]
every = np.arange(256, dtype=np.uint8).view(ml_dtypes.float8_e4m3fn)
np.testing.assert_array_equal(listed, every.astype(float))
lab_fails("show", "f32", "--list", saying=["up to 16 bits"])
lab_fails("show", "f16", "--decode", "0x10000", saying=["16 bits"])
lab_fails("show", "f16", "--decode", "3f80", saying=["such as 0x3f80"])
lab_fails("show", "cbfloat16", saying=["bias"])

# The first is just above a tie of f16, and is that tie as an f64.
numbers = ["1.00048828125000000000001", "-1e-8", "65520", "-inf", "0.1"]
rows = lab("round", *numbers, "--into", "f16,f64")["results"]
assert [row["input"] for row in rows[::2]] == numbers
assert [(row["code"], row["outcome"]) for row in rows[::2]] == [
    (0x3C01, "inexact"),
    (0x8000, "underflow"),
    (0x7C00, "overflow"),
    (0xFC00, "exact"),
    (0x2E66, "inexact"),
]
assert [float(row["value"]) for row in rows[1::2]] == [float(n) for n in numbers]
assert [row["relative_error"] for row in rows[2:8:2]] == [1, "inf", 0]
np.testing.assert_allclose(rows[8]["relative_error"], 2**-12)
np.testing.assert_allclose(rows[9]["relative_error"], 2**-54)
table, integer = lab("round", "nan", "--into", "[-1,0,0.5,2],int4")["results"]
assert table["relative_error"] == integer["relative_error"] == "inf", (table, integer)
lab_fails("round", "1,5", "--into", "f16", saying=["'1,5' is not a number"])
lab_fails("round", "1", saying=["--into"])

rows = lab("values", "f16", "-o", "values.npy")["values"]
inputs = np.load("values.npy")
assert inputs.dtype == np.float32 and len(inputs) == len(rows)
numeric = ~np.isnan(inputs)
with np.errstate(over="ignore"):
    expected = inputs.astype(np.float16).view(np.uint16)
assert_same_bytes(np.uint16([row["code"] for row in rows])[numeric], expected[numeric])
labels = {row["input"]: row["label"] for row in rows}
assert labels[-(2**-25)] == "the tie at the cliff"
assert labels[65520] == "the tie at overflow"
assert lab("values", "f16")["values"] == rows != lab("values", "f16", "--seed", 1)["values"]
