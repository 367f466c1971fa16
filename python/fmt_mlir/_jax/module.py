"""What `emulate` gives for a module of Flax or Equinox."""

import functools
import inspect
from typing import Any

import jax

from .._emulator import Emulator, Engine
from .calls import Jittable, Settings
from .function import Function
from .leaves import holds_arrays


class _Methods(Emulator):
    """Takes the name of a method, a module that has it, and its arguments."""

    def __init__(self, engine: Engine, settings: Settings) -> None:
        super().__init__(engine)
        self._functions: dict[tuple[type, str], Function] = {}
        self._settings = settings.count_self()

    def __call__(self, name: str, module: Any, /, *args: Any, **kwargs: Any) -> Any:
        if (key := (type(module), name)) not in self._functions:
            self._functions[key] = Function(
                Jittable(getattr(*key), self._settings, is_method=True), self
            )
        return self._functions[key].call((module, *args), kwargs)


@jax.tree_util.register_pytree_with_keys_class
class EmulatedJaxModule:
    """A pytree of the module, so it can be differentiated and updated as the module can.

    Its copies report to the same `history`. A call goes to `method`.
    """

    def __init__(self, module: Any, methods: _Methods, method: str) -> None:
        self.__wrapped__, self._methods, self._method = module, methods, method

    @classmethod
    def create(cls, module: Any, method: str, engine: Engine, settings: Settings) -> Any:
        return cls(module, _Methods(engine, settings), method)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._methods(self._method, self.__wrapped__, *args, **kwargs)

    def explain(self, /, *args: Any, **kwargs: Any) -> str:
        """The rule that each op has got so far. With arguments, this calls the module first."""
        if args or kwargs:
            self(*args, **kwargs)
        return self._methods.explain()

    def _call_method(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        if holds_arrays((args, kwargs)):
            return self._methods(name, self.__wrapped__, *args, **kwargs)
        return getattr(self.__wrapped__, name)(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name in ("history", "report", "total", "amax_history"):
            return getattr(self._methods, name)
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self.__wrapped__, name)
        # What Linen's `init` and `bind` do is no part of the model.
        if name.startswith(("init", "lazy_init", "bind", "tabulate")):
            return value
        if inspect.isfunction(getattr(type(self.__wrapped__), name, None)):
            return functools.partial(self._call_method, name)
        return value

    def tree_flatten_with_keys(self) -> tuple[list[tuple[Any, Any]], Any]:
        child = jax.tree_util.GetAttrKey("__wrapped__"), self.__wrapped__
        return [child], (self._methods, self._method)

    @classmethod
    def tree_unflatten(cls, structure: Any, children: Any) -> "EmulatedJaxModule":
        return cls(*children, *structure)

    def __repr__(self) -> str:
        return f"Emulated({self.__wrapped__!r})"
