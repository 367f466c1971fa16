# AddressSanitizer keeps freed memory, and needs terabytes of address space.
# UNSUPPORTED: sanitizers
# RUN: %pytest %s
"""The library does the process that loads it no harm. Each test has a process of its own."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import fmt_mlir as fm
import pytest

SQUARE = Path(__file__).parent / "Inputs" / "square.mlir"
PRELUDE = f"""
import os, resource, signal, threading
import fmt_mlir as fm, numpy as np
SQUARE, X = {str(SQUARE)!r}, np.ones(2**18, "f4")

def get_status(key):
    return int(open("/proc/self/status").read().split(key + ":")[1].split()[0])
"""


def start(code, folder, **variables):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    return subprocess.Popen(
        command, cwd=folder, env=os.environ | variables, stdout=subprocess.PIPE, text=True
    )


def finish(process):
    try:
        output = process.communicate(timeout=300)[0]
    finally:
        process.kill()
    assert process.returncode == 0
    return output.strip()


def run(code, folder, **variables):
    return finish(start(code, folder, **variables))


def write_loop(folder, size, header):
    """A loop of `%n` steps, each of which reverses its carry, so that none works in place."""
    tensor = f"tensor<{size}xf32>"
    step = f"""
      %next = tensor.generate {"%size" if size == "?" else ""} {{
      ^bb0(%i: index):
        %j = arith.subi %last, %i : index
        %v = tensor.extract %carry[%j] : {tensor}
        %w = arith.addf %v, %unit : f32
        tensor.yield %w : f32
      }} : {tensor}"""
    loops = {
        "for": f"""%y = scf.for %k = %zero to %steps step %one iter_args(%carry = %x) -> {tensor} {{
            {step}
            scf.yield %next : {tensor} }}""",
        "while": f"""%y, %end = scf.while (%a = %x, %k = %zero) : ({tensor}, index)
            -> ({tensor}, index) {{
            %goes = arith.cmpi slt, %k, %steps : index
            scf.condition(%goes) %a, %k : {tensor}, index
          }} do {{
          ^bb0(%carry: {tensor}, %k: index):
            {step}
            %k1 = arith.addi %k, %one : index
            scf.yield %next, %k1 : {tensor}, index }}""",
    }
    (folder / "loop.mlir").write_text(f"""
      func.func @main(%x: {tensor}, %steps: index) -> {tensor} {{
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %unit = arith.constant 1.0 : f32
        %size = tensor.dim %x, %zero : {tensor}
        %last = arith.subi %size, %one : index
        {loops[header]}
        return %y : {tensor}
      }}""")


@pytest.mark.parametrize("size", [2**18, "?"])
@pytest.mark.parametrize("header", ["for", "while"])
def test_a_loop_takes_constant_memory(size, header, tmp_path):
    write_loop(tmp_path, size, header)
    code = """
        model = fm.emulate("loop.mlir", format="f16")
        model(X, 3)
        before = get_status("VmHWM")
        [y] = model(X, 1000).values()
        assert (y == 1001).all()
        for _ in range(300):
            model(X, 3)
        print(get_status("VmHWM") - before)"""
    assert int(run(code, tmp_path)) < 20_000


def test_jaxs_loops_and_many_shapes_take_bounded_memory(tmp_path):
    code = """
        from jax import lax
        def loops(x, steps):
            x = lax.fori_loop(0, steps, lambda _, x: x[::-1] + 1, x)
            return lax.scan(lambda x, _: (x[::-1] + 1, x[0]), x, length=500)[0]
        fm.emulate(lambda x: x + 1, format="f16")(X)
        before = get_status("VmHWM")
        assert (fm.emulate(loops, format="f16")(X, 500) == 1001).all()
        model = fm.emulate(lambda x: x + 1, format="f16")
        for size in range(1, 151):
            model(X[:size])
        print(get_status("VmHWM") - before)"""
    assert int(run(code, tmp_path)) < 80_000


def test_signal_handlers_stay(tmp_path):
    code = """
        seen = []
        signal.signal(signal.SIGUSR1, lambda *_: seen.append(1))
        caught = lambda: open("/proc/self/status").read().split("SigCgt:")[1].split()[0]
        threading.Thread(target=print).start()  # libc then takes its own signals.
        before = caught()
        model = fm.emulate(SQUARE, format="f16")
        model(X)
        model.report.save("report.json")
        model.report.save("report.html")
        signal.raise_signal(signal.SIGUSR1)
        assert seen == [1] and caught() == before and os.listdir("cache")"""
    run(code, tmp_path, FMT_MLIR_CACHE="cache")


def test_no_thread_can_start(tmp_path):
    code = """
        import ctypes
        libc, attributes = ctypes.CDLL(None), ctypes.create_string_buffer(256)
        libc.pthread_attr_init(attributes)
        libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(2**60))
        assert libc.pthread_setattr_default_np(attributes) == 0
        assert (fm.emulate(SQUARE, format="e5m3b9")(3 * X)["y"] == 9).all()"""
    run(code, tmp_path)


def test_a_lack_of_memory_is_an_error(tmp_path):
    code = """
        model, x = fm.emulate(SQUARE, format="f16"), np.ones(2**26, "f4")
        model(X)
        limit = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (1024 * get_status("VmSize") + 2**26, limit[1]))
        try:
            model(x)
        except fm.Error as error:
            print(error)
        assert (model(X)["y"] == 1).all()"""
    assert "memory" in run(code, tmp_path)


def test_a_child_works_whatever_another_thread_was_doing(tmp_path):
    code = """
        model, done = fm.emulate(SQUARE, format="f16", history=1), threading.Event()
        def work():
            while not done.is_set():
                model(X)
        thread = threading.Thread(target=work)
        thread.start()
        statuses = set()
        for number in range(300):
            if not (child := os.fork()):
                signal.alarm(20)
                mine = model if number % 100 else fm.emulate(SQUARE, format="bf16")
                os._exit(0 if (mine(2 * X)["y"] == 4).all() else 1)
            statuses.add(os.waitpid(child, 0)[1])
        done.set()
        print(statuses)"""
    assert run(code, tmp_path) == "{0}"


ENDLESS = {
    "a loop of kernels": "lambda x: lax.while_loop(lambda x: x[0] > 0, lambda x: x[::-1], x)",
    "a loop of scalars": "lambda x: lax.while_loop(lambda v: v > 0, lambda v: 3 - v, x[0])",
    "one kernel": "lambda x: lax.cond(x[0] > 0, lambda: jnp.sin(x[:, None] + x).max(1), lambda: x)",
}


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_a_call(name, tmp_path):
    code = f"""
        from jax import lax, numpy as jnp
        signal.signal(signal.SIGINT, signal.default_int_handler)
        model = fm.emulate({ENDLESS[name]}, format="f16")
        model(-X)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        signal.alarm(30)
        try:
            model(X)
        except KeyboardInterrupt:
            print(np.min(model(-X)))"""
    assert run(code, tmp_path) == "-1.0"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize(
    ("variable", "threads", "most"), [("1", 0, 0), ("", 1000, os.cpu_count() - 1)]
)
def test_threads_stay_within_their_allowance(variable, threads, most, tmp_path):
    code = f"""
        before = get_status("Threads")
        fm.emulate(SQUARE, format="f16", threads={threads})(X)
        print(get_status("Threads") - before)"""
    assert int(run(code, tmp_path, OMP_NUM_THREADS=variable)) <= most


def test_code_is_cached_for_the_library_that_made_it(tmp_path):
    package = tmp_path / "fmt_mlir"
    shutil.copytree(Path(fm.__file__).parent, package, ignore=shutil.ignore_patterns("lib"))
    (package / "lib").mkdir()
    shutil.copy(fm._capi.LIBRARY, package / "lib")
    upgrade = """
        fm.round(X, "f16")
        os.utime(fm._capi.LIBRARY, (1, 1))"""
    for before in upgrade, "":
        run(before + "\n        fm.emulate(SQUARE)", tmp_path, FMT_MLIR_CACHE="cache")
    assert len(list((tmp_path / "cache").iterdir())) == 2
