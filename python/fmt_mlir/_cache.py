"""Machine code on disk, shared by the processes of one user."""

import contextlib
import hashlib
import os
from pathlib import Path

from . import _capi

MAX_BYTES = 1 << 30
_SUFFIX = ".fmtprogram"


def _get_directory() -> Path | None:
    chosen = os.environ.get("FMT_MLIR_CACHE")
    if chosen is not None:
        return Path(chosen).expanduser() if chosen else None
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fmt-mlir"


def get_path(*key: object) -> Path | None:
    """Where the code for `key` belongs, unless the cache is off. Each build has its own."""
    directory = _get_directory()
    digest = hashlib.sha256(repr((_capi.get_identity(), key)).encode()).hexdigest()
    return directory and directory / (digest + _SUFFIX)


def read(path: Path) -> bytes:
    code = path.read_bytes()
    with contextlib.suppress(OSError):
        path.touch()
    return code


def write(path: Path, code: bytes) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _capi.write_bytes(path, code)
        # Another process may be evicting as well.
        with contextlib.suppress(FileNotFoundError):
            _evict(path.parent)
    except (OSError, _capi.Error) as error:
        _capi.warn(
            f"cannot keep compiled code: {error}; set FMT_MLIR_CACHE to another folder, or to "
            "nothing to turn the cache off"
        )


def _evict(directory: Path) -> None:
    """Keeps the programs that were used last."""
    files = [(path.stat(), path) for path in directory.glob("*" + _SUFFIX)]
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        total += status.st_size
        if total > MAX_BYTES:
            path.unlink()
