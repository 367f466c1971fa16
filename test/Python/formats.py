# RUN: %pytest %s
"""Formats, policies, and the rounding of arrays."""

import json
import pickle
import subprocess
from pathlib import Path

import fmt_mlir as fm
import gfloat
import ml_dtypes
import numpy as np
import pytest
from gfloat import formats as gformats

CB16 = fm.Format(exponent=6, mantissa=9, bias=fm.inferred(31, "loss scaling is mandatory"))


def samples(dtype="f4"):
    rng = np.random.default_rng(0)
    return (rng.standard_normal((7, 149)) * 2.0 ** rng.integers(-45, 20, (7, 149))).astype(dtype)


def test_a_format_keeps_its_provenance():
    assert CB16.parameters["bias"] == fm.inferred(31, "loss scaling is mandatory")
    assert CB16.parameters["exponent"].provenance == "unstated"
    assert (CB16.name, CB16.width, CB16.limits["min_subnormal"]) == ("e6m9b31", 16, 2.0**-39)
    assert fm.Format(CB16, bias=np.int64(42)).parameters["bias"].provenance == "assumed"
    assert (CB16.grade, fm.Format("float16").grade) == ("B", "A")


def test_every_form_gives_the_same_format(tmp_path):
    path = tmp_path / "größe.json"
    path.write_text(json.dumps(CB16.to_dict()))
    for form in path, str(path), CB16.to_dict(), pickle.loads(pickle.dumps(CB16)):
        assert fm.Format(form) == CB16


def test_json_may_escape_any_character(tmp_path):
    format = fm.Format("f16", bias=fm.documented(15, "§4 \U0001f4d6"))
    (tmp_path / "escaped.json").write_text(json.dumps(format.to_dict()))
    assert fm.Format(tmp_path / "escaped.json") == format


def test_a_dtype_names_its_format():
    for dtype in ml_dtypes.bfloat16, np.dtype(ml_dtypes.bfloat16):
        assert fm.Format(dtype) == fm.Format("bf16")
        [rule] = fm.Policy(rules=[{"result": dtype}]).to_dict()["rules"]
        assert rule["result"]["name"] == "bf16"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fm.Format(exponent=6, mantissa=9), "^the key 'bias' is missing"),
        (lambda: fm.Format("f16", roundin="up"), "^unknown key 'roundin'.*'rounding'"),
        (lambda: fm.Format("cbfloat16"), "cbfloat16"),
        (lambda: fm.Policy(rules=[{"reslut": "f16"}]), "'reslut'.*'result'"),
        (lambda: fm.Policy("absent.yaml"), "absent.yaml"),
        (lambda: fm.encode([1.0], "mxfp4"), "block format"),
        (lambda: fm.decode([16], "f4E2M1FN"), "0x10 is no code of f4E2M1FN, which has 4 bits"),
        (lambda: fm.decode([-1], "f16"), "not negative"),
        (lambda: fm.decode([1.0], "f16"), "codes are integers"),
        (lambda: fm.round([1j], "f16"), "complex128"),
    ],
)
def test_errors_hold_the_diagnostic(call, message):
    with pytest.raises(fm.Error, match=message):
        call()


def test_a_policy_outlives_its_files(tmp_path):
    (tmp_path / "guess.yaml").write_text(
        "{exponent: 6, mantissa: 9, bias: {value: 31, assumed: x}}"
    )
    (tmp_path / "policy.yaml").write_text("""
        proxy: {f16: {format: guess.yaml, boundary: bits}}
        rules:
          - match: {name: "*head*", file: "*.py"}
          - match: {op: contraction, name: "*a*"}
            inputs: [f8E5M2, f8E4M3FN]
            accumulate: {unit: {value: h100, documented: a manual}, format: f32}
          - match: {op: [contraction, reduction]}
            inputs: mxfp4
            accumulate: {format: f16, product: bf16, chunk: 8, outer: f32}
          - accumulate: {format: f32, block: 4, align: 23, flush_inputs: true}
            compute: guess.yaml
            result: f16
    """)
    document = fm.Policy(tmp_path / "policy.yaml").to_dict()
    (tmp_path / "guess.yaml").unlink()
    assert fm.Policy(document).to_dict() == document

    assert document["proxy"]["f16"]["boundary"] == "bits"
    skip, unit, chunks, last = document["rules"]
    assert skip == {"match": {"name": "*head*", "file": "*.py"}}
    assert [each["name"] for each in unit["inputs"]] == ["f8E5M2", "f8E4M3FN"]
    assert unit["accumulate"]["unit"] == {"value": "h100", "documented": "a manual"}
    assert chunks["match"] == {"op": ["contraction", "reduction"]}
    assert chunks["accumulate"].keys() == {"format", "product", "chunk", "outer"}
    assert last["accumulate"].keys() == {"format", "block", "align", "flush_inputs"}
    assert last["compute"]["bias"] == {"value": 31, "assumed": "x"}


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e5m2])
def test_rounding_equals_numpy(dtype):
    name, values = np.dtype(dtype).name, samples()
    with np.errstate(over="ignore"):
        expected = values.astype(dtype)
    codes = expected.view(f"u{expected.itemsize}")
    np.testing.assert_array_equal(fm.round(values, name), expected.astype("f4"), strict=True)
    np.testing.assert_array_equal(fm.encode(values, name), codes, strict=True)
    for each in codes, codes.view(f"i{codes.itemsize}"):
        np.testing.assert_array_equal(fm.decode(each, name), expected.astype("f4"), strict=True)


def test_values_are_rounded_once_from_their_own_type():
    # Through f32, each of these would be a tie and go down.
    assert fm.round(1 + 2.0**-8 + 2.0**-40, "bf16") == 1 + 2.0**-7
    assert fm.round(np.int64(2**60 + 2**52 + 1), "bf16") == 2.0**60 + 2.0**53
    assert fm.round(np.uint32(2**31 + 2**23 + 1), "bf16") == 2.0**31 + 2.0**24


def test_every_layout_is_read():
    values = samples()
    expected = fm.round(values, CB16)
    np.testing.assert_array_equal(fm.round(values.T[::-2], CB16), expected.T[::-2])
    np.testing.assert_array_equal(fm.round(values.astype(">f4"), CB16), expected, strict=True)
    assert fm.round(values[0, 0], CB16).shape == ()
    assert fm.round(values[:0], CB16).shape == (0, 149)
    narrow = values.astype(ml_dtypes.bfloat16)
    np.testing.assert_array_equal(fm.round(narrow, "bf16"), narrow.astype("f4"), strict=True)


def test_the_seed_decides_stochastic_rounding():
    values = np.full(4000, 1 + 2.0**-9, "f4")
    first, again, other = (fm.round(values, "bf16:rounding=stochastic", seed=s) for s in (1, 1, 2))
    assert (first == again).all() and (first != other).any()
    assert 0.22 < (first > 1).mean() < 0.28


def test_block_formats_equal_gfloat():
    values = np.random.default_rng(0).standard_normal((3, 32), "f4")
    block = gformats.format_info_mxfp4_e2m1
    expected = [gfloat.quantize_block(block, row, gfloat.compute_scale_amax) for row in values]
    np.testing.assert_array_equal(fm.round(values, "mxfp4"), expected)


def test_p3109s_own_overflow():
    for rounding, value, standard, own in (
        ("toward_zero", -1, np.nan, 0),
        ("odd", 1e9, 53248, np.inf),
    ):
        name = f"binary8p4ue:rounding={rounding}"
        actual = [fm.round(np.float32(value), name + more) for more in ("", ":overflow=p3109")]
        np.testing.assert_array_equal(actual, [standard, own])


@pytest.mark.parametrize("format", ["f8E4M3FN", "e5m4b15:rounding=stochastic", "nvfp4"])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_out_gets_what_would_be_returned(format, dtype):
    x = np.random.default_rng(0).normal(size=(37, 50)).astype(dtype)
    expected = fm.round(x, format)
    whole = np.full((39, 50), 7, expected.dtype)
    for out in whole[1:-1], np.empty_like(expected, order="F"):
        assert fm.round(x, format, out=out, threads=1) is out
        np.testing.assert_array_equal(out, expected)
    assert (whole[[0, -1]] == 7).all()
    # Each result lands on a value that is yet to be read.
    whole[:-2] = x
    np.testing.assert_array_equal(fm.round(whole[:-2], format, out=whole[1:-1]), expected)


def test_a_wrong_out_is_named():
    x = np.arange(4, dtype="f4")
    with pytest.raises(fm.Error, match=r"float32 of shape \(4,\), but out= is float64"):
        fm.round(x, "f16", out=np.empty(4))
    with pytest.raises(fm.Error, match="that can be written"):
        fm.round(x, "f16", out=np.broadcast_to(x, 4))
    with pytest.raises(fm.Error, match="no gradient can pass"):
        fm.round(x, "f16", out=x, gradient="identity")
    assert fm.round(np.int32([2049]), "f16", out=x[:1]) == 2048


def test_any_library_can_pass_an_array_by_dlpack():
    class Foreign:
        def __dlpack__(self, **options):
            return np.float32([2049]).__dlpack__(**options)

    assert fm.round(Foreign(), "f16") == 2048


def test_the_package_has_its_version_and_its_files():
    tool = Path(fm.__file__).parent / "bin/fmt-lab"
    assert f"fmt-mlir version {fm.__version__}" in subprocess.getoutput(f"'{tool}' --version")
    assert fm.Format(fm.FORMATS / "cbfloat16-bias42.yaml").parameters["bias"].value == 42
    assert len([fm.Policy(each) for each in fm.POLICIES.iterdir()]) > 10
