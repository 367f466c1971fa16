"""Arrays in a GPU's memory, and calls on them. No framework is imported here."""

import contextlib
import ctypes
import functools
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import _capi
from ._capi import Array, Error

Shape = tuple[int, ...]
_DLPACK_CUDA = 2


@functools.cache
def _describe(device: str) -> dict[str, Any]:
    return json.loads(_capi.call("fmtDeviceDescribe", device)) or {"number": None, "name": ""}


def find_gpu(device: str) -> int | None:
    """The number of `cuda` or `cuda:N`, if that can run programs. None for `cpu`."""
    return _describe(device)["number"]


def name_gpu(device: str) -> str:
    """As reports do. Empty for `cpu`."""
    return _describe(device)["name"]


def spell_device(option: object) -> str | None:
    """Takes a name, a GPU's number, or a device of PyTorch."""
    if option is None:
        return None
    return f"cuda:{option}" if isinstance(option, int) else str(option)


def choose_gpu(numbers: Iterable[int | None]) -> int | None:
    """The one GPU that a call's tensors are on, if any is on one."""
    gpus = sorted({number for number in numbers if number is not None})
    if len(gpus) > 1:
        raise Error(
            f"the tensors are on cuda:{gpus[0]} and cuda:{gpus[1]}, but a call runs on one device; "
            "move them to the same one"
        )
    return gpus[0] if gpus else None


def choose_device(option: object, gpu: int | None) -> str:
    """Where a call runs that has `device=option`, and tensors on `gpu` or on the host."""
    name = spell_device(option) or "cpu"
    if gpu is None or (option is not None and name == "cpu"):
        return name
    if name not in ("cpu", "cuda") and find_gpu(name) != gpu:
        raise Error(f"device= is {name}, but the tensors are on cuda:{gpu}; leave it out")
    return f"cuda:{gpu}"


def list_gpus(value: object) -> Iterator[int]:
    """Those of an array of any framework, or of the arrays in lists and mappings."""
    if isinstance(value, list | tuple | Mapping):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from list_gpus(each)
        return
    # DLPack has no word for some devices, and no array on those is on a GPU of ours.
    with contextlib.suppress(AttributeError, BufferError, ValueError):
        kind, number = value.__dlpack_device__()  # type: ignore[attr-defined]
        if kind == _DLPACK_CUDA:
            yield number


@dataclass(frozen=True)
class Place:
    """A stream of a GPU, and the memory that a framework offers a call on it."""

    gpu: int
    stream: int = 0
    provide: Callable[[Shape, np.dtype[Any]], tuple[int, object]] | None = None
    """Gives the address of a new array, and what keeps it alive."""
    scratch: tuple[int, int] = (0, 0)
    """The address and the size of memory that is there already, for intermediate values."""

    @property
    def handle(self) -> _capi.Stream:
        return _capi.Stream(self.gpu, self.stream)

    def allocate(self, shape: Shape, dtype: np.dtype[Any]) -> "DeviceArray":
        if self.provide:
            address, owner = self.provide(shape, dtype)
            return DeviceArray(self, address, shape, dtype, owner)
        memory = _capi.Tensor()
        _capi.call("fmtDeviceAllocate", self.handle, math.prod(shape) * dtype.itemsize, memory)
        _capi.destroy_with(memory, "fmtTensorRelease", memory.owner)
        return DeviceArray(self, memory.data, shape, dtype, memory)

    def take(self, array: "Array | DeviceArray") -> "DeviceArray":
        """Copies an array of the host."""
        if isinstance(array, DeviceArray):
            return array
        copy = self.allocate(array.shape, array.dtype.newbyteorder("="))
        copy[...] = array
        return copy


@dataclass(frozen=True)
class DeviceArray:
    """A dense array. It has as much of NumPy's interface as the front ends use."""

    place: Place
    address: int
    shape: Shape
    dtype: np.dtype[Any]
    owner: Any = field(default=None, repr=False)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.itemsize

    def reshape(self, shape: Shape) -> "DeviceArray":
        return replace(self, shape=shape)

    def view(self, dtype: np.dtype[Any]) -> "DeviceArray":
        return replace(self, shape=(self.nbytes // dtype.itemsize,), dtype=dtype)

    def __getitem__(self, key: Any) -> "DeviceArray":
        """Takes a slice of a vector, or leading indices and `...`."""
        if isinstance(key, slice):
            start, stop, _ = key.indices(*self.shape)
            address = self.address + start * self.itemsize
            return replace(self, address=address, shape=(stop - start,))
        outer, part = self.shape[: len(key) - 1], self.reshape(self.shape[len(key) - 1 :])
        position = int(np.ravel_multi_index(key[:-1], outer)) if outer else 0
        return replace(part, address=self.address + position * part.nbytes)

    def __setitem__(self, _: Any, values: Array) -> None:
        """Writes all of it, in the stream's order."""
        dense = np.array(np.broadcast_to(values, self.shape), self.dtype, order="C", copy=None)
        source = dense.ctypes.data
        _capi.call("fmtDeviceUpload", self.place.handle, self.address, source, self.nbytes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """Waits for the values."""
        values = np.empty(self.shape, self.dtype)
        target = values.ctypes.data
        _capi.call("fmtDeviceDownload", self.place.handle, target, self.address, self.nbytes)
        return values


AnyArray = Array | DeviceArray


def get_place(arrays: Iterable[AnyArray]) -> Place | None:
    return next((each.place for each in arrays if isinstance(each, DeviceArray)), None)


class _Memory:
    """Answers a call's requests. It keeps what it gives until the stream has the call."""

    def __init__(
        self, place: Place, dtypes: Sequence[np.dtype[Any]], into: Sequence[DeviceArray] | None
    ) -> None:
        self._place, self._dtypes, self._into = place, dtypes, into
        self._scratch: list[object] = []
        self.results: dict[int, DeviceArray] = {}
        self.failure: BaseException | None = None

    def _allocate_scratch(self, size: int) -> int | None:
        address, room = self._place.scratch
        if size <= room and not self._scratch:
            self._scratch.append(None)
            return address
        if not self._place.provide:
            return None
        self._scratch.append(array := self._place.allocate((size,), np.dtype(np.uint8)))
        return array.address

    def allocate(self, _: object, index: int, sizes: Any, rank: int, size: int) -> int | None:
        try:
            if index < 0:
                return self._allocate_scratch(size)
            wanted = tuple(sizes[:rank]), self._dtypes[index]
            result = self._into[index] if self._into else self._place.allocate(*wanted)
            if (result.shape, result.dtype) != wanted:
                raise Error(
                    f"result {index} is {wanted[1]} of shape {wanted[0]}, unlike its memory"
                )
            self.results[index] = result
        except BaseException as error:  # ctypes would only print it.
            self.failure = error
            return None
        return result.address


class StartedRun:
    """A call that a stream has been given."""

    def __init__(
        self,
        program: ctypes.c_void_p,
        arguments: Sequence[DeviceArray],
        options: _capi.RunOptions,
        place: Place,
        dtypes: Sequence[np.dtype[Any]],
        into: Sequence[DeviceArray] | None = None,
    ) -> None:
        """`dtypes` are those of the results."""
        tensors = (_capi.Tensor * len(arguments))()
        for tensor, array in zip(tensors, arguments, strict=True):
            _capi.describe(tensor, array.dtype, array.shape, array.address)
        memory, self._handle = _Memory(place, dtypes, into), ctypes.c_void_p()
        device = _capi.DeviceOptions(place.handle, _capi.ALLOCATOR(memory.allocate))
        try:
            _capi.call(
                "fmtProgramStart", program, tensors, len(tensors), options, device, self._handle
            )
            _capi.destroy_with(self, "fmtStartedRunDestroy", self._handle)
        except Error:
            if not memory.failure:
                raise
        finally:
            # ctypes keeps its callback in a cycle, and with it all that this refers to.
            failure, results = memory.failure, memory.results
            vars(memory).clear()
        # A framework's own error, such as that it has no memory, says more.
        if failure:
            raise failure
        self._results = [results[index] for index in range(len(dtypes))]

    def take_results(self) -> list[DeviceArray]:
        return vars(self).pop("_results")

    def is_done(self) -> bool:
        return _capi.is_done(self._handle)

    def finish(self) -> tuple[bytes, bytes, float]:
        """Waits. Gives the table of counts, the origins and the seconds."""
        seconds, origins = ctypes.c_double(), _capi.Bytes()
        table = _capi.call("fmtStartedRunFinish", self._handle, seconds, origins)
        return table, origins.take(), seconds.value
