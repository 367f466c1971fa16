"""Counts and shows the time that Dynamo takes to trace, before an engine sees any graph."""

import contextlib
import threading
import time
from collections.abc import Iterator
from typing import Any

from .. import _progress
from .._emulator import Engine
from .private import callback_handler


class _Stopwatch(threading.local):
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """Call it where Dynamo may start to trace."""
        self._started = time.perf_counter()

    def charge(self, engine: Engine) -> None:
        """Call it once Dynamo has made a new graph, or has given up."""
        engine.add_wait(time.perf_counter() - self._started)
        self.restart()


stopwatch = _Stopwatch()


class _Tracing(threading.local):
    """Dynamo's callbacks hear of every torch.compile in the process, and not only of ours."""

    is_ours = False

    def __init__(self) -> None:
        self.shown = contextlib.ExitStack()


_tracing = _Tracing()


def _start_tracing(_: Any) -> None:
    if _tracing.is_ours:
        _tracing.shown.enter_context(_progress.showing("tracing with Dynamo"))


def _end_tracing(_: Any) -> None:
    _tracing.shown.close()


@contextlib.contextmanager
def showing_traces() -> Iterator[None]:
    """Around a call. All that it traces and compiles shows as one wait."""
    if _start_tracing not in callback_handler.start_callbacks:
        callback_handler.register_start_callback(_start_tracing)
        callback_handler.register_end_callback(_end_tracing)
    was_ours = _tracing.is_ours
    try:
        _tracing.is_ours = True
        with _progress.showing(""):
            yield
    finally:
        _tracing.is_ours = was_ours
