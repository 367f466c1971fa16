# A list of names is shorter as text.
# ruff: noqa: SIM905
"""Calls of each `lax` primitive. A case takes the `Values` of a dtype, and gives a function and its
arguments. JAX itself decides whether the primitive takes that dtype.
"""

import functools
import itertools
import re
from collections import defaultdict

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax._src import dtypes
from jax._src.lax import lax as internal
from jax._src.lax import linalg
from jax._src.lax import windowed_reductions as windows

# JAX names integers of one bit and floats of six, but has no arrays of them. MLIR 22 lacks E5M3.
_LEFT_OUT = "u?int1$|float6_|float8_e5m3|bcomplex"
DTYPES = [d for d in dtypes._jax_types if d.kind != "c" and not re.match(_LEFT_OUT, d.name)]
CASES = defaultdict(list)


def is_float(dtype):
    return jnp.issubdtype(dtype, jnp.inexact)


def count_bits(dtype):
    return 1 if dtype == np.bool_ else dtypes.itemsize_bits(dtype)


class Values:
    """Arguments of one dtype. XLA flushes subnormals on a CPU, so there are none."""

    def __init__(self, dtype):
        self.dtype, self._random = dtype, np.random.default_rng(0)

    def cast(self, numbers):
        with np.errstate(all="ignore"):
            return np.asarray(numbers).astype(self.dtype)

    @functools.cached_property
    def edges(self):
        """Zeros, ties, limits and whatever is not finite."""
        if self.dtype == np.bool_:
            return np.array([False, True])
        if is_float(self.dtype):
            info = jnp.finfo(self.dtype)
            # It computes floats of 8 bits in f16 if it can, and else in f32.
            least = 2.0**-14 if info.nmant else 2.0**-126
            tiny = max(float(info.tiny), least) if info.bits == 8 else info.tiny
            sizes = 0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 7, 100, tiny, info.max, np.inf, np.nan
            return self.cast([each for size in map(float, sizes) for each in (size, -size)])
        info = jnp.iinfo(self.dtype)
        near = 0, 1, 2, 3, -1, -2, 7, info.bits - 1, info.bits, 200, 2**24 + 1
        numbers = {*near, info.min, info.min + 1, info.max // 2 + 1, info.max - 1, info.max}
        fitting = sorted(each for each in numbers if info.min <= each <= info.max)
        return self.cast(np.array(fitting, "i8" if info.min else "u8"))

    def grid(self, count):
        """Every combination of `count` edges."""
        return [each.ravel() for each in np.meshgrid(*[self.edges] * count)]

    def any(self, *shape):
        return self._random.choice(self.edges, shape)

    def terms(self, *shape):
        """Values whose sums and products f32 holds in any order. Integers wrap in any order."""
        if not is_float(self.dtype):
            return self.any(*shape)
        return self.cast(self._random.choice([1, 1, 1, 2, 0.5, 0.5, -1, -1, 1.5], shape))

    def rows(self, length):
        """Rows of terms, each of which has one of the edges, and rows of a single edge."""
        edges = self.edges
        if is_float(self.dtype):
            with np.errstate(all="ignore"):
                sizes = abs(edges.astype("c16"))
            edges = edges[~np.isfinite(sizes) | (sizes == 0)]
        rows = self.terms(len(edges) + 1, length)
        rows[1:, length // 2] = edges
        return np.concatenate([rows, np.repeat(edges[:, None], length, 1)])


def add(name, function, arguments):
    """`arguments` takes the `Values`, and gives a list."""
    CASES[name].append((function, arguments))


def given(*shapes, kind=Values.any):
    return lambda values: [kind(values, *shape) for shape in shapes]


def grid(count):
    return lambda values: values.grid(count)


def rows(length):
    return lambda values: [values.rows(length)]


def scalar(x, number):
    return np.asarray(number).astype(x.dtype)


# Elementwise.
FUNCTIONS = (
    *"acos acosh asin asinh atan atanh bessel_i0e bessel_i1e cbrt cos cosh digamma erf".split(),
    *"erf_inv erfc exp exp2 expm1 lgamma log log1p logistic rsqrt sin sinh tan tanh".split(),
)
for name in (
    *FUNCTIONS,
    *"abs ceil clz conj floor is_finite neg population_count sign sqrt square".split(),
):
    add(name, lambda x, name=name: getattr(lax, name)(x), grid(1))
for name in (
    *"add atan2 complex div eq ge gt le lt max min mul mulhi ne nextafter pow rem sub".split(),
    *"shift_left shift_right_arithmetic shift_right_logical".split(),
):
    add(name, lambda x, y, name=name: getattr(lax, name)(x, y), grid(2))
for name in "imag", "real":
    add(name, lambda x, y, name=name: getattr(lax, name)(lax.complex(x, y)), grid(2))
for name in "and", "or", "xor":
    add(name, lambda x, y, name=name: getattr(lax, "bitwise_" + name)(x, y), grid(2))
for name in "eq_to", "le_to", "lt_to":
    add(name, lambda x, y, name=name: getattr(lax, name + "_p").bind(x, y), grid(2))


def positive(count):
    sizes = np.array(list(itertools.product([0.5, 1.5, 2, 3], repeat=count))).T
    return lambda values: list(values.cast(sizes))


for name in "igamma", "igammac", "igamma_grad_a", "zeta":
    add(name, lambda x, y, name=name: getattr(lax, name)(x, y), positive(2))
add("polygamma", lambda n, x: lax.polygamma(lax.floor(n), x), positive(2))
add("regularized_incomplete_beta", lambda a, b, x: lax.betainc(a, b, x / (x + x + x)), positive(3))
# Only newer versions of JAX have these.
NEWER = {
    **dict.fromkeys("acospi asinpi atanpi cospi exp2m1 log2 log2p1 sinpi tanpi".split(), 1),
    **{"one_minus_square": 1, "atan2pi": 2, "fma": 3, "fmuladd": 3},
}
for name, count in NEWER.items():
    if hasattr(lax, name):
        add(
            name,
            lambda *x, name=name: getattr(lax, name)(*(each / 5 for each in x)),
            positive(count),
        )
add("not", lambda x: lax.bitwise_not(x), grid(1))
add("round", lambda x: [lax.round(x, method) for method in lax.RoundingMethod], grid(1))
add("integer_pow", lambda x: [lax.integer_pow(x, power) for power in (0, 1, 2, 3)], grid(1))
add("integer_pow", lambda x: lax.integer_pow(x, -2), grid(1))
add("pow", lambda x: lax.pow(x, np.arange(x.size, dtype="i4") % 5 - 2), grid(1))
add("clamp", lambda low, x, high: lax.clamp(low, x, high), grid(3))
add("clamp", lambda x: lax.clamp(scalar(x, 0), x, scalar(x, 1)), grid(1))
add("select_n", lambda x, y: lax.select_n(np.arange(x.size) % 3 == 0, x, y), grid(2))
add("select_n", lambda x, y: lax.select_n(np.arange(x.size, dtype="i4") % 3, x, y, x), grid(2))
add(
    "reduce_precision",
    lambda x: [lax.reduce_precision(x, *bits) for bits in ((5, 10), (8, 7), (4, 1), (2, 0))],
    grid(1),
)
for target in DTYPES:
    add("convert_element_type", lambda x, to=target: lax.convert_element_type(x, to), grid(1))
for target in filter(lambda each: each != np.bool_, DTYPES):
    add(
        "bitcast_convert_type",
        lambda x, to=target: lax.bitcast_convert_type(
            x[:, : count_bits(to) // count_bits(x.dtype)]
            if count_bits(to) > count_bits(x.dtype)
            else x,
            to,
        ),
        given((4, 64)),
    )

# Moving.
MATRIX = given((5, 6))
STARTS = np.int32([-9, 0, 2, 4, 2**31 - 1])
add("broadcast_in_dim", lambda x: lax.broadcast_in_dim(x, (5, 2, 6), (0, 2)), MATRIX)
add("concatenate", lambda x: lax.concatenate([x, x[:, :2], x[:, :0]], 1), MATRIX)
add("copy", lambda x: lax.copy_p.bind(x), MATRIX)
add("device_put", lambda x: jax.device_put(x), MATRIX)
add("empty", lambda x: lax.dynamic_update_slice(lax.empty(x.shape, x.dtype), x, (0, 0)), MATRIX)
add("iota", lambda x: lax.broadcasted_iota(x.dtype, (2, 300), 1), MATRIX)
add("optimization_barrier", lambda x: lax.optimization_barrier(x), MATRIX)
add("pad", lambda x: lax.pad(x, x[0, 0], [(1, 2, 0), (0, 1, 2)]), MATRIX)
add("pad", lambda x: lax.pad(x, x[0, 0], [(-1, 2, 1), (1, -2, 0)]), MATRIX)
add("reshape", lambda x: lax.reshape(x, (3, 10), (1, 0)), MATRIX)
add("rev", lambda x: lax.rev(x, (0, 1)), MATRIX)
add("slice", lambda x: lax.slice(x, (1, 0), (5, 6), (2, 4)), MATRIX)
add("split", lambda x: lax.split(x, (2, 0, 4), 1), MATRIX)
add("squeeze", lambda x: lax.squeeze(x[:1], (0,)), MATRIX)
add("stack", lambda x: lax.stack([x, x[::-1]], 1), MATRIX)
add("stage", lambda x: lax.stage(np.ones(2, x.dtype)), MATRIX)
add("stop_gradient", lambda x: lax.stop_gradient(x), MATRIX)
add("tie", lambda x: internal.tie_p.bind(x, x), MATRIX)
add("tile", lambda x: lax.tile(x, (2, 3)), MATRIX)
add("transpose", lambda x: lax.transpose(x, (1, 0)), MATRIX)
add("unstack", lambda x: lax.unstack(x, 1), MATRIX)
add("dynamic_slice", lambda x: [lax.dynamic_slice(x, (at, at), (2, 3)) for at in STARTS], MATRIX)
add(
    "dynamic_update_slice",
    lambda x: [lax.dynamic_update_slice(x, x[:2, 3:], (at, at)) for at in STARTS],
    MATRIX,
)
add("gather", lambda x: x.at[STARTS, 1:4].get(mode="clip"), MATRIX)
add("gather", lambda x: x.at[STARTS].get(mode="fill", fill_value=1), MATRIX)

# The dtype is that of the indices.
TABLE = np.arange(300, dtype="f4")
_TAKE, _PUT = (
    lax.GatherDimensionNumbers((), (0,), (0,)),
    lax.ScatterDimensionNumbers((), (0,), (0,)),
)
add("dynamic_slice", lambda at: [lax.dynamic_slice(TABLE, [each], [2]) for each in at], grid(1))
add(
    "dynamic_update_slice",
    lambda at: [lax.dynamic_update_slice(TABLE, -TABLE[1:3], [each]) for each in at],
    grid(1),
)
for mode in "clip", "fill":
    add("gather", lambda at, m=mode: lax.gather(TABLE, at[:, None], _TAKE, (1,), mode=m), grid(1))
    add(
        "scatter-add",
        lambda at, m=mode: lax.scatter_add(TABLE, at[:, None], TABLE[: len(at)] + 1, _PUT, mode=m),
        grid(1),
    )
add(
    "select_n",
    lambda at: lax.select_n(at & scalar(at, 1), *[TABLE[: len(at)], -TABLE[: len(at)]]),
    grid(1),
)


def scatter(name, x, updates):
    places = np.arange(-1, updates.size - 1, dtype="i4") % 9 - 1
    function = getattr(lax, name.replace("-", "_"))
    return function(x, places[:, None], updates, _PUT, mode="drop")


add("scatter", lambda x, y: scatter("scatter", x, y), given((6,), (9,)))
for name in "scatter-max", "scatter-min":
    add(name, lambda x, y, name=name: scatter(name, x, y), given((6,), (20,)))
for name in "scatter-add", "scatter-sub", "scatter-mul":
    add(name, lambda x, y, name=name: scatter(name, x, y), given((6,), (20,), kind=Values.terms))

# Orders.
for name in "argmax", "argmin":
    for index in "i4", "u1":
        add(name, lambda x, name=name, i=index: getattr(lax, name)(x, 1, i), given((60, 5)))
add("top_k", lambda x: [lax.top_k(x, k) for k in (1, 33)], given((3, 40)))
add("top_k", lambda x: lax.top_k(x, 2, axis=0), given((3, 40)))
add("sort", lambda x: lax.sort([x, lax.broadcasted_iota("i4", x.shape, 1)]), given((3, 40)))
add("sort", lambda x, y: lax.sort([x, y], 0, num_keys=2), given((40, 2), (40, 2)))
add("approx_top_k", lambda x: lax.approx_max_k(x, 2), given((3, 40)))


# Reductions. A long sum shows in which type it adds.
def many_ones(values):
    return [values.cast(np.ones((2, 1024)))]


for name in "reduce_and", "reduce_or", "reduce_xor", "reduce_max", "reduce_min":
    add(name, lambda x, name=name: getattr(lax, name)(x, (1,)), given((60, 3)))
    add(name, lambda x, name=name: getattr(lax, name)(x, (0, 1)), given((2, 40)))
for name in "reduce_sum", "reduce_prod":
    add(name, lambda x, name=name: getattr(lax, name)(x, (1,)), rows(7))
    add(name, lambda x, name=name: getattr(lax, name)(x, (1,)), many_ones)
    add(name, lambda x, name=name: getattr(lax, name)(x[:, :0], (1,)), rows(7))
add("reduce", lambda x: lax.reduce(x, x[0, 0], lambda a, b: lax.max(b, a), (1,)), given((60, 3)))
for reverse in False, True:
    for name in "cumsum", "cumprod", "cumlogsumexp":
        add(name, lambda x, name=name, r=reverse: getattr(lax, name)(x, 1, r), rows(7))
    for name in "cummax", "cummin":
        add(name, lambda x, name=name, r=reverse: getattr(lax, name)(x, 1, r), given((40, 4)))
add("cumsum", lambda x: lax.cumsum(x, 1)[:, -1], many_ones)

# Each has the sizes, strides, padding, and the dilations of the operand and of the window.
POOLS = (
    ((1, 2, 2, 1), (1, 2, 1, 1), "SAME", (1, 1, 1, 1), (1, 1, 1, 1)),
    ((2, 1, 2, 2), (1, 1, 2, 1), ((0, 0), (1, 2), (0, 1), (1, 0)), (1, 2, 1, 1), (1, 1, 2, 1)),
)
IMAGE = 2, 4, 5, 2


def pool(x, layout, combine):
    start = {
        lax.add: np.zeros((), x.dtype),
        lax.max: internal._get_max_identity(x.dtype),
        lax.min: internal._get_min_identity(x.dtype),
    }
    return lax.reduce_window(x, start[combine], combine, *layout)


for layout in POOLS:
    add("reduce_window_max", lambda x, at=layout: pool(x, at, lax.max), given(IMAGE))
    add("reduce_window_min", lambda x, at=layout: pool(x, at, lax.min), given(IMAGE))
    add(
        "reduce_window_sum",
        lambda x, at=layout: pool(x, at, lax.add),
        given(IMAGE, kind=Values.terms),
    )
    add(
        "reduce_window",
        lambda x, at=layout: lax.reduce_window(x, scalar(x, 1), lambda a, b: lax.max(b, a), *at),
        given(IMAGE),
    )
add("reduce_window_sum", lambda x: pool(x, ((1, 1024), (1, 1), "VALID"), lax.add), many_ones)
_WINDOW, _PADDING = ((1, 2), (1, 2)), ((0, 0), (0, 0))
add(
    "select_and_scatter_add",
    lambda x, y: windows._select_and_scatter_add(x, y, lax.ge_p, *_WINDOW, _PADDING),
    given((20, 3), (20, 6)),
)
add(
    "select_and_scatter",
    lambda x, y: windows._select_and_scatter(
        y, lax.le, *_WINDOW, _PADDING, x, scalar(x, 0), lax.add
    ),
    given((20, 3), (20, 6)),
)
add(
    "select_and_gather_add",
    lambda x, y: windows._select_and_gather_add(x, y, lax.ge_p, *_WINDOW, _PADDING, (1, 1), (1, 1)),
    given((20, 6), (20, 6), kind=Values.terms),
)

# Products, in each type that they may be asked to give.
BATCHED = (((2,), (1,)), ((0,), (0,)))
_LAYOUT = "NHWC", "HWIO", "NHWC"
for result in None, *map(np.dtype, ("i2", "i4", "u4", "i8", "f2", jnp.bfloat16, "f4", "f8")):
    multiply = functools.partial(lax.dot_general, preferred_element_type=result)
    convolve = functools.partial(lax.conv_general_dilated, preferred_element_type=result)
    add(
        "dot_general",
        lambda x, y, f=multiply: [f(x, y, BATCHED), f(x[0], y[0], (((1,), (0,)), ((), ())))],
        given((2, 3, 5), (2, 5, 4), kind=Values.terms),
    )
    add(
        "conv_general_dilated",
        lambda x, y, f=convolve: f(x, y, (1, 2), "SAME", dimension_numbers=_LAYOUT),
        given(IMAGE, (2, 3, 2, 3), kind=Values.terms),
    )
add("dot_general", lambda x: lax.dot(x, x.T), rows(7))
add("dot_general", lambda x: lax.dot(x[0], x[1]), many_ones)
add("dot_general", lambda x: lax.dot(x, x.T, precision="highest"), many_ones)
add("dot_general", lambda x: lax.dot_general(x, x, (((), ()), ((), ()))), grid(1))
for other in "u1", "i1", "f4":
    add(
        "dot_general",
        lambda x, to=other: lax.dot(
            x, np.int32([[200], [3]]).astype(to), preferred_element_type="f4"
        ),
        lambda values: [values.cast([[100, 3], [1, 0]])],
    )
add("conv_general_dilated", lambda x: lax.conv(x[None], x[None], (1,), "VALID"), many_ones)
for groups, batches in (2, 1), (1, 2):
    add(
        "conv_general_dilated",
        lambda x, y, g=groups, b=batches: lax.conv_general_dilated(
            x, y[:, :, : 2 // g], (1, 1), ((1, -1), (2, 0)), (2, 1), (1, 2), _LAYOUT, g, b
        ),
        given(IMAGE, (2, 2, 2, 4), kind=Values.terms),
    )
add(
    "ragged_dot_general",
    lambda x, y: lax.ragged_dot(x, y, np.int32([2, 0, 3])),
    given((5, 4), (3, 4, 2), kind=Values.terms),
)
add("scaled_dot", lambda x: lax.scaled_dot(x, x.T), given((2, 32), kind=Values.terms))

# Control flow.
add(
    "cond",
    lambda x: [lax.switch(at, [jnp.flip, jnp.copy, jnp.zeros_like], x) for at in STARTS],
    MATRIX,
)
add("scan", lambda x: lax.scan(lambda last, row: (row, last), x[0], x, reverse=True), MATRIX)
add(
    "while",
    lambda x: lax.while_loop(lambda s: s[0] < 3, lambda s: (s[0] + 1, s[1][::-1]), (0, x)),
    MATRIX,
)
add("composite", lambda x: lax.composite(lambda x: x[::-1], "test.flip")(x), MATRIX)
add("platform_index", lambda x: lax.platform_dependent(x, cpu=jnp.flip, default=jnp.copy), MATRIX)
add(
    "custom_linear_solve", lambda x: lax.custom_linear_solve(jnp.flip, x, lambda f, b: f(b)), MATRIX
)
add("dce_sink", lambda x: (lax.dce_sink(x), x)[1], MATRIX)
add("create_token", lambda x: (lax.create_token(), x)[1], MATRIX)
add("after_all", lambda x: (lax.after_all(lax.create_token()), x)[1], MATRIX)
_MESH = jax.sharding.Mesh(jax.devices()[:1], ("x",))
_WHOLE = jax.sharding.NamedSharding(_MESH, jax.P())
add("sharding_constraint", lambda x: lax.with_sharding_constraint(x, _WHOLE), MATRIX)
for name in "to_edtype", "from_edtype":
    add(name, lambda x: jax.random.key_data(jax.random.wrap_key_data(x)), given((3, 2)))

# Random numbers.
add("rng_uniform", lambda x: lax.rng_uniform(scalar(x, 0), scalar(x, 1), (4,)), MATRIX)
for algorithm in lax.RandomAlgorithm:
    add(
        "rng_bit_generator",
        lambda x, a=algorithm: lax.rng_bit_generator(np.uint32([1, 2, 3, 4]), (3, 5), x.dtype, a),
        MATRIX,
    )

# Library routines.
SQUARE = lambda values: [values.cast([[4, 1], [1, 2]])]  # noqa: E731
add("fft", lambda x: lax.fft(x, "RFFT", (2,)).real, SQUARE)
for name in "cholesky", "eig", "eigh", "hessenberg", "lu", "qr", "schur", "svd", "tridiagonal":
    add(name, lambda x, name=name: getattr(lax.linalg, name)(x), SQUARE)
add("cholesky_update", lambda x: lax.linalg.cholesky_update(x, x[0]), SQUARE)
add("householder_product", lambda x: lax.linalg.householder_product(x, x[0]), SQUARE)
add("symmetric_product", lambda x: lax.linalg.symmetric_product(x, x), SQUARE)
add("triangular_solve", lambda x: lax.linalg.triangular_solve(x, x), SQUARE)
add("tridiagonal_solve", lambda x: lax.linalg.tridiagonal_solve(x[1], x[0], x[1], x), SQUARE)
add("lu_pivots_to_permutation", lambda x: lax.linalg.lu_pivots_to_permutation(x % 2, 2), SQUARE)
add("geqrf", lambda x: linalg.geqrf(x), SQUARE)
add("geqp3", lambda x: linalg.geqp3(x, np.int32([0, 0])), SQUARE)
add("ormqr", lambda x: linalg.ormqr(x, x[0], x), SQUARE)

# Collectives, which JAX resolves by itself over an axis of vmap.
for name in "psum", "pmax", "pmin", "all_gather":
    add(
        name,
        lambda x, name=name: jax.vmap(lambda row: getattr(lax, name)(row, "i"), axis_name="i")(x),
        given((5, 6), kind=Values.terms),
    )
add("axis_index", lambda x: jax.vmap(lambda _: lax.axis_index("i"), axis_name="i")(x), MATRIX)
