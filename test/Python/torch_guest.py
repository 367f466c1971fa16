# REQUIRES: torch
# RUN: %torch_pytest %s
"""What the PyTorch front end leaves behind in its process: nothing."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fmt_mlir as fm
import pytest
import torch
from torch import nn
from torch.optim import optimizer
from torch.utils import _python_dispatch, checkpoint

X = torch.tensor([[1.0, 300]])


@pytest.fixture(autouse=True)
def start_afresh():
    torch.compiler.reset()
    torch.manual_seed(0)


def read_settings():
    dynamo = torch._dynamo.config
    return (
        (dynamo.recompile_limit, dynamo.accumulated_recompile_limit, dynamo.allow_rnn),
        (dynamo.enable_dynamo_decompositions, torch._functorch.config.backward_pass_autocast),
        (torch.backends.mha.get_fastpath_enabled(), torch.is_autocast_enabled("cpu")),
        (checkpoint._checkpoint_without_reentrant_generator, checkpoint.CheckpointFunction.apply),
        torch.overrides._get_current_function_mode_stack(),
        _python_dispatch._get_current_dispatch_mode_stack(),
        dict(optimizer._global_optimizer_pre_hooks),
    )


def read_state(model):
    own = [(id(each), each.dtype) for each in model.parameters()]
    return read_settings(), own, [sorted(vars(each)) for each in model.modules()]


class Broken(nn.Module):
    """It has a graph break, at which it calls `pause`."""

    def __init__(self):
        super().__init__()
        self.layer, self.pause = nn.Linear(2, 2), lambda: None

    def forward(self, x):
        x = self.layer(x)
        print(end="")
        self.pause()
        return x * x


@pytest.mark.parametrize(
    "run",
    [
        lambda model, _: fm.emulate(model, dtype="f16")(X),
        lambda model, _: torch.compile(model, backend=fm.torch_backend(format="f16"))(X),
        lambda model, folder: fm.export(folder / "model.mlir", model, X),
    ],
)
def test_no_setting_changes(run, tmp_path):
    torch.backends.mha.set_fastpath_enabled(True)
    before = read_settings()
    run(nn.LSTM(2, 2), tmp_path)
    assert read_settings() == before


def test_a_backend_works_in_another_thread():
    backend, layer = fm.torch_backend(format="f16"), nn.LSTM(2, 3)
    with ThreadPoolExecutor(1) as thread:
        y, _ = thread.submit(torch.compile(layer, backend=backend), X).result()
    assert backend.report.totals["total"] and torch.equal(y, y.half().float())
    torch.testing.assert_close(y, layer(X)[0], atol=1e-2, rtol=1e-2)


@contextlib.contextmanager
def paused_in_another_thread(model, half):
    has_paused, may_go_on = threading.Event(), threading.Event()

    def pause():
        model.pause = lambda: None
        has_paused.set()
        may_go_on.wait()

    model.pause = pause
    with ThreadPoolExecutor(1) as thread:
        call = thread.submit(half, X)
        try:
            assert has_paused.wait(60)
            yield
        finally:
            may_go_on.set()
        call.result()


def test_the_child_of_a_fork_has_no_half_finished_call():
    model = Broken()
    half, before = fm.emulate(model, dtype="f16", threads=1), read_state(model)
    expected = half(X)
    with paused_in_another_thread(model, half):
        if not (child := os.fork()):
            try:
                signal.alarm(20)
                works = read_state(model) == before and torch.equal(half(X), expected)
                os._exit(0 if works and len(half.history) == 2 else 1)
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
    assert read_state(model) == before


def interrupt(function, step):
    """Presses Ctrl-C as the package starts or resumes a function for the `step`th time.

    It gives the number of those steps, and the exception.
    """
    folder, steps = str(Path(fm.__file__).parent), 0

    def trace(frame, event, _):
        nonlocal steps
        if frame.f_code.co_filename.startswith(folder):
            steps += 1
            if steps == step:
                raise KeyboardInterrupt

    sys.settrace(trace)
    try:
        function()
    except KeyboardInterrupt as error:
        return steps, error
    finally:
        sys.settrace(None)
    return steps, None


@pytest.mark.parametrize("option", ["dtype", "autocast"])
def test_ctrl_c_leaves_nothing_behind(option):
    model = Broken()
    half, before = fm.emulate(model, **{option: "f16"}), read_state(model)
    expected, _ = half(X), half(X)
    steps, _ = interrupt(lambda: half(X), 0)
    for step in range(1, steps):
        # A notebook keeps the exception, and with it every frame of the call.
        _, error = interrupt(lambda: half(X), step)
        assert read_state(model) == before, (step, error)
    assert steps > 100 and torch.equal(half(X), expected)


@pytest.mark.parametrize("route", ["backend", "dtype"])
@pytest.mark.parametrize("place", ["_scale", "_round_threshold", "_locate", "get_outputs"])
def test_ctrl_c_in_a_first_call_arrives_as_it_is(route, place):
    def function(x):
        return (x * 3).clamp(0, 1)

    def trace(frame, *_):
        if frame.f_code.co_name == place:
            raise KeyboardInterrupt

    if route == "backend":
        half = torch.compile(function, backend=fm.torch_backend(format="f16"))
    else:
        half = fm.emulate(function, dtype="f16")
    before = read_settings()
    sys.settrace(trace)
    try:
        with pytest.raises(KeyboardInterrupt):
            half(X)
    finally:
        sys.settrace(None)
    assert read_settings() == before and half(X).tolist() == [[1, 1]]


def test_signal_handlers_still_run_after_a_compile():
    script = """
import signal
for each in signal.SIGUSR1, signal.SIGINT:
    signal.signal(each, lambda number, _: print(signal.Signals(number).name))
import torch, fmt_mlir as fm
fm.emulate(torch.exp, dtype="f16")(torch.ones(2))
for each in signal.SIGUSR1, signal.SIGINT:
    signal.raise_signal(each)
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["SIGUSR1", "SIGINT"]


@pytest.mark.parametrize("call", ["fm.emulate(f, dtype='f16')(x)", "fm.export(sys.argv[1], f, x)"])
def test_distributions_still_check_their_arguments(call, tmp_path):
    """Only the first torch.compile of a process turns the checks off."""
    script = f"""
import sys, pytest, torch, fmt_mlir as fm
f, x = lambda x: torch.distributions.Normal(x, x).log_prob(x), torch.ones(2)
{call}
pytest.raises(ValueError, f, -x)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "f.mlir"], check=True)
