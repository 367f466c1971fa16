# RUN: %pytest %s
"""One file for each framework has its private interfaces, and names one that is missing."""

import ast
import subprocess
import sys
from pathlib import Path

import fmt_mlir as fm

FRAMEWORKS = ("jax", "jaxlib", "torch", "torch_mlir", "flax", "equinox")


def list_dotted_names(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.Attribute):
            yield ast.unparse(node)


def is_private(name):
    first, *parts = name.split(".")
    is_op = parts[:1] == ["ops"]
    return first in FRAMEWORKS and not is_op and any(x[:1] == "_" != x[1:2] for x in parts)


def test_no_other_file_names_one():
    assert is_private("torch._C.Graph")
    files = list(Path(fm.__file__).parent.rglob("*.py"))
    assert sum(path.name == "private.py" for path in files) == 2
    for path in files:
        assert not list(filter(is_private, list_dotted_names(ast.parse(path.read_text())))), path


def test_a_missing_one_is_named():
    script = "import fmt_mlir as fm, jax; del jax._src.core.trace_state_clean;fm.emulate(abs)(1.0)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Error: JAX 0." in done.stderr
    assert "lacks jax._src.core.trace_state_clean, a private interface" in done.stderr
