"""Keeps Python's numbers out of the real proxy type while JAX traces a function.

JAX converts the 1e-9 of `x * 1e-9` with NumPy, which gives zero in float16. Here it is converted to
a wide type instead, and the cast stays in the program, where it rounds to the format.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import jax
import jax.numpy as jnp
import numpy as np

from .._locks import make_lock
from . import private

# This belongs to one thread, and keeps its traces apart from others in JAX's caches.
_proxy = jax.make_user_context(default_value=None)
_lock = make_lock()


def _is_proxy(dtype: Any) -> bool:
    return _proxy.value is not None and dtype is not None and dtype == jnp.dtype(_proxy.value)


def _widen(value: Any) -> Any:
    """A value of Python or NumPy as JAX's widest float. Anything else comes back as it is."""
    leaves = jax.tree.leaves(value)
    if not all(isinstance(leaf, int | float | np.generic | np.ndarray) for leaf in leaves):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "fi" or _is_proxy(array.dtype):
        return value
    return private.stage(array.astype(jax.dtypes.canonicalize_dtype(float)))


def _convert(original: Callable[..., Any], operand: Any, *args: Any, **kwargs: Any) -> Any:
    """The dtype is the second parameter of both functions that this wraps."""
    dtype = args[0] if args else kwargs.get("new_dtype", kwargs.get("dtype"))
    return original(_widen(operand) if _is_proxy(dtype) else operand, *args, **kwargs)


def _fold(original: Callable[..., Any], values: Any, params: dict[str, Any], types: Any) -> Any:
    return None if _is_proxy(params["new_dtype"]) else original(values, params, types)


@contextlib.contextmanager
def keep_literals_wide(proxy: str) -> Iterator[None]:
    """Other threads may run the patched functions, but those act only in this one."""
    rules, cast = private.fold_rules, jax.lax.convert_element_type_p
    with _lock, _proxy(proxy), contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch.dict(rules, {cast: functools.partial(_fold, rules[cast])}))
        for owner, name in *private.CONVERTERS, (jnp, "array"):
            wrapper = functools.partial(_convert, getattr(owner, name))
            patches.enter_context(mock.patch.object(owner, name, wrapper))
        yield
