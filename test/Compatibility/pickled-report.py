# RUN: %pytest %s
"""A report that a release pickled still opens. Never edit the inputs."""

import pickle
from pathlib import Path

import fmt_mlir as fm
import numpy as np

HERE = Path(__file__).parent


def test_it_shows_itself_and_adds_to_a_new_one(monkeypatch):
    old = pickle.loads((HERE / "Inputs/0.1/report.pickle").read_bytes())
    assert old.totals["overflow"] == 1 and old.error is None and "layer/mul" in str(old)
    assert old.origins == [fm.Origin("overflow", "layer/mul", "net.py:7:3", 1)]

    monkeypatch.chdir(HERE.parent / "Inputs")
    new = fm.emulate("product.mlir", format="f16")
    new(*[np.float32([2**-13, 1, 300, 3])] * 2)
    assert [site.counts["total"] for site in (old + new.report).sites] == [8, 8, 8]
    assert (old + new.report).origins[0].count == 2
