"""Finds the private interfaces of a framework, which any of its releases may drop."""

import pkgutil
from typing import Any

from ._capi import Error


def find_private(framework: str, version: str, tested: str, name: str) -> Any:
    """`name` is `module:attribute`, and `tested` the range of versions that have it."""
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise Error(
            f"{framework} {version} lacks {name.replace(':', '.')}, a private interface that "
            f"fmt-mlir needs; install a version from {tested}, or a newer fmt-mlir"
        ) from error
