"""The reports of calls that a GPU may still be running."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from ._capi import Array, Error
from ._report import Report, add_up

# What a report can do before its counts have come.
_EARLY = {"__class__", "__dict__", "__add__", "__radd__", "_add_wait", "_judge", "_settle"}

_failures = [0]


class PendingReport(Report):
    """The first use of anything in it waits, and makes it an ordinary report."""

    def __init__(self, finish: Callable[[], Report]) -> None:
        vars(self).update(_finish=finish, _lock=threading.RLock(), _waited=0.0)

    def __getattribute__(self, name: str) -> Any:
        if name in _EARLY:
            return object.__getattribute__(self, name)
        PendingReport._settle(self)
        return getattr(self, name)

    def _settle(self) -> None:
        """The report of a call that has failed stays pending, and raises each time."""
        state = vars(self)
        with state.get("_lock") or contextlib.nullcontext():
            if "_finish" not in state:
                return
            try:
                PendingReport._become(self, state["_finish"]())
            except Error:
                state["_has_failed"] = True
                _failures[0] += 1
                raise

    def _become(self, report: Report) -> None:
        state = vars(self)
        state |= vars(report) | {"_waited": state["_waited"] + report._waited}
        self.__class__ = Report  # type: ignore[assignment]
        del state["_finish"], state["_lock"]

    def _add_wait(self, seconds: float) -> None:
        vars(self)["_waited"] += seconds

    def _judge(self, results: Iterable[Any], expected: Iterable[Array] | None) -> Report:
        """By the time that the counts show a reason to read the results, those may have changed."""
        if expected is None:
            return self
        self._settle()
        return Report._judge(self, results, expected)

    def __add__(self, other: Report) -> Report:
        return add_later([self, other]) if isinstance(other, Report) else NotImplemented

    def __radd__(self, other: Any) -> Report:
        return add_later([other, self]) if isinstance(other, Report) else super().__radd__(other)


def count_failures() -> int:
    """It changes whenever `has_failed` may have."""
    return _failures[0]


def has_failed(report: Report) -> bool:
    """Whether the report, or a term of it, has raised the error of its call. It does not wait."""
    state = vars(report)
    return "_has_failed" in state or any(map(has_failed, state.get("_terms", ())))


def add_later(reports: list[Report]) -> Report:
    """As `add_up`, without waiting."""
    if not any(type(each) is PendingReport for each in reports):
        return add_up(reports)
    # A long chain of sums would be too deep to settle.
    terms = [term for each in reports for term in vars(each).get("_terms", [each])]

    def finish() -> Report:
        report = add_up(terms)
        del vars(total)["_terms"]
        return report

    total = PendingReport(finish)
    vars(total)["_terms"] = terms
    return total


class Backlog:
    """Settles the reports whose calls have ended, so that no failure goes unseen."""

    def __init__(self) -> None:
        self._calls: deque[tuple[Callable[[], bool], Report]] = deque()
        self._lock = threading.RLock()

    def add(self, is_done: Callable[[], bool], report: Report) -> None:
        self._calls.append((is_done, report))

    def settle(self, *, waits: bool = False) -> None:
        with self._lock:
            while self._calls and (waits or self._calls[0][0]()):
                report: Any = self._calls.popleft()[1]
                try:
                    if not has_failed(report):
                        PendingReport._settle(report)
                except Error as error:
                    raise Error(f"an earlier call on the GPU has failed: {error}") from None
