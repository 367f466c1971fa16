"""Makes a function and its arguments into what `jax.jit` takes."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import jax

from .._capi import Array, Error
from .._program import Source
from . import flax
from .export import exporter, lower, read
from .leaves import freeze, holds_arrays, thaw


@dataclass(frozen=True)
class Settings:
    """Numbers count the function's own parameters, `self` included."""

    static_argnums: Sequence[int] = ()
    static_argnames: Sequence[str] = ()
    weight_argnums: Sequence[int] = (0,)

    def count_self(self) -> "Settings":
        """The user of a module does not count `self`, and by default that holds the weights."""
        weights = [at + (at >= 0) for at in self.weight_argnums]
        return Settings(
            [at + (at >= 0) for at in self.static_argnums],
            self.static_argnames,
            [0] if weights == [1] else weights,
        )


@dataclass
class Call:
    """Arguments by position or by name."""

    count: int
    """Of those by position."""
    static: dict[Any, Any] = field(default_factory=dict)
    dynamic: dict[Any, Any] = field(default_factory=dict)
    variables: list[Any] = field(default_factory=list)
    """Those of NNX among them."""

    def spread(self, dynamic: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
        given = self.static | dict(zip(self.dynamic, dynamic, strict=True))
        return [given.pop(position) for position in range(self.count)], given


def _complete_static(function: Callable[..., Any], settings: Settings) -> set[int | str]:
    """As in jax.jit, the numbers imply the names if those are not given, and the reverse."""
    static: set[int | str] = {*settings.static_argnums, *settings.static_argnames}
    if bool(settings.static_argnums) != bool(settings.static_argnames):
        for number, (name, each) in enumerate(inspect.signature(function).parameters.items()):
            if each.kind is each.POSITIONAL_OR_KEYWORD and static & {number, name}:
                static |= {number, name}
    return static


def _get_name(function: Any) -> str:
    """As JAX names it, at the start of each op's name."""
    if isinstance(function, functools.partial) and not hasattr(function, "__name__"):
        return _get_name(function.func)
    return getattr(function, "__name__", "<unnamed function>")


class Jittable:
    """A method takes its bools and ints as static, since modules branch on them."""

    def __init__(self, function: Callable[..., Any], settings: Settings, is_method: bool) -> None:
        self.function, self._is_method = function, is_method
        self._static, self._weights = _complete_static(function, settings), settings.weight_argnums

    def _sort(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Call:
        call = Call(len(args))
        for key, value in *enumerate(args), *sorted(kwargs.items()):
            from_end = key - len(args) if isinstance(key, int) else key
            (call.static if self._static & {key, from_end} else call.dynamic)[key] = value
        return call

    def bind(self, args: Sequence[Any], kwargs: dict[str, Any]) -> Call:
        """Its dynamic arguments have only JAX's types as leaves."""
        call = self._sort(args, kwargs)
        given = list(call.dynamic.values())
        call.variables = flax.list_variables(given)
        if call.variables:
            given = flax.hide_sharing(given)
        frozen = [freeze(each, (int,) if self._is_method else ()) for each in given]
        call.dynamic = dict(zip(call.dynamic, frozen, strict=True))
        return call

    def jit(self) -> Any:
        """A new function, as JAX keeps each trace and its lowering for as long as that lives."""

        @functools.wraps(self.function, updated=())
        def run(*args: Any, **kwargs: Any) -> Any:
            call = self._sort(args, kwargs)

            def run_thawed(dynamic: list[Any]) -> Any:
                args, kwargs = call.spread(dynamic)
                if args and isinstance(args[0], flax.Unbound):
                    return args[0].apply(self.function.__name__, args[1:], kwargs)
                return self.function(*args, **kwargs)

            return freeze(flax.call_with_state(run_thawed, thaw(list(call.dynamic.values()))))

        run.__name__ = _get_name(self.function)
        return jax.jit(
            run,
            static_argnums=[key for key in self._static if isinstance(key, int)],
            static_argnames=[key for key in self._static if isinstance(key, str)],
            keep_unused=True,
        )

    def is_weight(self, key: int | str, call: Call) -> bool:
        weights = list(self._weights)
        if self._is_method and weights == [0] and not holds_arrays(call.dynamic.get(0)):
            weights = [1]
        if isinstance(key, int):
            return key in weights or key - call.count in weights
        names = list(inspect.signature(self.function).parameters)
        return any(-len(names) <= at < len(names) and names[at] == key for at in weights)


def jit_as_written(
    model: Any, method: tuple[Any, str] | None, given: dict[str, Any]
) -> Callable[..., Any]:
    """As `compare=True` runs it. `method` is the module and the name that `model` stands for."""
    settings, own = Settings(**given), method[:1] if method else ()
    if method:
        model, settings = getattr(type(method[0]), method[1]), settings.count_self()
    jittable = Jittable(model, settings, is_method=bool(method))
    jitted = jittable.jit()

    def run(*args: Any, **kwargs: Any) -> Any:
        call = jittable.bind((*own, *args), kwargs)
        positional, named = call.spread(list(call.dynamic.values()))
        result = thaw(jitted(*positional, **named))
        if isinstance(result, flax.Updated):
            raise Error(
                "this call changes its module's state, so no two trials would be alike; call the "
                "module's eval() first"
            )
        return result

    return run


def capture(
    function: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], is_method: bool
) -> tuple[Source, list[Array]]:
    """The module of one call, and its arguments."""
    jittable = Jittable(function, Settings(), is_method)
    call = jittable.bind(args, kwargs)
    dynamic = list(call.dynamic.values())
    args, kwargs = call.spread(dynamic)
    with exporter("export"):
        source = lower(jittable.jit().trace(*args, **kwargs))
    return source, [read(leaf, jax.typeof(leaf)) for leaf in jax.tree.leaves(dynamic)]
