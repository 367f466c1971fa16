"""Locks that a forked child does not inherit from a thread that it lacks."""

import os
import threading
import weakref
from typing import Any

_locks: "weakref.WeakSet[Any]" = weakref.WeakSet()


def make_lock() -> "threading.RLock":
    """A reentrant lock. What another thread was doing under it at a fork stays undone."""
    lock = threading.RLock()
    _locks.add(lock)
    return lock


def _recover() -> None:
    for lock in _locks:
        if lock.acquire(blocking=False):
            lock.release()
        else:
            lock._at_fork_reinit()


os.register_at_fork(after_in_child=_recover)
