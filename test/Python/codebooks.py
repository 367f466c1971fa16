# RUN: %pytest %s
"""Integers, posits, HiFloat8 and tables, wherever a format can stand."""

import math
import pickle
from fractions import Fraction

import compiled
import exact_codebooks as codebooks
import fmt_mlir as fm
import numpy as np
import pytest
from emulated import Model
from numpy.testing import assert_array_equal

TABLE = [-3, -0.75, 0.125, 0.5, 2]
CASES = {
    "posit3": codebooks.round_posit(3),
    "posit8": codebooks.round_posit(8),
    "posit16": codebooks.round_posit(16),
    "hif8": codebooks.round_hif8(),
    "int2": codebooks.round_integer(-2, 1, "nearest_even"),
    "uint16": codebooks.round_integer(0, 65535, "nearest_even"),
    str(TABLE): codebooks.round_to_table(TABLE),
} | {
    f"int8:rounding={mode}": codebooks.round_integer(-128, 127, mode)
    for mode in ("nearest_away", "toward_zero", "up", "down", "odd")
}


def around(points, dtype):
    x = np.array([*points, 1e-40, 1e30], dtype)
    x = np.concatenate([x, np.nextafter(x, 0), np.nextafter(x, np.inf)])
    return np.concatenate([x, -x])


@pytest.mark.parametrize("name", CASES)
def test_every_boundary(name):
    points, nearest = CASES[name]
    for dtype in np.float32, np.float64:
        x = around(points, dtype)
        x = x if dtype == np.float32 else x[:: 1 + len(x) // 5000]
        expected = np.array([float(nearest(Fraction(float(each)))) for each in x], dtype)
        compiled.assert_same_bits(fm.round(x, name), expected + 0)
    # Decoding is the reference's, and so checks the kernel's codes.
    assert_array_equal(fm.decode(fm.encode(x, name), name), expected)


@pytest.mark.parametrize("name", ["posit8", "posit12", "hif8", "int5", "uint3", str(TABLE)])
def test_kernels_decode_as_the_reference_does(name):
    listed = fm.lab.show(name, list=True)["codes"]
    expected = fm.decode(np.arange(len(listed)), name)
    assert_array_equal([float(each["value"]) for each in listed], expected)


def test_known_codes():
    assert fm.encode(np.float32([1, -1, 2**24, np.inf]), "posit8").tolist() == [64, 192, 127, 128]
    assert fm.encode(np.float32([1, 2**15, np.inf, np.nan]), "hif8").tolist() == [8, 110, 111, 128]
    assert fm.encode(np.float32([-8, -1, 7]), "int4").tolist() == [8, 15, 7]
    assert_array_equal(
        fm.decode(np.arange(1, 256), "posit8"),
        [float(codebooks.read_posit(code, 8)) for code in range(1, 256)],
    )


@pytest.mark.parametrize(
    ("name", "values", "counts"),
    [
        ("int4", [0, 7, -8, 7, 7, -8, 7, 0], [8, 1, 0, 3, 1, 6]),
        ("posit8", [0.25, 8, -1024, np.nan, np.nan, np.nan, 7.5, 0], [8, 0, 0, 0, 3, 3]),
        ("hif8", [0.25, 8, -1024, np.nan, np.inf, -np.inf, 7.5, 0], [8, 0, 0, 0, 1, 1]),
    ],
)
def test_counts_on_both_back_ends(name, values, counts):
    model = Model()
    x = np.float32([0.25, 8, -1000, np.nan, np.inf, -np.inf, 7.5, -0.0])
    model.result(model.argument(x))
    [result], sites = model.run(rules=[{"match": {"op": "argument"}, "result": name}])
    compiled.assert_same_bits(result, np.float32(values))
    assert sites.counts() == counts


def test_a_posit_counts_what_it_clamps():
    outcomes = fm.lab.round([1e-30, 1e30, 2**24], ["posit8"])["results"]
    assert [(x["value"], x["outcome"]) for x in outcomes] == [
        (2**-24, "underflow"),
        (2**24, "overflow"),
        (2**24, "exact"),
    ]


def test_stochastic_integers_are_unbiased():
    x = np.repeat(np.float32([[-2.3], [0.01], [5]]), 2**16, axis=1)
    rounded = fm.round(x, "int4:rounding=stochastic", seed=3)
    assert np.abs(rounded - x).max() < 1
    np.testing.assert_allclose(rounded.mean(1), x[:, 0], atol=0.008)


def test_arithmetic_rounds_once_and_a_negation_can_leave_the_range():
    rng = np.random.default_rng(0)
    for name in "posit8", "int8:rounding=up":
        nearest, model = CASES[name][1], Model()
        a, b = (fm.round(rng.standard_normal(200).astype("f4") * 90, name) for _ in range(2))
        lhs, rhs, type = model.argument(a), model.argument(b), "tensor<200xf32>"
        model.result(model.op(f"arith.addf {lhs}, {rhs} : {type}", type))
        model.result(model.op(f"math.absf {lhs} : {type}", type))
        [total, size], _ = model.run(rules=[{"inputs": name, "compute": name, "result": name}])
        pairs = zip(a.tolist(), b.tolist(), strict=True)
        assert total.tolist() == [nearest(Fraction(x) + Fraction(y)) for x, y in pairs]
        assert size.tolist() == [nearest(Fraction(abs(x))) for x in a.tolist()]


def test_a_table_is_a_format_like_any_other():
    table = fm.Format(table=fm.measured(np.array(TABLE), "a probe"))
    assert table.width == 3 and table.parameters == {"table": fm.measured(TABLE, "a probe")}
    assert fm.Format(table.to_dict()) == table == pickle.loads(pickle.dumps(table))
    assert table.limits["max"] == 2 and math.isclose(table.limits["min_normal"], 0.125)


@pytest.mark.parametrize(
    ("format", "message"),
    [
        ({"table": [0, 2, 1]}, "must ascend, but has 1 after 2"),
        ({"table": [1]}, "needs 2 to 256 values"),
        ({"table": [0, "inf"]}, "finite numbers"),
        ("int17", "must have 2 to 16 bits"),
        ("posit8:rounding=up", "no parameter 'rounding', only encoding, overflow"),
        ("int8:bias=3", "no parameter 'bias'"),
    ],
)
def test_errors(format, message):
    with pytest.raises(fm.Error, match=message):
        fm.Format(format)
