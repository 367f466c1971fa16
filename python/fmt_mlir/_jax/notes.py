"""Warnings about what escapes `dtype=`, which only a jaxpr shows."""

from collections.abc import Iterator, Sequence
from typing import Any

import jax
from jax.extend import source_info_util
from jax.extend.core import subjaxprs

from .export import is_float

_PRODUCTS = (jax.lax.dot_general_p, jax.lax.conv_general_dilated_p)


def _note_captured_weights(name: str, captured: Sequence[Any], via: str) -> str | None:
    for value in map(jax.typeof, captured):
        if is_float(value) and value.ndim > 1 and value.dtype != via and not value.weak_type:
            return (
                f"warning: dtype= casts only the arguments, but {name} also uses a "
                f"{value.dtype} array of shape {value.shape}, so what meets that runs in "
                f"{value.dtype} without emulation; pass the weights as an argument"
            )
    return None


def _list_products(jaxpr: Any, via: str) -> Iterator[tuple[Any, bool]]:
    """Each product of floats, and whether one wide operand has promoted the other.

    A model that means a product to be wide casts both.
    """
    widened: set[int] = set()
    for step in jaxpr.eqns:
        is_cast = step.primitive is jax.lax.convert_element_type_p
        if is_cast and step.invars[0].aval.dtype == via:
            widened.add(id(step.outvars[0]))
        elif step.primitive in _PRODUCTS and all(is_float(each.aval) for each in step.invars):
            types = [x.aval for x in step.invars if id(x) not in widened]
            wide = [each for each in types if each.dtype.itemsize > 2 and not each.weak_type]
            yield step, len(wide) == 1
    for inner in subjaxprs(jaxpr):
        yield from _list_products(inner, via)


def _note_promotions(jaxpr: Any, via: str) -> str | None:
    products = list(_list_products(jaxpr, via))
    promoted = [step for step, is_promoted in products if is_promoted]
    if 2 * len(promoted) <= len(products):
        return None
    place = source_info_util.summarize(promoted[0].source_info).rpartition(" (")[0]
    # In a conda environment, JAX takes no installed package's line for the user's.
    start, which = (f"{place}: ", ", from this one on,") if place else ("", "")
    return (
        f"{start}warning: {len(promoted)} of {len(products)} matrix products{which} meet a float32 "
        "value, so JAX promotes them and they run without emulation; give layers such as an "
        "embedding the weights' dtype, or use format="
    )


def find_notes(name: str, jaxpr: Any, captured: Sequence[Any], via: str) -> tuple[str, ...]:
    note = _note_captured_weights(name, captured, via) or _note_promotions(jaxpr, via)
    return (note,) if note else ()
