"""Formats and the provenance of their parameters."""

import functools
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _capi
from ._arrays import is_instance

if TYPE_CHECKING:
    import torch

TypeLike: TypeAlias = "str | np.dtype[Any] | type | torch.dtype"
FormatLike: TypeAlias = "Format | TypeLike | os.PathLike[str] | Mapping[str, Any]"


@dataclass(frozen=True)
class Stated:
    """A parameter's value, and where it came from."""

    value: Any
    provenance: str
    source: str


def documented(value: Any, source: str) -> Stated:
    """A value that `source` publishes."""
    return Stated(value, "documented", source)


def measured(value: Any, source: str) -> Stated:
    """A value that was read off a device."""
    return Stated(value, "measured", source)


def simulated(value: Any, source: str) -> Stated:
    """A value that a simulator has, and that no device has confirmed."""
    return Stated(value, "simulated", source)


def inferred(value: Any, source: str) -> Stated:
    """A value that follows from other facts."""
    return Stated(value, "inferred", source)


def assumed(value: Any, source: str) -> Stated:
    """A guess."""
    return Stated(value, "assumed", source)


def name_type(value: Any) -> Any:
    """The name of a dtype of NumPy, JAX or PyTorch. Anything else comes back as it is."""
    if is_instance(value, "torch", "dtype"):
        return str(value)
    return np.dtype(value).name if isinstance(value, np.dtype | type) else value


def _to_plain(value: object) -> Any:
    # A rule's `class` may be given as itself.
    if isinstance(value, type) and np.dtype(value) == object:
        return value.__name__
    if isinstance(name := name_type(value), str):
        return name
    match value:
        case Format():
            return value.to_dict()
        case Stated():
            return {"value": value.value, value.provenance: value.source}
        case os.PathLike():
            return os.fspath(value)
        case Mapping():
            return dict(value)
        case np.generic() | np.ndarray():
            return value.tolist()
    raise TypeError(f"{value!r} has no meaning in a format or a policy")


def to_json(document: object) -> str:
    """A format file or a policy file that holds `document`."""
    return json.dumps(document, default=_to_plain, ensure_ascii=False)


class Format:
    """A format of numbers, or a block format.

    The keywords are the keys of a format file. Beside a `base` they override its parameters.

        Format("bf16", rounding="odd")
        Format("cb16.yaml")
        Format(exponent=6, mantissa=9, bias=inferred(31, "loss scaling is mandatory"))
    """

    @_capi.default_floats()
    def __init__(self, base: "FormatLike | None" = None, /, **parameters: Any) -> None:
        base = name_type(base)
        if base is None:
            text = to_json(parameters)
        elif parameters:
            text = to_json({"base": Format(base), **parameters})
        else:
            text = os.fspath(base) if isinstance(base, str | os.PathLike) else to_json(base)
        self._info: dict[str, Any] = json.loads(_capi.call("fmtFormatRead", text))
        self._document = to_json(self._info["document"])

    @property
    def name(self) -> str:
        return self._info["document"]["name"]

    @property
    def is_block(self) -> bool:
        return "width" not in self._info

    @property
    def parameters(self) -> dict[str, Stated]:
        return {name: Stated(**stated) for name, stated in self._info["parameters"].items()}

    @property
    def width(self) -> int:
        """The number of bits in a code."""
        return self._get_float_property("width")

    @property
    def limits(self) -> dict[str, float | None]:
        """`max`, `min_normal`, `min_subnormal`, `eps` and `underflow_cliff`."""
        return dict(self._get_float_property("limits"))

    @property
    def grade(self) -> str:
        """A, B or C, from comparing the compiled rounding with what evidence there is."""
        return grade(self._document)["grade"]

    def to_dict(self) -> dict[str, Any]:
        """The mapping of a format file."""
        return json.loads(self._document)

    def _get_float_property(self, key: str) -> Any:
        if self.is_block:
            raise _capi.Error(f"{self.name} is a block format; use its element or its scale")
        return self._info[key]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Format) and self._document == other._document

    def __hash__(self) -> int:
        return hash(self._document)

    def __repr__(self) -> str:
        return f"<Format {self.name}>"


def as_format(format: FormatLike) -> Format:
    return format if isinstance(format, Format) else Format(format)


@functools.lru_cache(maxsize=1024)
def grade(document: str) -> dict[str, Any]:
    """A format's `document`, `grade` and `basis`. Each process finds them out once."""
    return json.loads(_capi.call("fmtFormatGrade", document))
