"""The ways in. A framework is imported only when a model of its own arrives."""

import functools
import importlib.util
import inspect
import json
import os
import sys
import time
import types
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack, overload

from . import _capi, _progress
from ._arrays import is_instance
from ._capi import Array, Error
from ._emulator import EmulatedModule, Emulator, Engine, read_source
from ._options import Options
from ._program import Source

if TYPE_CHECKING:
    from ._jax.function import Function
    from ._torch.backend import Backend
    from ._torch.calls import Caller

PathLike: TypeAlias = str | os.PathLike[str]
Call: TypeAlias = tuple[Sequence[Any], dict[str, Any]]
_NO_MODEL = object()


def read_call(args: Any, kwargs: Mapping[str, Any] | None) -> Call:
    """`args` are by position or by name, or are one array."""
    if isinstance(args, Mapping):
        return (), {**(kwargs or {}), **args}
    return [args] if hasattr(args, "shape") else list(args), dict(kwargs or {})


def is_pytorchs(model: object, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    if "torch" not in sys.modules:
        return False
    from ._torch.private import tree_leaves

    leaves = tree_leaves((args, kwargs))
    return not importlib.util.find_spec("jax") or any(
        is_instance(value, "torch", "Tensor") or is_instance(value, "torch.nn", "Module")
        for value in (model, getattr(model, "__self__", None), *leaves)
    )


def refuse_emulated(model: object) -> None:
    if isinstance(model, Emulator) or is_instance(
        model, f"{__package__}._jax.module", "EmulatedJaxModule"
    ):
        raise Error("this model is emulated already; give the function that fm.emulate took")


def _is_jax_module(value: object) -> bool:
    """Of Equinox's, one without arrays is only a function, such as that of `filter_grad`."""
    if is_instance(value, "equinox", "Module"):
        from ._jax.leaves import holds_arrays

        return holds_arrays(value)
    return is_instance(value, "flax.nnx", "Module") or is_instance(value, "flax.linen", "Module")


def find_jax_module(model: object) -> tuple[Any, str] | None:
    """The module of Flax or Equinox that a call of `model` runs, and the name of its method."""
    if inspect.ismethod(model):
        return (model.__self__, model.__name__) if _is_jax_module(model.__self__) else None
    is_unbound = is_instance(model, "flax.linen", "Module") and not getattr(model, "scope", None)
    return (model, "apply" if is_unbound else "__call__") if _is_jax_module(model) else None


class EmulatedFunction(Emulator):
    """A function of the framework whose arrays it is called with."""

    def __init__(
        self, function: Callable[..., Any], engine: Engine, jax_settings: dict[str, Any]
    ) -> None:
        super().__init__(engine)
        functools.update_wrapper(self, function, updated=())
        self._function, self._jax_settings, self._is_method = function, jax_settings, False
        # Flax looks for this mark on a class's methods.
        if getattr(function, "compact", None) is True:
            self.compact = True

    def __set_name__(self, owner: type, name: str) -> None:
        """It is a method if it was defined in the class, and not only stored there."""
        self._is_method |= getattr(self, "__qualname__", "") == f"{owner.__qualname__}.{name}"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        is_bound = self._is_method and instance is not None
        return types.MethodType(self, instance) if is_bound else self

    @functools.cached_property
    def _in_jax(self) -> "Function":
        from ._jax.calls import Jittable, Settings
        from ._jax.function import Function

        return Function(
            Jittable(self._function, Settings(**self._jax_settings), self._is_method), self
        )

    @functools.cached_property
    def _in_torch(self) -> "Caller":
        started = time.perf_counter()
        from ._torch.calls import Caller

        self._engine.add_wait(time.perf_counter() - started)
        return Caller(self._function, self)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if is_pytorchs(self._function, args, kwargs):
            return self._in_torch.call(self._function, args, kwargs)
        return self._in_jax.call(args, kwargs)


def read_jax_settings(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        key: [each] if isinstance(each, int | str) else each
        for key, each in settings.items()
        if key != "entry"
    }


def wrap(model: Any, engine: Engine, settings: dict[str, Any]) -> Any:
    """`settings` are the keywords of `emulate` that are no options."""
    if isinstance(model, str | os.PathLike):
        return EmulatedModule(read_source(model, settings.get("entry", "")), engine)
    if is_instance(model, "torch.nn", "Module"):
        from ._torch.module import EmulatedTorchModule

        return EmulatedTorchModule(model, engine)

    lists = read_jax_settings(settings)
    if found := find_jax_module(model):
        from ._jax.calls import Settings
        from ._jax.module import EmulatedJaxModule

        return EmulatedJaxModule.create(*found, engine, Settings(**lists))
    if inspect.isclass(model) and "__call__" in dir(model):
        raise Error(f"{model.__name__} is a class; emulate an instance, or decorate a method")
    if not callable(model):
        raise Error(f"expected a module, a function or an .mlir file, but got {type(model)}")
    return EmulatedFunction(model, engine, lists)


@overload
def emulate(
    model: PathLike, /, *, entry: str = "", **options: Unpack[Options]
) -> EmulatedModule: ...


@overload
def emulate(
    model: Callable[..., Any],
    /,
    *,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    weight_argnums: int | Sequence[int] = 0,
    **options: Unpack[Options],
) -> Any: ...


@overload
def emulate(
    *,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    weight_argnums: int | Sequence[int] = 0,
    **options: Unpack[Options],
) -> Callable[[Callable[..., Any]], Any]: ...


def emulate(
    model: Any = _NO_MODEL,
    /,
    *,
    entry: str = "",
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    weight_argnums: int | Sequence[int] = 0,
    **options: Unpack[Options],
) -> Any:
    """A module or function of PyTorch or JAX, or an `.mlir` file, so that it rounds and counts.

        half = fm.emulate(model, dtype="f16", compare=True)
        half(batch)
        print(half.report)

    `dtype` casts the model, `autocast` runs it under PyTorch's autocast, and `format` rounds every
    op, even one that the model computes in f32. `recipe` quantises linear layers as a vendor does,
    beside any of those. The rules of `policy` come first.
    The other options are `via`, `compare`, `explain`, `granularity`, `every_step`, `proxy`,
    `counters`, `histogram`, `absorption`, `history`, `seed`, `threads`, `cpu`, `device` and `wait`.
    With none, the model runs as written, on the device of its tensors.

    The result has the last call's counts in `report`, every call's in `history`, and their sum in
    `total`. Without a model, this gives a decorator for a function or a method.
    """
    refuse_emulated(model)
    engine = Engine(options)
    settings: dict[str, Any] = {
        "static_argnums": static_argnums,
        "static_argnames": static_argnames,
        "weight_argnums": weight_argnums,
    }
    if model is _NO_MODEL:
        return functools.partial(emulate, **settings, **options)
    return wrap(model, engine, settings | {"entry": entry})


def torch_backend(**options: Unpack[Options]) -> "Backend":
    """A backend for `torch.compile` that emulates the forward and the backward pass.

    It takes the options of `emulate`, but not `dtype` and `autocast`. Its `report` adds up all that ran since it was made, or
    since `history.clear()`.
    """
    from ._torch.backend import Backend

    return Backend(options)


@_capi.default_floats()
def capture(
    model: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any], has_edges: bool = True
) -> tuple[Source, list[Array]]:
    """The module of one call of a JAX or PyTorch model, and its arguments."""
    refuse_emulated(model)
    if is_pytorchs(model, args, kwargs):
        from ._torch import backend

        return backend.capture(model, args, kwargs, has_edges)
    from ._jax import calls

    if found := find_jax_module(model):
        module, method = found
        return calls.capture(getattr(type(module), method), (module, *args), kwargs, is_method=True)
    return calls.capture(model, args, kwargs, is_method=False)


def export(path: PathLike, model: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Path:
    """Writes the call `model(*args, **kwargs)` for the command-line tools.

    The module goes to `path`, and its arguments to the `.safetensors` file beside it whose path is
    returned. Of a PyTorch model, this is the forward pass.
    """
    path = Path(path)
    # The end of "model v1.2" is no extension.
    stem = path.stem if path.suffix[1:].isalpha() else path.name
    inputs = path.with_name(stem + ".safetensors")
    if inputs == path:
        raise Error(f"{path}: name the module's file, which ends in .mlir")
    with _progress.showing("exporting the model"):
        source, arguments = capture(model, args, kwargs)
    text = source.text.encode()
    imported = json.loads(_capi.call("fmtImport", text, len(text), source.name))
    for message in imported["warnings"]:
        _capi.warn(message)
    names = [port["name"] for port in imported["arguments"]]
    _capi.write_tensors(os.fspath(inputs), dict(zip(names, arguments, strict=True)))
    _capi.write_text(path, imported["module"])
    return inputs
