"""The modules and parameters that one call of a PyTorch model can reach."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import torch

from . import private
from .containers import Setter, find_weights
from .names import Place
from .undo import undoing


class Model:
    """It takes the function or the module, and its arguments by name."""

    def __init__(self, root: Any, arguments: Mapping[str, Any]) -> None:
        self.modules: list[Any] = []
        self.places: dict[int, Place] = {}
        """By the `id` of each module."""
        self.names: dict[int, str] = {}
        """By the `id` of each parameter, buffer and other tensor that has one."""
        self._variables: list[tuple[Any, Setter]] = []
        self.captured: set[int] = set()
        """The `id` of each matrix that the function refers to, if that is no parameter."""
        for owner, holder in ("", root), *arguments.items():
            for name, value, setter in find_weights(owner, holder):
                if isinstance(value, torch.nn.Module):
                    self._add_module(value, name, ())
                    continue
                self.names.setdefault(id(value), name)
                if isinstance(value, torch.nn.Parameter) and setter:
                    self._variables.append((value, setter))
                elif not owner and value.ndim > 1:
                    self.captured.add(id(value))

    def _add_module(self, module: Any, path: str, outer: tuple[str, ...]) -> None:
        if id(module) in self.places:
            return
        classes, prefix = (*outer, type(module).__name__), f"{path}." if path else ""
        self.modules.append(module)
        self.places[id(module)] = Place(path, classes)
        parameters, buffers, children = private.get_tables(module)
        for name, tensor in *parameters.items(), *buffers.items():
            self.names.setdefault(id(tensor), prefix + name)
        for name, child in children.items():
            if child is not None:
                self._add_module(child, prefix + name, classes)

    @contextlib.contextmanager
    def replace_weights(
        self, replace: Callable[[Any], Any], restore: Callable[[Any, Any], Any]
    ) -> Iterator[list[Any]]:
        """Gives the model `replace(weight)` for each parameter and buffer, and yields those.

        Afterwards it has `restore(what_it_has_then, what_it_had_before)`. Tied weights stay tied.
        """
        replacements: dict[int, Any] = {}

        def get(weight: Any) -> Any:
            if id(weight) not in replacements:
                new = replacements[id(weight)] = replace(weight)
                self.names[id(new)] = self.names[id(weight)]
            return replacements[id(weight)]

        tables = [each for module in self.modules for each in private.get_tables(module)[:2]]
        tables = [(table, dict(table.items())) for table in tables if table]

        def give_back() -> None:
            for table, before in tables:
                for key, value in list(table.items()):
                    table[key] = restore(value, before.get(key))
            for weight, setter in self._variables:
                setter(weight)

        with undoing(give_back):
            for table, before in tables:
                for key, value in before.items():
                    if value is not None:
                        table[key] = get(value)
            for weight, setter in self._variables:
                setter(get(weight))
            yield list(replacements.values())

    @contextlib.contextmanager
    def intercept_calls(self, call: Callable[..., Any] | None) -> Iterator[None]:
        """Makes each `module(*args)` into `call(module, *args)`, or with None, an ordinary call."""
        key = private.CALL_OVERRIDE

        def set_calls(calls: list[Any]) -> None:
            for module, each in zip(self.modules, calls, strict=True):
                vars(module).pop(key, None)
                if each:
                    vars(module)[key] = each

        with undoing(set_calls, [vars(module).get(key) for module in self.modules]):
            set_calls([call and functools.partial(call, module) for module in self.modules])
            yield
