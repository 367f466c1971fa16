"""Locks that a forked child does not inherit from a thread that it lacks."""

import os
import threading
import weakref


class Lock:
    """A reentrant lock. What another thread was doing under it at a fork stays undone."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _locks.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _recover(self) -> None:
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._lock = threading.RLock()


_locks: "weakref.WeakSet[Lock]" = weakref.WeakSet()


def _recover_all() -> None:
    for lock in _locks:
        lock._recover()


os.register_at_fork(after_in_child=_recover_all)
