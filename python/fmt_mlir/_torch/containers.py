"""Finds the tensors and modules inside arguments, results and closures."""

import contextlib
import copy
import functools
import inspect
import types
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from typing import Any

import torch

from .names import is_ours, is_pytorchs
from .private import tree_leaves

_OPAQUE = (type, types.ModuleType, types.FunctionType, types.MethodType, torch.optim.Optimizer)
_MAX_DEPTH = 8


def replace_tensors(root: Any, replace: Callable[[Any, bool], Any]) -> Any:
    """`root`, with `replace(tensor, is_state)` for each tensor in it.

    State is what an object, such as a key-value cache, holds in its attributes. A model may write
    to a list, a dict or an object that it is given, so those are changed in place.
    """
    seen: set[int] = set()

    def visit(value: Any, depth: int, is_state: bool) -> Any:
        if isinstance(value, torch.Tensor):
            return replace(value, is_state)
        if value is None or isinstance(value, (int, float, str, torch.nn.Module, *_OPAQUE)):
            return value
        if isinstance(value, tuple):
            items = [visit(each, depth, is_state) for each in value]
            if all(new is old for new, old in zip(items, value, strict=True)):
                return value
            return value._make(items) if hasattr(value, "_make") else type(value)(items)
        if depth < _MAX_DEPTH and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, list):
                update(value, enumerate(value), depth, is_state)
            elif isinstance(value, MutableMapping):
                update(value, value.items(), depth, is_state)
            elif isinstance(getattr(value, "__dict__", None), dict):
                update(vars(value), vars(value).items(), depth, True)
        return value

    def update(container: Any, items: Any, depth: int, is_state: bool) -> None:
        for key, old in list(items):
            if (new := visit(old, depth + 1, is_state)) is not old:
                container[key] = new

    return visit(root, 0, False)


def list_tensors(root: Any) -> list[Any]:
    found = []
    replace_tensors(root, lambda tensor, _: found.append(tensor) or tensor)  # type: ignore[func-returns-value]
    return found


def copy_containers(root: Any, modules: Iterable[Any], copy_tensor: Callable[[Any], Any]) -> Any:
    """Copies whatever in `root` holds a tensor, such as a cache, but none of `modules`."""
    kept = {id(each): each for each in modules}
    kept |= {id(x): x for x in tree_leaves(root) if not list_tensors(x)}
    kept |= {id(each): copy_tensor(each) for each in list_tensors(root)}
    return copy.deepcopy(root, kept)


Setter = Callable[[Any], None]


def _get_variables(function: Any) -> Iterator[tuple[str, Any, Setter]]:
    code = function.__code__
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):
            yield name, cell.cell_contents, functools.partial(setattr, cell, "cell_contents")
    codes, scope = [code], function.__globals__
    for each in codes:
        codes += filter(inspect.iscode, each.co_consts)
        for name in each.co_names:
            if name in scope:
                yield name, scope[name], functools.partial(scope.__setitem__, name)


def find_weights(name: str, root: Any) -> Iterator[tuple[str, Any, Setter | None]]:
    """The modules that a function or an argument refers to, and the tensors outside of those.

    Each comes with its name and, if it is a variable or an item, with a way to replace it.
    """
    seen: set[int] = set()
    pending: list[tuple[str, Any, Setter | None, int]] = [(name, root, None, 0)]
    for name, value, setter, depth in pending:
        if isinstance(value, torch.nn.Module | torch.Tensor):
            yield name, value, setter
            continue
        if id(value) in seen or depth > _MAX_DEPTH // 2:
            continue
        seen.add(id(value))
        inner: list[tuple[str, Any, Setter | None]] = []
        if inspect.ismethod(value):
            inner = [("", value.__self__, None), (name, value.__func__, None)]
        elif isinstance(value, functools.partial):
            inner = [(name, each, None) for each in (value.func, value.args, value.keywords)]
        elif inspect.isfunction(value):
            if not is_pytorchs(value.__code__.co_filename) or hasattr(value, "__wrapped__"):
                inner = [] if is_ours(value.__code__.co_filename) else list(_get_variables(value))
        elif isinstance(value, tuple):
            inner = [(f"{name}.{key}", each, None) for key, each in enumerate(value)]
        elif not isinstance(value, _OPAQUE):
            held = value if isinstance(value, list | dict) else getattr(value, "__dict__", {})
            items = enumerate(held) if isinstance(held, list) else held.items()
            inner = [
                (f"{name}.{key}".lstrip("."), each, functools.partial(held.__setitem__, key))
                for key, each in items
                if not isinstance(each, int | float | str)
            ]
        pending += [(*each, depth + 1) for each in inner]
