# RUN: %pytest %s
"""Unemulated, programs of many kinds give JAX's own values and gradients."""

import fmt_mlir as fm
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.scipy import special
from jax_programs import PROGRAMS


@pytest.mark.parametrize("name", PROGRAMS)
def test_value_and_gradient(name):
    function, args = PROGRAMS[name](np.random.default_rng(0))
    step = jax.value_and_grad(function)
    expected, actual = jax.jit(step)(*args), fm.emulate(step)(*args)
    assert jax.tree.structure(actual) == jax.tree.structure(expected)
    for ours, theirs in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        assert np.linalg.norm(ours - theirs) < 2e-5 * np.linalg.norm(theirs)


def test_scatters_of_every_layout():
    rng = np.random.default_rng(0)
    operand = rng.integers(-9, 9, (4, 5, 6), np.int32)
    # Dimension numbers, and the shapes of the indices and of the updates.
    layouts = [
        (((1, 2), (0,), (0,)), (7, 1), (7, 5, 6)),
        (((0, 2), (1,), (2, 1)), (7, 2), (3, 7, 2)),
        (((), (0, 1, 2), (1, 2, 0)), (3, 9, 3), (3, 9)),
        (((0, 1, 2), (), (0, 2)), (2,), (2, 5, 3)),
        (((1,), (0,), (0, 2), (1,), (1,)), (3, 5, 2), (3, 2, 5)),
    ]
    indices = [rng.integers(-1, 5, shape, np.int32) for _, shape, _ in layouts]
    updates = [rng.integers(-9, 9, shape, np.int32) for _, _, shape in layouts]

    def scatter(operand, indices, updates):
        return [
            combine(operand, at, values, lax.ScatterDimensionNumbers(*layout[0]), mode=mode)
            for layout, at, values in zip(layouts, indices, updates, strict=True)
            for combine, mode in ((lax.scatter_add, "drop"), (lax.scatter_max, "clip"))
        ]

    arguments = operand, indices, updates
    np.testing.assert_array_equal(fm.emulate(scatter)(*arguments), jax.jit(scatter)(*arguments))


def test_sorts_are_stable_and_order_specials():
    keys = (
        np.random.default_rng(0).choice([np.nan, np.inf, -np.inf, 0, 1, -2], (3, 37)).astype("f4")
    )

    def order(keys):
        return *lax.top_k(keys, 20), keys.argsort(0), keys.argsort(1)

    for ours, theirs in zip(fm.emulate(order)(keys), jax.jit(order)(keys), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_reductions_of_nothing():
    def reduce(x):
        return x.prod(0), x.max(0, initial=-2), x.sum(1), x.T @ x, jnp.unique(x.sum(0), size=2)

    x = np.zeros((0, 3), "f4")
    for ours, theirs in zip(fm.emulate(reduce)(x), jax.jit(reduce)(x), strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_special_functions_equal_scipys():
    import scipy.special

    x = np.linspace(-7.93, 41.2, 301, dtype="f4")
    cases = {
        "gammaln": (x,),
        "digamma": (x,),
        "i1e": (x,),
        "erfinv": (np.tanh(x / 6),),
        "zeta": (2 + abs(x) / 4, abs(x)),
        "polygamma": (np.arange(301, dtype="i4") % 4, abs(x)),
    }
    functions = fm.emulate(lambda cases: {k: getattr(special, k)(*v) for k, v in cases.items()})
    for name, actual in functions(cases).items():
        expected = getattr(scipy.special, name)(*(each.astype("f8") for each in cases[name]))
        np.testing.assert_allclose(actual, expected, rtol=2e-7, err_msg=name)


def test_casts_to_integers_saturate():
    x = np.float32([np.nan, 1e10, -np.inf, 2**31, -3, 300, 127.9, -128.9, -0.5])

    def cast(x):
        sources = x, x.astype(jnp.float16)
        return [each.astype(type) for each in sources for type in ("i4", "u4", "i1", "u1")]

    for ours, theirs in zip(fm.emulate(cast)(x), jax.jit(cast)(x), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_associative_scans_have_empty_slices():
    def scan(x):
        return [lax.associative_scan(jnp.add, x[:length]) for length in (2, 4, 5, 8)]

    x = np.arange(8, dtype="f4")
    for ours, theirs in zip(fm.emulate(scan)(x), scan(x), strict=True):
        np.testing.assert_array_equal(ours, theirs)
