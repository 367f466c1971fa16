# REQUIRES: stand-in
# RUN: %pytest %s
"""Calls whose arrays stay on a GPU, without a framework: what waits, and what fails."""

import ctypes
import gc
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fmt_mlir as fm
import numpy as np
import pytest
import resident
from fmt_mlir._device import Place, choose_gpu
from fmt_mlir._emulator import Engine
from fmt_mlir._history import History
from fmt_mlir._pending import PendingReport
from fmt_mlir._program import Source

MODEL = Source(
    """
    func.func @main(%x: tensor<?xf32>, %i: index) -> (tensor<?xf32>, f32) {
      %y = math.sqrt %x : tensor<?xf32> loc("model.py":2:1)
      %e = tensor.extract %y[%i] : tensor<?xf32> loc("model.py":3:1)
      return %y, %e : tensor<?xf32>, f32
    }""",
    "model",
)
X = np.arange(1, 1001, dtype="f4")
needs_stand_in = pytest.mark.skipif(not resident.is_stand_in(), reason="only it holds work back")


def make_call(place=None, **options):
    engine = Engine({"format": "f16", **options})
    # Each test gets a program of its own, which has not run yet.
    program = engine.compile(Source(MODEL.text, f"model {id(engine)}"), gpu=0)
    return lambda x=X, i=0: engine.run(program, [x, np.array(i)], place=place or Place(0))


@needs_stand_in
def test_only_reading_a_report_waits(monkeypatch, tmp_path):
    call = make_call(Place(0, resident.Driver().create_stream()))
    expected, first = call()
    monkeypatch.setenv("FMT_STAND_IN_TRACE", str(trace := tmp_path / "trace"))
    results, report = call()
    total = sum([first, report, report])
    assert "run " not in trace.read_text()
    assert total.totals == {name: 3 * count for name, count in first.totals.items()}
    assert "run " in trace.read_text() and type(total) is type(report) is fm.Report
    np.testing.assert_array_equal(results[0], expected[0])
    assert pickle.loads(pickle.dumps(call()[1])).sites == first.sites


def test_a_long_sum_of_pending_reports_settles():
    call = make_call()
    once = call()[1].totals["total"]
    assert sum([call()[1]] * 2000).totals["total"] == 2000 * once


def test_a_failed_check_has_no_report_and_leaves_the_gpu_usable():
    call = make_call()
    with pytest.raises(fm.Error, match=r"model.py:3:1: an index is out of range"):
        call(i=1000)
    good, (_, report), history = call()[1], call(i=1 << 40), History()
    history += good, report, good + report
    for _ in range(2):
        with pytest.raises(fm.Error, match=r"model.py:3:1: an index is out of range"):
            report.totals  # noqa: B018
    history.drop_failed()
    assert history == [good]

    np.asarray(call(i=-1)[0][0])
    with pytest.raises(fm.Error, match=r"an earlier call on the GPU has failed: .*model.py:3:1"):
        call()
    assert np.asarray(call(i=3)[0][1]) == 2
    with pytest.raises(fm.Error, match="out of range"):
        waiting = make_call(wait=True)
        waiting()
        waiting(i=-1)


def test_a_failure_that_no_one_reads_is_told_at_exit():
    script = "from gpu_calls import *; call = make_call(); call(); call(i=-1)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=Path(__file__).parent
    )
    assert "an earlier call on the GPU has failed" in done.stderr


def test_origins_of_a_call_that_did_not_wait():
    call = make_call()
    assert [each.kind for each in call(-X)[1].origins] == ["nan"]
    call()
    for values in -X, X * 1e9, X * np.nan:
        good = call()[1]
        verdict = (good + call(values)[1]).to_dict()["verdict"]
        assert verdict["status"] == "doubtful" and "pass wait=True" in verdict["summary"]
    _, report = call(-X)
    assert type(report) is not PendingReport and report.origins[0].location == "model.py:2:1"


def test_misaligned_and_narrower_arguments():
    call, expected = make_call(), fm.round(np.sqrt(X[1:]), "f16")
    for array in Place(0).take(X)[1:], Place(0).take(X[1:].astype("f2")):
        np.testing.assert_array_equal(call(array)[0][0], expected)
    with pytest.raises(fm.Error, match=r"expects \?xf32, but the call holds 1000xf64"):
        call(X.astype("f8"))


def test_threads_share_a_program():
    call = make_call()

    def work(size):
        results, report = call(X[:size])
        return np.asarray(results[0]).size, report.sites[0].counts["total"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(1, 60))) == [(size, size) for size in range(1, 60)]


def test_tensors_on_two_devices():
    with pytest.raises(fm.Error, match="on cuda:0 and cuda:1"):
        choose_gpu([1, None, 0])
    with pytest.raises(fm.Error, match="device= is cuda:0, but the tensors are on cuda:1"):
        make_call(Place(1), device="cuda:0")()


def test_a_frameworks_lack_of_memory_is_its_own_error():
    def provide(*_):
        raise MemoryError("the framework has none")

    place = Place(0, provide=provide)
    engine = Engine({})
    arguments = [Place(0).take(each) for each in (X, np.array(0))]
    with pytest.raises(MemoryError, match="the framework has none"):
        engine.run(engine.compile(MODEL, gpu=0), arguments, place=place)


@needs_stand_in
def test_memory_does_not_grow_with_the_calls(monkeypatch):
    gc.collect()
    gc.disable()
    monkeypatch.setenv("FMT_STAND_IN_MEMORY", str(2 << 20))
    try:
        call = make_call()
        for _ in range(40):
            call(np.ones(1 << 15, "f4"))
    finally:
        gc.enable()


@needs_stand_in
def test_a_capturing_stream_is_refused():
    stream = (driver := resident.Driver()).create_stream()
    driver.call("cuStreamBeginCapture_v2", ctypes.c_void_p(stream), 0)
    with pytest.raises(fm.Error, match="a CUDA graph is being captured"):
        make_call(Place(0, stream))()
