"""The subcommands of fmt-lab. Each function returns what `--json` prints.

A keyword is a flag: `exhaustive=True` is `--exhaustive`, and a list repeats its flag. A Format, a
Policy or an array may stand where the command takes a file, and `input=` may be a mapping from
names to arrays. A check that fails is a result like any other, and not an exception.
"""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import _capi, _progress
from ._arrays import to_numpy
from ._formats import Format, FormatLike, as_format, to_json
from ._policy import Policy
from ._tools import TOOLS, get_environment

Finding = dict[str, Any]
_CHECK_FAILED = 2


def _spell(value: Any, folder: Path) -> str:
    """One value as the command line takes it, in a file under `folder` if need be."""
    stem = folder / str(len(list(folder.iterdir())))
    if isinstance(value, Format | Policy):
        stem.with_suffix(".json").write_text(to_json(value.to_dict()), encoding="utf-8")
        return f"{stem}.json"
    if isinstance(value, Mapping) or getattr(value, "ndim", 0) > 0:
        named = value if isinstance(value, Mapping) else {"values": value}
        _capi.write_tensors(f"{stem}.safetensors", {k: to_numpy(v) for k, v in named.items()})
        return f"{stem}.safetensors"
    return str(value)


def _run(command: str, *positional: Any, **flags: Any) -> Finding:
    with tempfile.TemporaryDirectory() as scratch:
        line = [command, "--json", *(_spell(value, Path(scratch)) for value in positional)]
        for keyword, given in flags.items():
            flag = "--" + keyword.replace("_", "-")
            for value in given if isinstance(given, list | tuple) else [given]:
                if value is True:
                    line.append(flag)
                elif value is not False and value is not None:
                    line.append(f"{flag}={_spell(value, Path(scratch))}")
        with _progress.showing(f"fmt-lab {command}"):
            done = subprocess.run(
                [TOOLS / "fmt-lab", *line], env=get_environment(), capture_output=True, check=False
            )
    if done.returncode not in (0, _CHECK_FAILED):
        message = done.stderr.decode(errors="replace").strip()
        raise _capi.Error(message or f"fmt-lab ended with status {done.returncode}")
    return json.loads(done.stdout)


def show(format: FormatLike, **flags: Any) -> Finding:
    """A format's layout, limits, provenance and grade."""
    return _run("show", as_format(format), **flags)


def recipe(name: str | None = None, **flags: Any) -> Finding:
    """The mapping of a recipe's policy file or, without a name, the list `recipes`."""
    return _run("recipe", *filter(None, [name]), **flags)


def round(numbers: Iterable[float | str], into: Iterable[FormatLike], **flags: Any) -> Finding:
    """What numbers become in several formats. Text is rounded once, from its exact value."""
    exact = (x if isinstance(x, str | int) else float(x).hex() for x in numbers)
    return _run("round", *exact, into=[as_format(format) for format in into], **flags)


def values(format: FormatLike, **flags: Any) -> Finding:
    """The labelled values that break a format."""
    return _run("values", as_format(format), **flags)


def validate(format: FormatLike, **flags: Any) -> Finding:
    """Compares the compiled rounding with independent implementations."""
    return _run("validate", as_format(format), **flags)


def sweep(format: FormatLike, vary: Mapping[str, Iterable[Any]], **flags: Any) -> Finding:
    """Losses and errors on `values=` or `model=`, as parameters vary."""
    axes = [f"{name}={','.join(str(x).lower() for x in axis)}" for name, axis in vary.items()]
    return _run("sweep", as_format(format), vary=axes, **flags)


def equiv(format: FormatLike, shift: int, **flags: Any) -> Finding:
    """Checks that raising the bias by `shift` equals a loss scale of 2^shift."""
    return _run("equiv", as_format(format), shift=shift, **flags)


def sensitivity(format: FormatLike, **flags: Any) -> Finding:
    """Which of the format's guesses change the results."""
    return _run("sensitivity", as_format(format), **flags)


def blame(model: str | Path, **flags: Any) -> Finding:
    """Which lines of an `.mlir` file cause its error."""
    return _run("blame", model, **flags)


def tune(model: str | Path, formats: Iterable[FormatLike], **flags: Any) -> Finding:
    """Chooses one of `formats` for each operand in an `.mlir` file."""
    return _run("tune", model, formats=[as_format(format) for format in formats], **flags)


def probe(output: str | Path) -> Finding:
    """Writes the values to round on a device."""
    return _run("probe", output=output)


def infer(**flags: Any) -> Finding:
    """Identifies a format from `probe=` and `observed=`, or from `known=` and `pair=`."""
    return _run("infer", **flags)
