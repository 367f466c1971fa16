"""Undoes what a call changes in PyTorch and in the model, however that call ends.

A `finally` is not enough. Ctrl-C may arrive inside it, and in the child of a fork, the calls of
other threads never reach theirs.
"""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from .._locks import make_lock
from .private import compile_lock

T = TypeVar("T")


@dataclass(eq=False)
class _Change:
    thread: int
    undo: Callable[[], Any]
    is_shared: bool


# As an ordered set, with the latest change last.
_changes: dict[_Change, None] = {}
# A call lends the model other weights, so no second one may run beside it.
_lock = make_lock()
_forking = threading.local()


def _list_other_threads_changes() -> list[_Change]:
    """The latest comes first."""
    return [each for each in reversed(_changes.copy()) if each.thread != threading.get_ident()]


def _undo(change: _Change) -> None:
    """A change stays listed if Ctrl-C interrupts this, and then goes with the one before it."""
    while change in _changes:
        latest = [each for each in _changes.copy() if each.thread == change.thread][-1]
        try:
            latest.undo()
        except Exception:
            del _changes[latest]
            raise
        del _changes[latest]


@contextlib.contextmanager
def undoing(undo: Callable[..., Any], *args: Any, is_shared: bool = True) -> Iterator[None]:
    """Make the change inside. `undo` must cope with half a change, and with being run again.

    A change is not shared if only its own thread sees it.
    """
    change = _Change(threading.get_ident(), functools.partial(undo, *args), is_shared)
    _changes[change] = None
    try:
        yield
    finally:
        _undo(change)


@contextlib.contextmanager
def replacing(owner: Any, name: str, value: Any) -> Iterator[None]:
    """Sets an attribute for a while. `owner` may have only inherited it."""
    own = {name: vars(owner)[name]} if name in vars(owner) else {}

    def restore() -> None:
        if own:
            setattr(owner, name, own[name])
        elif name in vars(owner):
            delattr(owner, name)

    with undoing(restore):
        setattr(owner, name, value)
        yield


def run_alone(function: Callable[..., T], *args: Any) -> T:
    """Runs a call while no other thread runs one, and leaves none of its changes behind."""
    start = _Change(threading.get_ident(), lambda: None, is_shared=False)
    with _lock:
        _changes[start] = None
        try:
            return function(*args)
        finally:
            _undo(start)


def _wait_for_tracing() -> None:
    """Dynamo patches much of PyTorch while it traces, and only it can undo that."""
    _forking.holds_lock = bool(_list_other_threads_changes()) and compile_lock.acquire()


def _allow_tracing() -> None:
    if vars(_forking).pop("holds_lock", False):
        compile_lock.release()


def _end_other_threads_calls() -> None:
    _allow_tracing()
    for change in _list_other_threads_changes():
        if change.is_shared:
            change.undo()
        del _changes[change]


os.register_at_fork(
    before=_wait_for_tracing,
    after_in_parent=_allow_tracing,
    after_in_child=_end_other_threads_calls,
)
