# RUN: %pytest %s
"""Emulation of .mlir files: reports, caches, threads and sweeps. None of it needs a framework."""

import html
import json
import multiprocessing
import pickle
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import distributed
import fmt_mlir as fm
import numpy as np
import pytest
from fmt_mlir import _cache, _capi, _program

SQUARE = Path(__file__).parent / "Inputs" / "square.mlir"
# In f16, the squares of the first two underflow and that of the last overflows.
X = np.array([2.0**-13, 2.0**-20, 3, 512], "f4")


def count(format, **options):
    module = fm.emulate(SQUARE, format=format, **options)
    module(X)
    return module.report


def test_the_package_imports_no_framework():
    check = "import sys, fmt_mlir; sys.exit(bool({'jax', 'torch', 'pandas'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_results_and_counts():
    module = fm.emulate(SQUARE, format="f16")
    np.testing.assert_array_equal(module(x=X, unused=1)["y"], [0, 0, 9, np.inf])
    [site] = module.report.worst()
    assert (site.name, site.location, site.losses) == ("<b>square</b>", "model.py:3:5", 3)
    assert module.report.totals == {
        "total": 8,
        "underflow": 2,
        "subnormal": 1,
        "overflow": 1,
        "nan": 0,
        "inexact": 3,
    }
    module(X[:1])
    assert [report.totals["underflow"] for report in module.history] == [2, 1]
    assert module.total.totals["underflow"] == 3


def test_arguments_may_be_unaligned_as_in_a_mapped_file(tmp_path):
    (tmp_path / "model.mlir").write_text("""
        func.func @main(%x: tensor<32x48xf32>) -> (tensor<32x32xf32>, f32) {
          %zeros = arith.constant dense<0.0> : tensor<32x32xf32>
          %y = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
              affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
              ins(%x, %x : tensor<32x48xf32>, tensor<32x48xf32>)
              outs(%zeros : tensor<32x32xf32>) -> tensor<32x32xf32>
          %one = arith.constant 1 : index
          %element = tensor.extract %x[%one, %one] : tensor<32x48xf32>
          return %y, %element : tensor<32x32xf32>, f32
        }""")
    x = np.random.default_rng(0).integers(-9, 9, (32, 48)).astype("f4")
    shifted = np.frombuffer(b"1" + x.tobytes(), "f4", offset=1).reshape(x.shape)
    assert not shifted.flags.aligned
    product, element = fm.emulate(tmp_path / "model.mlir", format="f16")(shifted).values()
    assert (product == x @ x.T).all() and element == x[1, 1]


def test_the_report_is_that_of_fmt_run(tmp_path):
    np.save(tmp_path / "x.npy", X)
    flags = ["--input", "x.npy", "--format", "e6m9b31", "--histogram", "--report", "r.json"]
    subprocess.run(["fmt-run", SQUARE, *flags], cwd=tmp_path, check=True)
    count("e6m9b31", histogram=True).save(tmp_path / "python.json")
    theirs, ours = (json.loads((tmp_path / name).read_text()) for name in ("r.json", "python.json"))
    assert ours | {"timing": None} == theirs | {"timing": None}


def test_the_histogram_has_each_sites_exponents():
    histogram = count("bf16", histogram=True).histogram
    assert [exponent for exponent, sites in histogram.items() if sites[0]] == [-20, -13, 1, 9]
    assert [exponent for exponent, sites in histogram.items() if sites[1]] == [-40, -26, 3, 18]


def test_reports_add_up():
    half, brain = count("f16"), count("bf16", histogram=True)
    total = sum([half, brain, pickle.loads(pickle.dumps(half)), count(None)])
    assert [site.counts["total"] for site in total.sites] == [8, 8, 4, 4]
    assert total.totals["underflow"] == 4 and len(total.run_seconds) == 4
    assert total.to_dict()["formats"].keys() == {"f16", "bf16"}
    assert (total.grade, (total + count("e6m9b31")).grade) == ("A", "B")
    with pytest.raises(fm.Error, match="different formats called f16"):
        half + count(fm.Format("bf16", name="f16"))


def test_a_bounded_history_keeps_the_total():
    whole, bounded = (fm.emulate(SQUARE, format="f16", history=limit) for limit in (None, 3))
    for module in whole, bounded:
        for _ in range(10):
            module(X)
    assert (len(whole.history), len(bounded.history)) == (10, 3)
    assert bounded.total.totals == whole.total.totals
    assert whole.total.totals["overflow"] == len(whole.total.run_seconds) == 10
    with pytest.raises(fm.Error, match="history="):
        fm.emulate(SQUARE, history=0)


def test_a_total_copies_no_list_of_times():
    """That would take quadratic time."""
    reports = [count("f16")] * 20_000
    total = sum(reports)
    tracemalloc.start()
    longer = total + reports[0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(reports)
    assert len(pickle.loads(pickle.dumps(longer)).run_seconds) == len(reports) + 1


def test_a_report_shows_the_whole_wait_on_one_screen():
    module = fm.emulate(SQUARE, format="f16", histogram=True)
    module._engine.add_wait(28)
    module(X)
    assert "28.0" in str(module.report) and len(str(module.report).splitlines()) < 40


def test_an_argument_cannot_be_given_twice():
    with pytest.raises(fm.Error, match="'x' is given both by position and by name"):
        fm.emulate(SQUARE)(X, x=X)


def test_errors_hold_no_escape_codes():
    with pytest.raises(fm.Error) as error:
        fm.emulate(SQUARE, format="\x1b[2J")
    assert "[2J" in str(error.value) and "\x1b" not in str(error.value)


def test_reports_show_themselves(tmp_path):
    report = count("f16")
    report.save(tmp_path / "page.html")
    assert html.escape((tmp_path / "page.html").read_text()) in report._repr_html_()
    assert "model.py:3:5" in repr(report)
    assert "<b>square" not in report._repr_html_() and "square" in report._repr_html_()
    assert report.to_dataframe().groupby("location")["underflow"].sum()["model.py:3:5"] == 2


def test_without_counters_there_are_no_totals():
    report = count("f16", counters=False)
    assert report.to_dict()["totals"] is None
    with pytest.raises(fm.Error, match="nothing was counted"):
        report.totals  # noqa: B018


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fm.emulate(SQUARE)(X[None]), r"argument 'x' expects \?xf32, but .* 1x4xf32"),
        (lambda: fm.emulate(SQUARE)(X, X), "takes 1 argument, but got 2"),
        (lambda: fm.emulate(SQUARE)(y=X), "no value for the argument 'x'"),
        (lambda: fm.emulate(SQUARE).report, "nothing has run"),
        (lambda: fm.emulate(SQUARE, dtype="f16"), "has its types already"),
        (lambda: fm.emulate(SQUARE, format="f16", granularity="layer"), "unknown granularity"),
        (lambda: fm.emulate(SQUARE, every_step=True), "needs format="),
        (lambda: fm.emulate(SQUARE, cpu="abacus"), "abacus"),
        (lambda: fm.emulate(__file__), r"modules.py:1:1: error:"),
    ],
)
def test_errors_hold_the_diagnostic(call, message):
    with pytest.raises(fm.Error, match=message):
        call()


def test_errors_hold_their_parts(tmp_path):
    def refuse(call):
        with pytest.raises(fm.Error) as raised:
            call()
        [diagnostic] = pickle.loads(pickle.dumps(raised.value)).diagnostics
        assert diagnostic.text == str(raised.value) and diagnostic.severity == "error"
        return diagnostic

    model, file = tmp_path / "twice.mlir", tmp_path / "format.yaml"
    model.write_text("func.func private @f()\nfunc.func private @f()")
    twice = refuse(lambda: fm.emulate(model))
    assert (twice.location, twice.message) == (f"{model}:2:1", "redefinition of symbol named 'f'")
    assert [(note.severity, note.location) for note in twice.notes] == [("note", f"{model}:1:1")]

    file.write_text("{base: f16, bias: high}")
    named, unnamed = refuse(lambda: fm.Format(file)), refuse(lambda: fm.Format("f16", bias="high"))
    assert named.location == f"{file}:1:19" and named.text == f"{named.location}: {named.message}"
    assert unnamed.location == "" and unnamed.text == unnamed.message == named.message


@pytest.mark.filterwarnings("ignore::fmt_mlir.EmulationWarning")
def test_a_sum_warns_only_of_what_no_program_uses(tmp_path):
    other = tmp_path / "other.mlir"
    other.write_text(SQUARE.read_text().replace("<b>square</b>", "other"))
    rules = [{"match": {"name": name}, "result": "f16"} for name in ("other", "absent")]
    options = {"policy": {"rules": rules}, "proxy": {"bf16": "f16"}}
    modules = [fm.emulate(model, **options) for model in (SQUARE, other)]
    for module in modules:
        module(X)
    subjects = ["the proxy type bf16", "the rule at rules[0]", "the rule at rules[1]"]
    assert sorted(modules[0]._program.unused) == subjects
    proxy, _, absent = modules[0].report.warnings
    assert (modules[0].report + modules[1].report).warnings == [proxy, absent]

    other.write_text("func.func @main(%x: i32) -> i32 { return %x : i32 }")
    assert list(fm.emulate(other, format="f16")._program.unused) == ["the format"]


def test_a_mistyped_option_is_refused():
    with pytest.raises(TypeError, match="unknown option 'fromat'"):
        fm.emulate(SQUARE, fromat="f16")


def test_the_compilers_warnings_are_pythons():
    with pytest.warns(fm.EmulationWarning, match=r"rules\[1\].*match"):
        fm.emulate(SQUARE, policy={"rules": [{"result": "f16"}, {"match": {"name": "absent"}}]})


def test_programs_are_cached(tmp_path, monkeypatch):
    calls, call = [], _capi.call
    monkeypatch.setattr(_capi, "call", lambda *args: calls.append(args[0]) or call(*args))
    monkeypatch.setenv("FMT_MLIR_CACHE", str(tmp_path / "cache"))
    format = tmp_path / "format.yaml"

    def compiles(underflows):
        calls.clear()
        assert count(format).totals["underflow"] == underflows
        return "fmtCompile" in calls

    format.write_text("{exponent: 5, mantissa: 10, bias: 15}")
    assert compiles(2) and not compiles(2) and "fmtProgramLoad" not in calls
    _program.compile.cache_clear()
    assert not compiles(2)

    [file] = (tmp_path / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    _program.compile.cache_clear()
    assert compiles(2)

    monkeypatch.setattr(_cache, "MAX_BYTES", file.stat().st_size * 3 // 2)
    format.write_text("{exponent: 5, mantissa: 10, bias: 20}")
    assert compiles(1)
    assert not file.exists() and len(list(file.parent.iterdir())) == 1


def test_threads_share_a_program():
    module, barrier = fm.emulate(SQUARE, format="f16"), threading.Barrier(4)

    def work(size):
        barrier.wait()
        return all((module(np.tile(X, size))["y"][2::4] == 9).all() for _ in range(20))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, [1, 10, 30_000, 70_000]))
    assert module.total.totals["underflow"] == 2 * 20 * 100_011


def sweep(executor=None, **options):
    vary = {"bias": [31, 15, 32, 33, 45]}
    return fm.sweep(SQUARE, {"x": X}, format="e6m9b31", vary=vary, executor=executor, **options)


def check(result):
    # 2^-40 needs a bias of 32, and 2^18 overflows from 45 on.
    assert [point.losses for point in result.points] == [1, 2, 0, 0, 1]
    assert result.best.parameters == {"bias": 32} and result.best.error == 0
    assert result.points[0].error == pytest.approx(2.0**-58)
    assert result.to_dataframe()["overflow"].tolist() == [0, 0, 0, 0, 1]


def keep_in(format):
    return {"rules": [{"match": {"op": "return"}, "result": format}]}


def test_a_sweep_takes_a_policy():
    check(sweep(policy=keep_in))


@pytest.mark.parametrize(
    ("policy", "compilations"),
    [
        (None, 2),
        (keep_in, 2),
        # These policies do not follow the bias, or differ in more than it.
        (lambda format: keep_in(fm.Format(format, bias=20, name=format.name)), 6),
        (lambda format: keep_in(format if format.parameters["bias"].value < 45 else "f16"), 3),
    ],
)
def test_layouts_share_a_compilation(monkeypatch, policy, compilations):
    calls, call = [], _capi.call
    monkeypatch.setattr(_capi, "call", lambda *args: calls.append(args[0]) or call(*args))
    _program.compile.cache_clear()
    vary = {"bias": [45, 15, 32], "rounding": ["up", "down"]}
    result = fm.sweep(SQUARE, X, format="e6m9b31", vary=vary, policy=policy)
    # One more is of the model as written.
    assert calls.count("fmtCompile") == compilations + 1

    for point in result.points:
        format = fm.Format("e6m9b31", **point.parameters)
        options = {"policy": policy(format)} if policy else {"format": format}
        alone = fm.emulate(SQUARE, compare=True, **options)
        alone(X)
        assert point.report.sites == alone.report.sites and point.error == alone.report.error
        assert point.report.to_dict()["formats"] == alone.report.to_dict()["formats"]


def test_a_tie_goes_to_the_lowest_parameters():
    biases = [fm.assumed(bias, "a guess") for bias in (40, 9, 33)]
    vary = {"rounding": ["up", "down"], "bias": iter(biases)}
    result = fm.sweep(SQUARE, X[2:], format="e6m9b31", vary=vary)
    assert [point.parameters["bias"] for point in result.points] == biases * 2
    assert result.best.parameters == {"rounding": "down", "bias": biases[1]}
    with pytest.raises(fm.Error, match=r"^bias must be"):
        fm.sweep(SQUARE, X, format="f16", vary={"bias": [15, "high"]})


def test_a_sweep_runs_in_forked_processes():
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        check(sweep(pool))


def test_a_sweep_runs_on_a_dask_cluster():
    local = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:
        check(sweep(client.get_executor()))
