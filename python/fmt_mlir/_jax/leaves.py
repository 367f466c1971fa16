"""Lets what is no array pass through a trace: functions, strings, flags and plain objects."""

import copy
import inspect
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from .._arrays import is_instance


@jax.tree_util.register_static
class Static:
    """A part of a pytree's structure. What cannot be hashed is compared by identity."""

    def __init__(self, value: Any) -> None:
        self.value = value
        try:
            self._key = hash(value), type(value), value
        except TypeError:
            self._key = id(value), type(value), None

    def __hash__(self) -> int:
        return self._key[0]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and self._key == other._key


@jax.tree_util.register_pytree_with_keys_class
@dataclass
class _Object:
    """An ordinary object, as the pytree of its attributes."""

    original: Static
    attributes: dict[str, Any]

    def tree_flatten_with_keys(self) -> tuple[list[tuple[Any, Any]], Any]:
        children = [(jax.tree_util.GetAttrKey(key), x) for key, x in self.attributes.items()]
        return children, (self.original, tuple(self.attributes))

    @classmethod
    def tree_unflatten(cls, structure: Any, children: Any) -> "_Object":
        return cls(structure[0], dict(zip(structure[1], children, strict=True)))


def is_array(value: Any) -> bool:
    return isinstance(value, jax.Array | np.ndarray | np.generic | jax.ShapeDtypeStruct)


def holds_arrays(tree: Any) -> bool:
    return any(map(is_array, jax.tree.leaves(tree)))


def _is_plain_object(value: Any) -> bool:
    """Whether it has attributes that may change without changing its hash."""
    return (
        getattr(type(value), "__hash__", None) in (None, object.__hash__)
        and hasattr(value, "__dict__")
        and not (inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value))
    )


def _is_equinox(value: Any) -> bool:
    return is_instance(value, "equinox", "Module")


def _choose_fixed(module: Any) -> tuple[type, ...]:
    """Of an Equinox module that needs `filter_jit`, every number is static, as it is there."""
    leaves = jax.tree.leaves(module)
    suits_jit = all(is_array(each) or type(each) in (int, float, complex) for each in leaves)
    return (int,) if suits_jit else (int, float, complex)


def freeze(tree: Any, fixed: tuple[type, ...] = (), outer: tuple[int, ...] = ()) -> Any:
    """`tree` with only JAX's types as leaves. Python's numbers of the `fixed` types are static.

    Ints and bools always are in modules and plain objects, whose code branches on them. `outer` has
    the `id` of each of those around `tree`.
    """

    def freeze_leaf(leaf: Any) -> Any:
        if is_array(leaf) or hasattr(leaf, "__jax_array__"):
            return leaf
        if isinstance(leaf, int | float | complex):
            return Static(leaf) if isinstance(leaf, fixed) else leaf
        inner = (*outer, id(leaf))
        if _is_equinox(leaf):
            return freeze(leaf, (*fixed, *_choose_fixed(leaf)), inner)
        # Beyond an argument itself, an object without arrays may lead anywhere, as a logger does.
        is_argument = leaf is tree and not outer
        if (
            _is_plain_object(leaf)
            and id(leaf) not in outer
            and (is_argument or holds_arrays(vars(leaf)))
        ):
            attributes = {name: freeze(each, (int,), inner) for name, each in vars(leaf).items()}
            return _Object(Static(leaf), attributes)
        return Static(leaf)

    return jax.tree.map(freeze_leaf, tree, is_leaf=lambda x: _is_equinox(x) and id(x) not in outer)


def _is_frozen(value: Any) -> bool:
    return isinstance(value, Static | _Object)


def thaw(tree: Any) -> Any:
    """Undoes `freeze`. A plain object comes back as a copy."""

    def thaw_leaf(leaf: Any) -> Any:
        if isinstance(leaf, _Object):
            duplicate = copy.copy(leaf.original.value)
            vars(duplicate).update(thaw(leaf.attributes))
            return duplicate
        return leaf.value if isinstance(leaf, Static) else leaf

    return jax.tree.map(thaw_leaf, tree, is_leaf=_is_frozen)
