"""Views of JAX's and PyTorch's arrays as NumPy's, and back. Neither is imported here."""

import sys
from typing import Any

import ml_dtypes
import numpy as np

from ._capi import Array, Error

_NUMPY_TYPES = {
    *("bool", "float16", "float32", "float64", "complex64", "complex128"),
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
}


def is_instance(value: object, module: str, name: str) -> bool:
    """As isinstance. A module that was never imported has no instances."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def to_numpy(value: Any) -> Array:
    if is_instance(value, "jax.core", "Tracer"):
        raise Error(
            "emulation needs values, but got a JAX tracer; apply jit, grad and vmap first, as in "
            "fm.emulate(jax.grad(f), ...)"
        )
    if not is_instance(value, "torch", "Tensor"):
        return np.asarray(value)
    torch, name = sys.modules["torch"], str(value.dtype).removeprefix("torch.")
    if value.layout != torch.strided or value.is_nested:
        raise Error("sparse and nested tensors are not supported; make the tensor dense first")
    if value.is_meta:
        raise Error("a tensor on the device 'meta' has no values")
    if name in _NUMPY_TYPES:
        return value.numpy(force=True)
    if not name.startswith(("bfloat", "float8_")):
        cause = "packs several values in each element" if "x" in name[-2] else "is not supported"
        raise Error(f"{value.dtype} {cause}; convert the tensor to a plain float or integer type")
    codes = value.detach().resolve_neg().view(getattr(torch, f"int{8 * value.itemsize}"))
    return codes.numpy(force=True).view(getattr(ml_dtypes, name))


def to_real_numpy(value: Any) -> Array:
    """The parts of a complex PyTorch tensor become a last dimension."""
    if is_instance(value, "torch", "Tensor") and value.is_complex() and not value.is_sparse:
        value = sys.modules["torch"].view_as_real(value.detach().resolve_conj())
    return to_numpy(value)


def to_torch(array: Array) -> Any:
    torch = sys.modules["torch"]
    codes = torch.from_numpy(array.view(f"i{array.itemsize}"))
    return codes.view(getattr(torch, array.dtype.name))


def to_jax(arrays: list[Array]) -> list[Any]:
    jax = sys.modules["jax"]
    for dtype in {array.dtype for array in arrays}:
        if jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise Error(f"the result needs {dtype}; set jax_enable_x64, or pass NumPy arrays")
    return jax.device_put(arrays, may_alias=True)


def convert_like(array: Array, like: object) -> Any:
    """`array` in the framework of `like`."""
    if is_instance(like, "torch", "Tensor"):
        return to_torch(array).to(like.device)  # type: ignore[attr-defined]
    return to_jax([array])[0] if is_instance(like, "jax", "Array") else array
