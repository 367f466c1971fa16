"""Finds ops through either framework's bindings of MLIR."""

from typing import Any


def list_ops(module: Any) -> list[Any]:
    """Inner ops come first. MLIR's own walk would turn a KeyboardInterrupt into a RuntimeError."""
    found = []
    for region in module.operation.regions:
        for block in region.blocks:
            for view in block.operations:
                found += [*list_ops(op := view.operation), op]
    return found


def find_ops(module: Any, *names: str) -> list[Any]:
    return [op for op in list_ops(module) if op.name in names]
