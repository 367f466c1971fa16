"""Runs a model with fmt-run, and so through fmt-to-cpu, and perhaps through fmt-to-gpu too."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

COUNTS = ("total", "underflow", "subnormal", "overflow", "nan", "inexact")


class Refused(Exception):
    """Holds what fmt-run printed."""


def _run_in(folder, *flags):
    """Returns the results and the report, or else what fmt-run printed."""
    files = ["model.mlir", "--output=out.npz", "--report=report.json"]
    done = subprocess.run(["fmt-run", *files, *flags], cwd=folder, capture_output=True)
    assert done.returncode in (0, 1), done.stderr.decode()
    if done.returncode:
        return done.stderr.decode()
    report = json.loads((folder / "report.json").read_text())
    del report["timing"]
    return list(np.load(folder / "out.npz").values()), report


def _assert_same_outcome(actual, expected):
    """Where two NaNs meet, either may be passed on. test/GPU/nans.py tells them apart."""
    if isinstance(actual, str) or isinstance(expected, str):
        shortages = ["not enough" in str(each) for each in (actual, expected)]
        assert actual == expected or all(shortages), (actual, expected)
        return
    for index, (ours, theirs) in enumerate(zip(actual[0], expected[0], strict=True)):
        assert_same_bits(ours, theirs, f"result {index} on the GPU")
    for ours, theirs in zip(actual[1]["sites"], expected[1]["sites"], strict=True):
        assert ours == theirs, (ours, theirs)
    for key, theirs in expected[1].items():
        assert actual[1][key] == theirs, (key, actual[1][key], theirs)


def run_with_sites(ir, arguments, *flags, policy=None, device=None):
    """Returns the results of `@main`, and the report's sites.

    If `device` or FMT_TEST_DEVICE names a GPU, that must give the same results, report or error.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.mlir").write_text(ir)
        for index, argument in enumerate(arguments):
            np.save(folder / f"{index}.npy", argument)
            flags += (f"--input={index}.npy",)
        if policy is not None:
            (folder / "policy.json").write_text(json.dumps(policy))
            flags += ("--policy=policy.json",)
        outcome = _run_in(folder, *flags)
        if device := device or os.environ.get("FMT_TEST_DEVICE"):
            _assert_same_outcome(_run_in(folder, *flags, f"--device={device}"), outcome)
    if isinstance(outcome, str):
        raise Refused(outcome)
    return outcome[0], outcome[1]["sites"]


run_on_both = functools.partial(run_with_sites, device="cuda")


def run(ir, arguments, *flags, policy=None):
    """Returns the results of `@main`, and the six counts of each site."""
    results, sites = run_with_sites(ir, arguments, *flags, policy=policy)
    return results, [[site["counts"][key] for key in COUNTS] for site in sites if "counts" in site]


def assert_same_bits(actual, expected, what=""):
    """Any two NaNs count as the same."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    np.testing.assert_array_equal(actual, expected, str(what), strict=True)
    numbers = expected == expected
    assert (np.signbit(actual) == np.signbit(expected))[numbers].all(), f"{what}: a zero's sign"
