"""JAX's arrays on a GPU, and XLA's buffers there."""

import ctypes
from collections.abc import Iterable, Sequence
from typing import Any

import jax

from .._device import DeviceArray, Place, choose_gpu

_get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _get_gpu(device: Any) -> int | None:
    """JAX calls AMD's GPUs `gpu` too."""
    is_ours = device.platform == "gpu" and "cuda" in device.client.platform_version.lower()
    return device.local_hardware_id if is_ours else None


def find_gpu(values: Iterable[Any]) -> int | None:
    """The GPU that has the arrays among `values`. Of a tracer, this guesses JAX's default."""
    devices = set()
    for value in values:
        if isinstance(value, jax.core.Tracer):
            default = jax.config.jax_default_device
            return _get_gpu(jax.devices(default)[0] if isinstance(default, str | None) else default)
        if isinstance(value, jax.Array):
            devices |= value.devices()
    return choose_gpu(map(_get_gpu, devices))


def _get_address(buffer: Any) -> int:
    """It is the first field of DLPack's description."""
    capsule = buffer.__dlpack__()
    return ctypes.c_void_p.from_address(_get_pointer(capsule, b"dltensor")).value or 0


def view_buffers(stream: int, buffers: Sequence[Any], scratch: Any) -> list[DeviceArray]:
    """Takes what XLA gives a callback. `scratch` is for the calls' intermediate values."""
    place = Place(
        scratch.__dlpack_device__()[1], stream, None, (_get_address(scratch), scratch.shape[0])
    )
    return [DeviceArray(place, _get_address(x), tuple(x.shape), x.dtype) for x in buffers]
