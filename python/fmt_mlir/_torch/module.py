"""What `emulate` gives for a PyTorch module."""

import functools
import inspect
from collections.abc import Iterator
from typing import Any, Self

import torch

from .._capi import warn
from .._emulator import Emulator, Engine
from . import private
from .calls import Caller
from .containers import list_tensors
from .eager_ops import is_float
from .model import Model


class EmulatedTorchModule(torch.nn.Module, Emulator):  # type: ignore[misc]
    """A module that shares the parameters of `model`, and emulates its calls and its methods.

    A submodule that is reached through it is emulated too, and reports to the same `history`.
    """

    def __init__(self, model: Any, engine: Engine, whole: Self | None = None) -> None:
        torch.nn.Module.__init__(self)
        Emulator.__init__(self, engine)
        shared = {key: vars(model)[key] for key in private.MODULE_TABLES}
        self.__dict__.update(shared, _model=model, _whole=whole or self)
        del self.__dict__["training"]
        if whole:
            self.history = whole.history
        self._caller: Caller = whole._caller if whole else Caller(model, self)

    def forward(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._caller.call(self._model, args, kwargs)

    def _wrap(self, value: Any) -> Any:
        if value is self._model:
            return self
        if isinstance(value, torch.nn.Module):
            return type(self)(value, self._engine, self._whole)
        return value

    def _call_method(self, method: Any, /, *args: Any, **kwargs: Any) -> Any:
        if list_tensors((args, kwargs)):
            return self._caller.call(method, args, kwargs)
        # A method such as `save_pretrained` must see the real weights, so only the modules that
        # it calls are emulated.
        calls, model = 0, Model(self._whole._model, {})

        def call(module: Any, /, *args: Any, **kwargs: Any) -> Any:
            nonlocal calls
            calls += 1
            with model.intercept_calls(None):
                return self._caller.call(module, args, kwargs)

        with model.intercept_calls(call):
            result = method(*args, **kwargs)
        if not calls and any(
            is_float(x) and id(x) not in model.names for x in list_tensors(result)
        ):
            warn(
                f"{method.__name__}() took no tensor and called no module, so it ran without "
                "emulation; emulate it as a function, with fm.emulate(model.method, ...)"
            )
        return self._wrap(result)

    def __getattr__(self, name: str) -> Any:
        if "_model" not in vars(self):
            raise AttributeError(name)
        value = getattr(self._model, name)
        if inspect.ismethod(value) and value.__self__ is self._model:
            return functools.wraps(value)(functools.partial(self._call_method, value))
        return self._wrap(value)

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self._model)

    def __getitem__(self, key: Any) -> Any:
        return self._wrap(self._model[key])

    def __iter__(self) -> Iterator[Any]:
        return map(self._wrap, self._model)

    def train(self, mode: bool = True) -> Self:
        self._model.train(mode)
        return self

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._model.state_dict(*args, **kwargs)

    def load_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return self._model.load_state_dict(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has a model and a history of its own, and goes on scaling as this one would."""
        return _rebuild, (self._model, self._engine.options, self.amax_history.state_dict())

    def __repr__(self) -> str:
        return f"Emulated({self._model!r})"


def _rebuild(model: Any, options: Any, amax: Any = None) -> EmulatedTorchModule:
    engine = Engine(options)
    engine.amax_history.load_state_dict(amax or {})
    return EmulatedTorchModule(model, engine)
