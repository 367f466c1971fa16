"""The ways in. A framework is imported only when a model of its own arrives."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack, overload

from . import _capi
from ._arrays import is_instance
from ._capi import Array, Error
from ._emulator import EmulatedModule, Emulator, Options, read_source
from ._program import Source

if TYPE_CHECKING:
    from ._jax import EmulatedFunction
    from ._torch import Backend

PathLike: TypeAlias = str | os.PathLike[str]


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
    **options: Unpack[Options],
) -> "EmulatedFunction": ...


def emulate(
    model: PathLike | Callable[..., Any],
    /,
    *,
    entry: str = "",
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    **options: Unpack[Options],
) -> "EmulatedModule | EmulatedFunction":
    """A jittable JAX function, or an `.mlir` file, as a function that rounds and counts.

    The options are `format`, `every_step`, `proxy`, `policy`, `counters`, `histogram`, `seed`,
    `threads` and `cpu`, as for fmt-run. With none, the model runs as written. The result has the
    last call's counts in `report`, every call's in `history`, and their sum in `total`.
    """
    if isinstance(model, str | os.PathLike):
        return EmulatedModule(read_source(model, entry), options)
    if is_instance(model, "torch.nn", "Module"):
        raise Error("for PyTorch, use torch.compile(model, backend=fm.torch_backend(...))")
    from ._jax import EmulatedFunction

    numbers = [static_argnums] if isinstance(static_argnums, int) else static_argnums
    names = [static_argnames] if isinstance(static_argnames, str) else static_argnames
    return EmulatedFunction(model, numbers, names, options)


def torch_backend(**options: Unpack[Options]) -> "Backend":
    """A backend for `torch.compile` that emulates the forward and the backward pass.

    It takes the options of `emulate`. Its `report` adds up all that ran since it was made, or
    since `history.clear()`.
    """
    from ._torch import Backend

    return Backend(options)


@_capi.default_floats()
def capture(
    model: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[Source, list[Array]]:
    """The module of one call of a JAX or PyTorch model, and its arguments."""
    if isinstance(model, Emulator):
        raise Error("this model is emulated already; give the function that fm.emulate took")
    if is_instance(model, "torch.nn", "Module") or any(
        is_instance(value, "torch", "Tensor") for value in (*args, *kwargs.values())
    ):
        from . import _torch

        return _torch.capture(model, args, kwargs)
    from . import _jax

    return _jax.capture(model, args, kwargs)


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
    source, arguments = capture(model, args, kwargs)
    text = source.text.encode()
    imported = json.loads(_capi.call("fmtImport", text, len(text), source.name))
    names = [port["name"] for port in imported["arguments"]]
    _capi.write_tensors(os.fspath(inputs), dict(zip(names, arguments, strict=True)))
    _capi.write_text(path, imported["module"])
    return inputs
