"""PyTorch's tensors on a GPU, where they stay."""

import contextlib
import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from .._arrays import get_numpy_type, to_real_numpy
from .._capi import Error
from .._device import AnyArray, DeviceArray, Place, Shape, choose_gpu


def _get_gpu(device: torch.device) -> int | None:
    """PyTorch calls AMD's GPUs `cuda` too."""
    return device.index if device.type == "cuda" and not torch.version.hip else None


def _allocate(device: torch.device, shape: Shape, dtype: np.dtype[Any]) -> tuple[int, Any]:
    """PyTorch gives this memory to no other stream, so a call may outlast the tensor."""
    tensor = torch.empty(shape, dtype=getattr(torch, dtype.name), device=device)
    return tensor.data_ptr(), tensor


def find_place(devices: Iterable[torch.device], allows_others: bool = False) -> Place | None:
    """The current stream of the GPU among `devices`, if there is one."""
    numbers = {device: _get_gpu(device) for device in set(devices)}
    others = {device.type for device, gpu in numbers.items() if gpu is None} - {"cpu"}
    if others and not allows_others:
        raise Error(f"emulation runs on CPUs and NVIDIA's GPUs, but a tensor is on {min(others)}")
    gpus = {gpu: device for device, gpu in numbers.items()}
    if (gpu := choose_gpu(gpus)) is None:
        return None
    stream = torch.cuda.current_stream(gpus[gpu]).cuda_stream
    return Place(gpu, stream, functools.partial(_allocate, gpus[gpu]))


def to_array(value: Any, place: Place | None) -> AnyArray:
    """A view, if `value` is dense. The parts of a complex tensor become a last dimension."""
    if not (place and torch.is_tensor(value) and _get_gpu(value.device) is not None):
        return to_real_numpy(value)
    dtype = get_numpy_type(value)
    dense = value.detach().resolve_conj().resolve_neg().contiguous()
    if dense.is_complex():
        return to_array(torch.view_as_real(dense), place)
    return DeviceArray(place, dense.data_ptr(), tuple(dense.shape), dtype, dense)


def list_device_types() -> list[str]:
    """Those that the process has used."""
    return ["cpu", "cuda"] if torch.cuda.is_initialized() else ["cpu"]


def keep_random_state() -> contextlib.AbstractContextManager[Any]:
    count = torch.cuda.device_count() if torch.cuda.is_initialized() else 0
    return torch.random.fork_rng(devices=range(count))
