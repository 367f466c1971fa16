"""The settings of PyTorch that capturing needs. They hold only during a call."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.distributions import Distribution

from .._locks import make_lock
from . import private
from .devices import list_device_types
from .undo import undoing
from .waits import showing_traces


class _Switch:
    """All threads share it, so the last call that ends gives it back."""

    def __init__(self, read: Callable[[], bool], write: Callable[[bool], None]) -> None:
        self._read, self._write = read, write
        self._calls: set[object] = set()
        self._was_enabled: bool | None = None
        self._lock = make_lock()

    def _leave(self, call: object) -> None:
        with self._lock:
            self._calls.discard(call)
            if not self._calls and self._was_enabled is not None:
                self._write(self._was_enabled)
                self._was_enabled = None

    @contextlib.contextmanager
    def turn_off(self) -> Iterator[None]:
        call = object()
        with undoing(self._leave, call):
            with self._lock:
                self._calls.add(call)
                if self._was_enabled is None:
                    self._was_enabled = self._read()
                self._write(False)
            yield


# In inference, PyTorch's transformer layers are one op, which has no decomposition.
_fast_path = _Switch(
    torch.backends.mha.get_fastpath_enabled, torch.backends.mha.set_fastpath_enabled
)
# With cuDNN, a norm or a recurrent layer is an op of that library's own.
_cudnn = _Switch(
    lambda: torch.backends.cudnn.enabled,
    functools.partial(setattr, torch.backends.cudnn, "enabled"),
)
# A distribution's checks branch on values. The first torch.compile turns them off for good.
_validation = _Switch(
    lambda: private.validates_arguments(Distribution), Distribution.set_default_validate_args
)


@contextlib.contextmanager
def configure(config: Any, **settings: Any) -> Iterator[None]:
    """Takes a configuration such as `torch._dynamo.config`."""

    def apply(values: dict[str, Any]) -> None:
        for name, value in values.items():
            setattr(config, name, value)

    before = {name: getattr(config, name) for name in settings}
    with undoing(apply, before, is_shared=not private.is_per_thread(config)):
        apply(settings)
        yield


@contextlib.contextmanager
def capture_layers(**dynamo: Any) -> Iterator[None]:
    """Lets Dynamo capture recurrent and transformer layers, and gives it further settings.

    Call torch.compile inside, too.
    """
    with (
        configure(private.dynamo_config, allow_rnn=True, **dynamo),
        _fast_path.turn_off(),
        _cudnn.turn_off() if "cuda" in list_device_types() else contextlib.nullcontext(),
        _validation.turn_off(),
        showing_traces(),
    ):
        yield


@contextlib.contextmanager
def set_autocast(dtype: torch.dtype | None) -> Iterator[None]:
    """With None, turns it off."""

    def restore(device: str, was_enabled: bool, earlier: torch.dtype) -> None:
        torch.set_autocast_enabled(device, was_enabled)
        torch.set_autocast_dtype(device, earlier)

    with contextlib.ExitStack() as stack:
        for device in list_device_types():
            before = torch.is_autocast_enabled(device), torch.get_autocast_dtype(device)
            stack.enter_context(undoing(restore, device, *before, is_shared=False))
            stack.enter_context(torch.autocast(device, dtype, bool(dtype)))
        yield
