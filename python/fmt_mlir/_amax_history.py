"""What delayed scaling remembers of earlier calls."""

import contextlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _capi
from ._capi import Array, Error, warn
from ._locks import make_lock

Snapshot: TypeAlias = dict[str, float]
"""The `past_amax` that a forward pass got for each name."""


class _Replay(threading.local):
    snapshot: Snapshot | None = None
    records = True


class AmaxHistory(Mapping[str, Array]):
    """For each operand, such as `fc.weight:gradient`, its largest magnitudes, newest first.

    A record that no call has made yet is zero.
    """

    def __init__(self) -> None:
        self._rows: dict[str, Array] = {}
        """As fmtRecordAmax takes them."""
        self._used: Snapshot = {}
        self._is_loaded = False
        """Whether an operand without a history is a surprise."""
        self._replay = _Replay()
        self._lock = make_lock()

    def __getitem__(self, name: str) -> Array:
        return self._rows[name][1:].copy()

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._rows))

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<AmaxHistory of {len(self)} operands>"

    def state_dict(self) -> dict[str, Any]:
        """Plain dicts, lists and floats, for `torch.save`, `json` or `pickle`.

        `past_amax` is what the next call scales by, and `records` are as above.
        """
        return {
            name: {"past_amax": float(row[0]), "records": np.trim_zeros(row[1:], "b").tolist()}
            for name, row in self._rows.copy().items()
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Replaces all that it has, even before the first call."""
        try:
            rows = {
                name: np.array([each["past_amax"], *each["records"]], np.float32)
                for name, each in state.items()
            }
        except (AttributeError, IndexError, KeyError, TypeError, ValueError):
            raise Error("expected what amax_history.state_dict() has given") from None
        with self._lock:
            self._rows, self._used, self._is_loaded = rows, {}, bool(rows)

    def reset(self) -> None:
        """The next call is a first one."""
        self.load_state_dict({})

    def _take_snapshot(self) -> Snapshot:
        """Of the last forward pass."""
        return self._used.copy()

    @contextlib.contextmanager
    def _replaying(self, snapshot: Snapshot | None, *, records: bool = True) -> Iterator[None]:
        """Without `records`, this thread's runs repeat a forward pass, whatever they are."""
        self._replay.snapshot, self._replay.records = snapshot, records
        try:
            yield
        finally:
            self._replay.snapshot, self._replay.records = None, True

    def _get_row(self, history: Mapping[str, Any]) -> Array:
        name, size = history["name"], history["length"] + 1
        row = self._rows.get(name, np.zeros(0, np.float32))
        if self._is_loaded and not len(row):
            self._is_loaded = False
            warn(
                f"the loaded amax_history has nothing for {name!r}, which is scaled as in a first "
                f"call; its keys are such as {next(iter(self._rows))!r}"
            )
        if len(row) != size:
            row = self._rows[name] = np.pad(row[:size], (0, max(size - len(row), 0)))
        return row

    def _read(self, histories: Sequence[Mapping[str, Any]]) -> Array:
        """A program's argument `past_amax`."""
        replay, values = self._replay, []
        with self._lock:
            earlier = self._used if replay.snapshot is None else replay.snapshot
            for each in histories:
                name, current = each["name"], float(self._get_row(each)[0])
                if each["records"] and replay.records:
                    self._used[name] = current
                    values.append(current)
                else:
                    values.append(earlier.get(name, current))
        return np.array(values, np.float32)

    def _record(self, histories: Sequence[Mapping[str, Any]], amax: Array) -> None:
        """Takes a program's result `amax`."""
        stuck = []
        with self._lock:
            for each, value in zip(histories if self._replay.records else (), amax, strict=False):
                row = self._get_row(each)
                if not np.isfinite(value) and np.isfinite(row).all():
                    stuck.append(each)
                _capi.record_amax(row, value)
        for each in stuck[:1]:
            warn(
                f"{each['name']} had an infinity or a NaN, so its delayed scale stays as it is for "
                f"{each['length']:,} calls, as on a GPU; amax_history.reset() starts anew"
            )
