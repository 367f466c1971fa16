"""Carries the state of Flax's modules into a trace and out again. Flax is not imported here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import jax

from .._arrays import is_instance
from .._capi import Error


def _is_variable(value: Any) -> bool:
    return is_instance(value, "flax.nnx", "Variable")


@jax.tree_util.register_static
@dataclass(frozen=True)
class _Shared:
    """Stands for an earlier variable, which a pytree would make two of."""

    index: int


def _is_state(value: Any) -> bool:
    return _is_variable(value) or isinstance(value, _Shared)


def list_variables(tree: Any) -> list[Any]:
    """Those of NNX, each once."""
    leaves = jax.tree.leaves(tree, is_leaf=_is_variable)
    return list({id(each): each for each in leaves if _is_variable(each)}.values())


def hide_sharing(tree: Any) -> Any:
    seen: dict[int, int] = {}

    def hide(leaf: Any) -> Any:
        if _is_variable(leaf):
            if id(leaf) in seen:
                return _Shared(seen[id(leaf)])
            seen[id(leaf)] = len(seen)
        return leaf

    return jax.tree.map(hide, tree, is_leaf=_is_variable)


@jax.tree_util.register_dataclass
@dataclass
class Updated:
    """A function's result, and the new value of each variable that it has set, by index."""

    value: Any
    state: dict[int, Any]


def call_with_state(function: Callable[[Any], Any], arguments: Any) -> Any:
    """Takes arguments from `hide_sharing`, and gives an `Updated` if the function sets any."""
    variables = list_variables(arguments)
    if not variables:
        return function(arguments)
    arguments = jax.tree.map(
        lambda x: variables[x.index] if isinstance(x, _Shared) else x, arguments, is_leaf=_is_state
    )
    before = [each.get_value() for each in variables]
    result = function(arguments)
    if len(list_variables(arguments)) > len(variables):
        raise Error("an emulated call cannot add a variable to a module; return the value instead")
    after = enumerate(each.get_value() for each in variables)
    state = {index: value for index, value in after if value is not before[index]}
    return Updated(result, state) if state else result


def update(variables: list[Any], result: Any) -> Any:
    """Gives the function's own result."""
    if not isinstance(result, Updated):
        return result
    for index, value in result.state.items():
        variables[index].set_value(value)
    return result.value


def is_bound(value: Any) -> bool:
    """Whether it is a Linen module inside of `apply` or `init`."""
    return is_instance(value, "flax.linen", "Module") and value.scope is not None


@jax.tree_util.register_dataclass
@dataclass
class Unbound:
    """A bound Linen module, as a pytree."""

    variables: Any
    rngs: dict[str, Any]
    module: Any = field(metadata={"static": True})
    mutable: tuple[str, ...] = field(metadata={"static": True})

    def apply(self, method: str, args: Any, kwargs: Any) -> tuple[Any, Any]:
        return self.module.apply(
            self.variables, *args, **kwargs, rngs=self.rngs, method=method, mutable=self.mutable
        )


def call_bound(call: Callable[[Unbound], tuple[Any, Any]], module: Any) -> Any:
    """`call` gives what `Unbound.apply` does."""
    unbound, variables = module.unbind()
    rngs = {name: module.make_rng(name) for name in module.scope.rngs}
    collections = {*variables, "intermediates"} - {"params"}
    mutable = tuple(sorted(filter(module.is_mutable_collection, collections)))
    result, state = call(Unbound(variables, rngs, unbound, mutable))
    for collection, values in state.items():
        for name, value in values.items():
            module.put_variable(collection, name, value)
    return result
