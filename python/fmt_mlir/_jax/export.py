"""From a traced JAX function to a module, and between JAX's values and that module's."""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.extend import source_info_util
from jax.interpreters import mlir
from jaxlib.mlir import ir

from .._arrays import to_numpy
from .._capi import Array, Error
from .._program import Source
from . import private
from .stablehlo import lower_to_linalg

# Locations name the lines of the model, and none of this package.
source_info_util.register_exclusion(str(Path(__file__).parents[1]) + os.sep)

exporter = jax.make_user_context(default_value=None)
"""While a function is traced for export, a key of whatever exports it."""


def is_key(value: Any) -> bool:
    return jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key)


def is_float(value: Any) -> bool:
    return jax.dtypes.issubdtype(value.dtype, np.floating)


def read(leaf: Any, abstract: Any) -> Array:
    """A leaf as jit would pass it."""
    if is_key(abstract):
        return to_numpy(jax.random.key_data(leaf))
    return to_numpy(leaf).astype(abstract.dtype, copy=False)


def restore(value: Any, abstract: Any) -> Any:
    """Gives a result the type that JAX lowered to a plain one."""
    if is_key(abstract):
        return private.wrap_key(value, abstract.dtype)
    if abstract.dtype == jax.dtypes.float0:
        return np.zeros(abstract.shape, jax.dtypes.float0)
    return private.convert_element_type(value, weak_type=True) if abstract.weak_type else value


@dataclass(frozen=True)
class Port:
    """What a module says of an argument or a result. JAX chooses the name that is not given."""

    role: str = ""
    arrives: Any = None
    """The dtype in which the values of a proxy arrive."""
    name: str = ""


def _mark(attributes: Any, port: Port, name_key: str = "") -> Any:
    marks = {each.name: each.attr for each in attributes}
    if port.role:
        marks["fmt.operand_role"] = ir.StringAttr.get(port.role)
    if port.arrives is not None:
        marks["fmt.arrives"] = ir.TypeAttr.get(mlir.dtype_to_ir_type(port.arrives))
    if port.name and name_key:
        marks[name_key] = ir.StringAttr.get(port.name)
    return ir.DictAttr.get(marks)


def _mark_all(main: Any, key: str, ports: Sequence[Port], name_key: str = "") -> None:
    old = list(main.attributes[key]) if key in main.attributes else [()] * len(ports)
    # The tokens that order a function's effects come first.
    tokens = len(old) - len(ports)
    marks = [_mark(*pair, name_key) for pair in zip(old[tokens:], ports, strict=True)]
    main.attributes[key] = ir.ArrayAttr.get(old[:tokens] + marks)


def _describe_ports(module: Any, arguments: Sequence[Port], results: Sequence[Port]) -> None:
    [main] = (op for op in module.regions[0].blocks[0] if op.attributes["sym_name"].value == "main")
    _mark_all(main, "arg_attrs", arguments)
    if results:
        _mark_all(main, "res_attrs", results, "jax.result_info")
    values = list(main.regions[0].blocks[0].arguments)
    for value, port in zip(reversed(values), reversed(arguments), strict=False):
        if port.name:
            value.set_location(ir.Location.name(port.name))


def _find_line(location: Any) -> str:
    """The innermost source line, as the start of a message."""
    if isinstance(location, ir.NameLoc):
        return _find_line(location.child_loc)
    if isinstance(location, ir.CallSiteLoc):
        return _find_line(location.callee)
    if isinstance(location, ir.FileLineColLoc):
        return f"{location.filename}:{location.start_line}:{location.start_col}: error: "
    return ""


def _lower_whole(name: str, context: Any, operand: Any, **_: Any) -> Any:
    return ir.Operation.create(f"chlo.{name}", [operand.type], [operand]).results


# Newer versions of JAX call a library for these, or spell out a polynomial, each of whose steps
# would be rounded.
_WHOLE_FUNCTIONS = [
    (getattr(jax.lax, f"{name}_p"), functools.partial(_lower_whole, name))
    for name in ("bessel_i1e", "digamma", "erf_inv", "erfc", "lgamma")
]


def lower(
    traced: Any,
    arguments: Sequence[Port] | None = None,
    results: Sequence[Port] = (),
    has_wide_literals: bool = False,
) -> Source:
    """The function as linalg."""
    # The passes run on a copy, because JAX caches its own.
    text = private.lower_for_cpu(traced, _WHOLE_FUNCTIONS).as_text(debug_info=True)
    with mlir.make_ir_context():
        module = ir.Module.parse(text).operation
        try:
            lower_to_linalg(module)
        except ir.MLIRError as error:
            cause = error.error_diagnostics[0]
            raise Error(
                f"{_find_line(cause.location)}JAX cannot lower {traced.fun_name} to linalg: "
                f"{cause.message}; write it with other ops, or in another type"
            ) from None
        if arguments is not None:
            _describe_ports(module, arguments, results)
        if has_wide_literals:
            module.attributes["fmt.wide_literals"] = ir.UnitAttr.get()
        text = module.get_asm(enable_debug_info=True, print_generic_op_form=True)
    return Source.from_exporter(text, traced.fun_name)
