"""Compares the trials of one compilation with their policies, each compiled alone."""

import random

import fmt_mlir as fm
import numpy as np
from fmt_mlir._front_ends import wrap
from fmt_mlir._trials import _ChoosingEngine


def escape(name):
    return "".join("\\" * (c in "*?[\\") + c for c in name)


def check_keeping(model, call, seed=0, trials=3, policy=None, **options):
    """`call` takes an emulated model, and gives a list of arrays."""
    engine = _ChoosingEngine({"counters": False, "policy": policy, **options}, [])
    shared = wrap(model, engine, {})
    outcomes = [call(shared)]
    # A rule cannot name what has no name, so that stays as it is.
    names = sorted({point["names"][0] for point in engine.points} - {""})
    rng = random.Random(seed)
    for share in [0.5, 0.1, 0.9, 0.3, 0.7][:trials]:
        kept = [name for name in names if rng.random() < share] or names[:1]
        engine.trial = np.array([point["names"][0] not in kept for point in engine.points], int)
        rules = [{"match": {"name": list(map(escape, kept))}, "keep": True}]
        document = fm.Policy(policy).to_dict()
        document["rules"] = rules + document["rules"]
        outcomes.append(call(shared))
        assert_same(outcomes[-1], call(fm.emulate(model, policy=document, **options)))
    return outcomes


def assert_same(actual, expected):
    for left, right in zip(actual, expected, strict=True):
        left, right = np.asarray(left), np.asarray(right)
        assert left.dtype == right.dtype
        np.testing.assert_array_equal(left, right)
        np.testing.assert_array_equal(
            np.signbit(left) | (left != left), np.signbit(right) | (right != right)
        )
