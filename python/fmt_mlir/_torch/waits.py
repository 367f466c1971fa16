"""Counts the time that Dynamo takes to trace, which passes before an engine sees any graph."""

import threading
import time

from .._emulator import Engine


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
