# RUN: %pytest %s
# RUN: %if exhaustive %{ env FMT_DTYPES=all %pytest %s %}
"""Unemulated, each `lax` primitive gives what JAX gives, or is refused at its line.

Each case runs in one dtype, which differs from case to case. FMT_DTYPES names others, or is `all`.
"""

import os
import random
import re
import sys

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.extend.core import Primitive
from lax_cases import CASES, DTYPES, Values, count_bits, is_float
from lax_verdicts import APPROXIMATE, REFUSED, UNTESTED, differs_in_xla

NUMBERED = [(name, number) for name in CASES for number in range(len(CASES[name]))]


@pytest.fixture(autouse=True)
def wide_types():
    with jax.enable_x64():
        yield
    jax.clear_caches()


def widen(x):
    """No argument or result can be an integer of less than a byte."""
    is_small = jnp.issubdtype(x.dtype, jnp.integer) and count_bits(x.dtype) < 8
    return x.astype("i1") if is_small else x


def prepare(name, number, dtype):
    """The function, its arguments and XLA's results, or None if the case does not take `dtype`."""
    case, make = CASES[name][number]
    args = make(Values(dtype))

    def function(*wide):
        results = case(*(x.astype(like.dtype) for x, like in zip(wide, args, strict=True)))
        return [widen(each) for each in jax.tree.leaves(results)]

    try:
        lowered = jax.jit(case).lower(*args)
        # XLA aborts on some of those that we refuse.
        compiled = name not in REFUSED and lowered.compile({"xla_allow_excess_precision": False})
        results = jax.block_until_ready(jax.tree.leaves(compiled(*args))) if compiled else None
    except Exception:
        return None
    return function, [widen(x) for x in args], results and [widen(np.asarray(x)) for x in results]


def choose(name, number):
    names = os.environ.get("FMT_DTYPES", "")
    dtypes = [each for each in DTYPES if names in ("", "all") or each.name in names.split(",")]
    random.Random(f"{name} {number}").shuffle(dtypes)
    for dtype in dtypes:
        if not differs_in_xla(name, dtype) and (prepared := prepare(name, number, dtype)):
            yield dtype, *prepared
            if not names:
                return


def describe_difference(name, ours, theirs, args):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    agrees = ours == theirs
    if is_float(ours.dtype):
        info = jnp.finfo(ours.dtype)
        ours, theirs = ours.astype("f8"), theirs.astype("f8")
        agrees = (ours == theirs) & (np.signbit(ours) == np.signbit(theirs))
        agrees |= np.isnan(ours) & np.isnan(theirs)
        # XLA flushes the subnormals of f32 and f64. To a type without zero, that is NaN.
        agrees |= (
            ((theirs == 0) | (np.isnan(theirs) & (float(info.min) > 0)))
            & (ours != 0)
            & (abs(ours) <= np.finfo("f4").tiny)
        )
        # XLA turns some dots into plain products, which add nothing to a zero.
        agrees |= (name == "dot_general") & (ours == theirs)
        # At a pole, older versions of JAX give NaN as we do, and newer ones an infinity.
        agrees |= (name == "digamma") & np.isnan(ours) & np.isinf(theirs)
        if name in APPROXIMATE:
            tolerance = float(info.eps) * (64 if info.bits >= 32 else 1)
            # Near its zeros, XLA's lgamma has no relative accuracy.
            size = np.maximum(abs(theirs), 1 if name == "lgamma" else 0)
            agrees |= (
                (ours != theirs) & np.isfinite(size) & (abs(ours - theirs) <= tolerance * size)
            )
    if not agrees.all():
        inputs = [each[~agrees][:4] for each in args if each.shape == ours.shape]
        return f"{ours[~agrees][:4]}, not {theirs[~agrees][:4]}, of {inputs}"


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("name", "number"), NUMBERED)
def test_primitive(name, number):
    if name in ("mulhi", "stack", "stage", "unstack") and jax.__version__ == "0.10.0":
        pytest.skip("this JAX lacks the primitive")
    problems, cases = [], list(choose(name, number))
    assert cases or "FMT_DTYPES" in os.environ, "JAX takes this case in no dtype"
    for dtype, function, args, expected in cases:
        if name in REFUSED:
            with pytest.raises(fm.Error, match=r"^[^\n]*lax_cases\.py:\d+"):
                fm.emulate(function)(*args)
            continue
        results = fm.emulate(function)(*args)
        for ours, theirs in zip(results, expected, strict=True):
            if difference := describe_difference(name, np.asarray(ours), theirs, args):
                problems.append(f"{dtype}: {difference}")
    assert not problems


def test_every_primitive_has_a_case():
    modules = [module for name, module in sys.modules.items() if name.startswith("jax._src.lax")]
    names = {each.name for m in modules for each in vars(m).values() if isinstance(each, Primitive)}
    assert len(names) > 150
    assert {name for name in names - CASES.keys() if not re.fullmatch(UNTESTED, name)} == set()
