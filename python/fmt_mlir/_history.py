"""The reports of a model's calls."""

from ._locks import make_lock
from ._report import Report, add_up

_lock = make_lock()


class History(list[Report]):
    """With a `limit`, it lists only the last reports, and keeps the sum of the others."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self.earlier: list[Report] = []
        """Empty, or that sum."""

    def append(self, report: Report) -> None:
        super().append(report)
        if self._limit and len(self) > self._limit:
            with _lock:
                while len(self) > self._limit:
                    total = add_up([*self.earlier, self.pop(0)])
                    self.earlier = [total._without_runs()]

    def clear(self) -> None:
        super().clear()
        self.earlier = []
