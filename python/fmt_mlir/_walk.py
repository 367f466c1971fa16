"""Finds ops through either framework's bindings of MLIR."""

from typing import Any


def find_ops(module: Any, *names: str) -> list[Any]:
    """MLIR's own walk would turn a KeyboardInterrupt into a RuntimeError."""
    found = []
    for region in module.operation.regions:
        for block in region.blocks:
            for view in block.operations:
                found += find_ops(op := view.operation, *names)
                if op.name in names:
                    found.append(op)
    return found
