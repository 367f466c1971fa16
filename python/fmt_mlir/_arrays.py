"""Views of JAX's and PyTorch's arrays as NumPy's, and back. Neither is imported here."""

import ctypes
import math
import mmap
import sys
from typing import Any

import ml_dtypes
import numpy as np

from ._capi import Array, Error

ALIGNMENT = 64
"""JAX takes over memory that is aligned to this, and copies any other."""

_NUMPY_TYPES = {
    *("bool", "float16", "float32", "float64", "complex64", "complex128"),
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
}


def is_instance(value: object, module: str, name: str) -> bool:
    """As isinstance. A module that was never imported has no instances."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def allocate(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    size = math.prod(shape) * dtype.itemsize
    memory = np.empty(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


_madvise = ctypes.CDLL(None).madvise
_madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


def prefer_huge_pages(memory: Array) -> None:
    """The first write to each small page of new memory costs more than a kernel's own work."""
    if memory.nbytes >= 1 << 22:
        skipped = -memory.ctypes.data % mmap.PAGESIZE
        _madvise(memory.ctypes.data + skipped, memory.nbytes - skipped, mmap.MADV_HUGEPAGE)


def get_numpy_type(tensor: Any) -> np.dtype[Any]:
    """That of a tensor of PyTorch, if its values can be read."""
    name = str(tensor.dtype).removeprefix("torch.")
    if tensor.layout != sys.modules["torch"].strided or tensor.is_nested:
        raise Error("sparse and nested tensors are not supported; make the tensor dense first")
    if tensor.is_meta:
        raise Error("a tensor on the device 'meta' has no values")
    if name in _NUMPY_TYPES:
        return np.dtype(name)
    if not name.startswith(("bfloat", "float8_")) or not hasattr(ml_dtypes, name):
        cause = "packs several values in each element" if "x" in name[-2] else "is not supported"
        raise Error(f"{tensor.dtype} {cause}; convert the tensor to a plain float or integer type")
    return np.dtype(getattr(ml_dtypes, name))


def to_numpy(value: Any) -> Array:
    if is_instance(value, "jax.core", "Tracer"):
        raise Error(
            "this needs values, but got a JAX tracer; of fmt-mlir, only fm.round and emulated JAX "
            "functions work under jit, grad and vmap"
        )
    if not is_instance(value, "torch", "Tensor"):
        is_foreign = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        return np.from_dlpack(value) if is_foreign else np.asarray(value)
    torch, dtype = sys.modules["torch"], get_numpy_type(value)
    if dtype.isbuiltin == 1:
        return value.numpy(force=True)
    codes = value.detach().resolve_neg().view(getattr(torch, f"int{8 * value.itemsize}"))
    return codes.numpy(force=True).view(dtype)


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
