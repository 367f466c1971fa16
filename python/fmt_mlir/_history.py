"""The reports of a model's calls."""

from ._locks import make_lock
from ._pending import count_failures, has_failed
from ._report import Report, add_up

_lock = make_lock()


class History(list[Report]):
    """With a `limit`, it lists only the last reports, and keeps the sum of the others."""

    dropped = 0
    """How many reports have left its start."""
    _failures = 0

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self.earlier: list[Report] = []
        """Empty, or that sum."""

    def append(self, report: Report) -> None:
        self.drop_failed()
        super().append(report)
        if self._limit and len(self) > self._limit:
            with _lock:
                while len(self) > self._limit:
                    self._retire(self.pop(0))
                    self.dropped += 1

    def drop_failed(self) -> None:
        """A call that fails has no report, though on a GPU that may show only later."""
        if self._failures != count_failures():
            with _lock:
                self._failures, count = count_failures(), len(self)
                self[:] = [each for each in self if not has_failed(each)]
                self.dropped += count - len(self)

    def _retire(self, report: Report) -> None:
        self.earlier = [add_up([*self.earlier, report])._without_runs()]

    def add_call(self, report: Report) -> int:
        """Appends, and gives a position that `add_to_call` takes."""
        with _lock:
            self.append(report)
            return self.dropped + len(self) - 1

    def add_to_call(self, position: int, report: Report) -> None:
        """If the call's own report has been removed, this one stands alone."""
        with _lock:
            if 0 <= (index := position - self.dropped) < len(self):
                self[index] += report
            elif self.earlier:
                self._retire(report)
            else:
                self.append(report)

    def clear(self) -> None:
        self.dropped += len(self)
        super().clear()
        self.earlier = []
