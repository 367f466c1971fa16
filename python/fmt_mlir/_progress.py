"""One line that tells what long work is doing, in a terminal or a notebook."""

import contextlib
import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

DELAY = 2.0
"""The seconds that pass before anything shows."""
_INTERVAL = 0.25


@dataclass(eq=False)
class Activity:
    label: str
    """It may change as the work goes on."""
    started: float = field(default_factory=time.monotonic)


def _is_watched(stream: TextIO) -> bool:
    return type(stream).__module__.startswith("ipykernel.") or stream.isatty()


class _Line:
    """A thread draws it, because the work is mostly in one long call of a library."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._width = stream, 0
        self._lock, self._ended = threading.Lock(), threading.Event()
        threading.Thread(target=self._tick, name="fmt-mlir progress", daemon=True).start()

    def _tick(self) -> None:
        while not self._ended.wait(_INTERVAL):
            activities = _activities.copy()
            if activities and (seconds := time.monotonic() - activities[0].started) >= DELAY:
                labels = ": ".join(each.label for each in activities if each.label)
                self.draw(f"fmt-mlir, {seconds:.0f} s: {labels or 'running'}")

    def draw(self, text: str) -> None:
        """A notebook knows no code that erases, and a wrapped line cannot be drawn again."""
        text = "".join(filter(str.isprintable, text))[: shutil.get_terminal_size().columns - 1]
        with self._lock, contextlib.suppress(OSError, ValueError):
            text = "" if self._ended.is_set() else text
            if text or self._width:
                self._stream.write("\r" + text.ljust(self._width) + ("" if text else "\r"))
                self._stream.flush()
                self._width = len(text)

    def end(self) -> None:
        self._ended.set()
        self.draw("")


_activities: list[Activity] = []
# At most one, which lasts from the first label until no activity is left.
_lines: list[_Line] = []


@contextlib.contextmanager
def showing(label: str) -> Iterator[Activity]:
    """Without a label it shows nothing itself, but makes one wait of the short ones inside it."""
    activity = Activity(label)
    try:
        _activities.append(activity)
        # The stream may be closed or only a logger's, and no thread may be left to start.
        with contextlib.suppress(AttributeError, ValueError, RuntimeError):
            if label and not _lines and _is_watched(sys.stderr):
                _lines.append(_Line(sys.stderr))
        yield activity
    finally:
        with contextlib.suppress(ValueError, IndexError):
            _activities.remove(activity)
            while _lines and not _activities:
                _lines.pop().end()


def make_room() -> None:
    """Erases the line for now, so that a message can take its place."""
    for line in _lines.copy():
        line.draw("")


os.register_at_fork(after_in_child=_activities.clear)
os.register_at_fork(after_in_child=_lines.clear)
