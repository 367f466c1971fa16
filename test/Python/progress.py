# RUN: %pytest %s
"""Long work shows what it is doing on a terminal, and nowhere else."""

import contextlib
import os
import pty
import subprocess
import sys
from pathlib import Path

SWEEP = f"""
import fmt_mlir as fm, numpy as np, sys
fm._progress.DELAY, fm._progress._INTERVAL = float(sys.argv[1]), 0.002
model = {str(Path(__file__).parent / "Inputs/square.mlir")!r}
fm.sweep(model, [np.ones(4, "f4")], format="e6m9b31", vary={{"rounding": ["odd", "nearest_away", "toward_zero"]}})
"""


def run_in_terminal(delay):
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen([sys.executable, "-c", SWEEP, delay], stderr=theirs) as child:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert child.returncode == 0, shown
    return shown.decode()


def test_a_terminal_shows_one_line_and_is_left_clean():
    shown = run_in_terminal("0")
    assert " s: sweep, point 2 of 3: compiling " in shown
    assert "\n" not in shown
    *_, last, blank, end = shown.split("\r")
    assert (blank, end) == (" " * len(last.rstrip()), "")


def test_short_work_shows_nothing():
    assert not run_in_terminal("1000")


def test_a_pipe_gets_nothing():
    done = subprocess.run([sys.executable, "-c", SWEEP, "0"], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""


def test_standard_error_may_be_anything_that_can_be_written():
    logger = "import sys, types; sys.stderr = types.SimpleNamespace(write=print, flush=int)"
    assert subprocess.check_output([sys.executable, "-c", logger + SWEEP, "0"]) == b""
