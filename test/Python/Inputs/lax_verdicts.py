# A list of names is shorter as text.
# ruff: noqa: SIM905
"""What is expected of the `lax` primitives, where that is not XLA's bits."""

import jax.numpy as jnp
from lax_cases import FUNCTIONS, NEWER, count_bits

# XLA's results are not correctly rounded.
APPROXIMATE = {
    *FUNCTIONS,
    *NEWER,
    *"atan2 cumlogsumexp igamma igamma_grad_a igammac integer_pow polygamma pow zeta".split(),
    "regularized_incomplete_beta",
}

REFUSED = {
    *"approx_top_k cholesky complex conj eig eigh fft geqp3 geqrf hessenberg".split(),
    *"householder_product imag lu ormqr qr real rng_uniform schur svd triangular_solve".split(),
    *"tridiagonal tridiagonal_solve".split(),
}

# Collectives that need several devices, and primitives that JAX keeps to itself or to other devices.
UNTESTED = (
    r"(all_gather|all_to_all|pbroadcast|ppermute|psum|reduce_scatter|unreduced|vary).*"
    r"|precv|preduced|psend|ragged_all_to_all|empty2|eval_jaxpr"
    r"|pm.._scatter|pxor|reduced_vary_cast|dynamic_update_slice_async.*|dot_general_ext|polynomial"
)

# XLA builds these from constants that the type lacks, such as zero and infinity.
_WITHOUT_ZERO = {
    *APPROXIMATE,
    *"argmax argmin cummin dot_general conv_general_dilated nextafter pmin reduce_min".split(),
    *"reduce_window_min reduce_window_sum select_and_gather_add".split(),
}
_WITHOUT_INFINITY = {"acos", "acosh", "asin", "atanh", "convert_element_type", "dot_general"}
# With so few digits, hardly a sum is exact, and XLA adds these in another order.
_UNORDERED = {"cumprod", "cumsum", "reduce_sum", "reduce_window_sum"}


def differs_in_xla(name, dtype):
    if name in NEWER:
        return dtype not in ("f4", "f8")
    if dtype == jnp.float8_e8m0fnu:
        return name in _WITHOUT_ZERO
    if dtype == jnp.float4_e2m1fn and name in _WITHOUT_INFINITY:
        return True
    if name == "sort" and dtype.name.endswith("fnuz"):
        # It puts their NaN first.
        return True
    if name == "sqrt" and dtype == jnp.float8_e3m4:
        # It rounds to f16 first.
        return True
    if name == "sort" and count_bits(dtype) == 2:
        # It corrupts its heap.
        return True
    if jnp.issubdtype(dtype, jnp.floating):
        return count_bits(dtype) <= 8 and name in _UNORDERED
    # It computes these in a whole byte.
    return count_bits(dtype) < 8 and name in ("mulhi", "population_count")
