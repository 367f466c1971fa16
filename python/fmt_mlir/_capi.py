"""The binding of include/fmt-mlir/CAPI/CAPI.h. ctypes releases the GIL during each call."""

import contextlib
import ctypes
import functools
import json
import os
import threading
import warnings
import weakref
from collections.abc import Iterator, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from . import _progress

LIBRARY = Path(__file__).parent / "lib" / "libFmtCAPI.so"

Array = NDArray[Any]


def _make_printable(text: str) -> str:
    """A name in a message may hold a terminal's escape codes."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning of the C library, in parts. What does not apply is empty."""

    severity: str
    location: str
    message: str
    notes: tuple["Diagnostic", ...]
    text: str
    """All of the above as a person reads it."""
    kind: str
    """`unused` if the model has no use for the rule or proxy that `subject` names."""
    subject: str

    @classmethod
    def _read(cls, records: list[dict[str, Any]]) -> tuple[Self, ...]:
        return tuple(replace(cls(**each), notes=cls._read(each["notes"])) for each in records)


class Error(Exception):
    """A format, policy, model or call was refused. The message is the diagnostic."""

    diagnostics: tuple[Diagnostic, ...] = ()
    """The parts of the message, if it is the C library's."""

    def __str__(self) -> str:
        return _make_printable(super().__str__())


class EmulationWarning(UserWarning):
    """The model runs, but perhaps not as its author means it to."""


def warn(message: str) -> None:
    _progress.make_room()
    warnings.warn(_make_printable(message), EmulationWarning, stacklevel=2)


class Bytes(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))

    def take(self) -> bytes:
        """Copies and frees what the library wrote."""
        data = ctypes.string_at(self.data, self.size)
        _library().fmtBytesDestroy(ctypes.byref(self))
        return data


class Tensor(ctypes.Structure):
    _fields_ = (
        ("dtype", c_char_p),
        ("rank", c_int64),
        ("shape", POINTER(c_int64)),
        ("data", c_void_p),
        ("owner", c_void_p),
    )


class CompileOptions(ctypes.Structure):
    _fields_ = (("cpu", c_char_p), ("counters", c_bool), ("histogram", c_bool))


class RunOptions(ctypes.Structure):
    _fields_ = (("seed", c_uint64), ("call_number", c_uint64), ("threads", c_uint32))


class Stream(ctypes.Structure):
    _fields_ = (("device", c_uint32), ("handle", c_void_p))


ALLOCATOR = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_int64, POINTER(c_int64), c_int64, c_int64)


class DeviceOptions(ctypes.Structure):
    _fields_ = (("stream", Stream), ("allocate", ALLOCATOR), ("user", c_void_p))


_TEXT, _TENSORS, _HANDLE, _BYTES = c_char_p, POINTER(Tensor), POINTER(c_void_p), POINTER(Bytes)
_STOP_CHECK = ctypes.CFUNCTYPE(ctypes.c_int)

# The functions that can fail, without their last parameter, which takes the answer.
_FALLIBLE: dict[str, tuple[Any, ...]] = {
    "fmtErrorDescribe": (),
    "fmtFileWrite": (_TEXT, _TEXT, c_size_t),
    "fmtTensorsWrite": (_TEXT, POINTER(_TEXT), _TENSORS, c_size_t),
    "fmtFormatRead": (_TEXT,),
    "fmtFormatGrade": (_TEXT,),
    "fmtFormatDecode": (_TEXT, c_void_p, c_size_t, c_void_p),
    "fmtPolicyRead": (_TEXT, _TEXT),
    "fmtPolicyFromFormat": (_TEXT, c_bool),
    "fmtRecipeRead": (_TEXT,),
    "fmtPolicyPrint": (_TEXT, _TEXT),
    "fmtCpuDescribe": (_TEXT,),
    "fmtImport": (_TEXT, c_size_t, _TEXT),
    "fmtCompile": (_TEXT, c_size_t, _TEXT, _TEXT, _TEXT, POINTER(CompileOptions)),
    "fmtExplain": (_TEXT, c_size_t, _TEXT, _TEXT, _TEXT),
    "fmtProgramLoad": (_TEXT, c_size_t, _HANDLE),
    "fmtProgramShare": (c_void_p, _TEXT, c_size_t, _TEXT, _TEXT, _TEXT, _HANDLE),
    "fmtProgramFreeze": (c_void_p, _TENSORS, c_size_t, POINTER(RunOptions), _HANDLE),
    "fmtProgramRunWatched": (c_void_p, _TENSORS, c_size_t, POINTER(RunOptions), _TENSORS, _BYTES),
    "fmtProgramRunInto": (c_void_p, _TENSORS, c_size_t, POINTER(RunOptions), _TENSORS, _BYTES),
    "fmtRounderCreate": (_TEXT, _TEXT, c_bool, _HANDLE),
    "fmtRounderRun": (c_void_p, _TENSORS, POINTER(RunOptions), _TENSORS),
    "fmtRounderRunInto": (c_void_p, _TENSORS, POINTER(RunOptions), _TENSORS),
    "fmtDeviceDescribe": (_TEXT,),
    "fmtDeviceAllocate": (POINTER(Stream), c_size_t, _TENSORS),
    "fmtDeviceUpload": (POINTER(Stream), c_void_p, c_void_p, c_size_t),
    "fmtDeviceDownload": (POINTER(Stream), c_void_p, c_void_p, c_size_t),
    "fmtRounderCreateOnDevice": (_TEXT, _TEXT, c_bool, _HANDLE),
    "fmtProgramStart": (
        *(c_void_p, _TENSORS, c_size_t),
        *(POINTER(RunOptions), POINTER(DeviceOptions), _HANDLE),
    ),
    "fmtStartedRunFinish": (c_void_p, POINTER(ctypes.c_double), _BYTES),
    "fmtReportRender": (_TEXT, c_void_p, c_size_t, _TEXT),
    "fmtReportMerge": (_TEXT, _TEXT),
    "fmtSweepListPoints": (_TEXT, _TEXT),
    "fmtSweepPlanSharing": (_TEXT, c_size_t, _TEXT, _TEXT, _TEXT),
    "fmtSweepFindBest": (_TEXT,),
    "fmtSearchCreate": (_TEXT, _HANDLE),
    "fmtSearchStep": (c_void_p, c_void_p, c_size_t),
    "fmtSearchDescribe": (c_void_p, _TEXT),
    "fmtMeasureError": (_TEXT, _TENSORS, _TENSORS, c_void_p, c_size_t, POINTER(ctypes.c_double)),
}
_DESTRUCTORS = (
    "fmtBytesDestroy",
    "fmtTensorRelease",
    "fmtProgramDestroy",
    "fmtRounderDestroy",
    "fmtSearchDestroy",
    "fmtStartedRunDestroy",
    "fmtFloatEnvironmentRestore",
)

_ML_TYPES = {"bf16": "bfloat16"} | {
    name: f"float{name[1]}_{name[2:].lower()}"
    for name in (
        *("f8E5M2", "f8E4M3FN", "f8E5M2FNUZ", "f8E4M3FNUZ", "f8E4M3B11FNUZ", "f8E4M3", "f8E3M4"),
        *("f8E8M0FNU", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"),
    )
}
DTYPES: dict[str, np.dtype[Any]] = {
    "i1": np.dtype(bool),
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{name: np.dtype(getattr(ml_dtypes, ml_name)) for name, ml_name in _ML_TYPES.items()},
}
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        file, library = LIBRARY.stat(), ctypes.CDLL(str(LIBRARY))
    except OSError as error:
        raise Error(
            f"{error}; built from source, fmt_mlir needs the shared libraries of LLVM and MLIR 22 "
            "that it was built with, such as Debian's libmlir-22. The wheel needs none"
        ) from None
    for name, parameters in _FALLIBLE.items():
        function = getattr(library, name)
        function.argtypes, function.restype = (*parameters, _BYTES), c_bool
    for name in _DESTRUCTORS:
        function = getattr(library, name)
        function.argtypes, function.restype = (c_void_p,), None
    library.fmtGetVersion.restype = c_char_p
    library.fmtStartedRunIsDone.argtypes, library.fmtStartedRunIsDone.restype = (c_void_p,), c_bool
    library.fmtRecordAmax.argtypes = (c_void_p, c_size_t, ctypes.c_float)
    library.fmtRecordAmax.restype = None
    library.fmtFloatEnvironmentReset.restype = c_void_p
    library.fmtSetStopCheck.argtypes, library.fmtSetStopCheck.restype = (c_void_p,), c_void_p
    vars(library)["identity"] = file.st_size, file.st_mtime_ns
    return library


def get_version() -> str:
    return _library().fmtGetVersion().decode()


def is_done(run: c_void_p) -> bool:
    return _library().fmtStartedRunIsDone(run)


def record_amax(history: Array, amax: float) -> None:
    _library().fmtRecordAmax(history.ctypes.data, len(history) - 1, amax)


def get_identity() -> object:
    """Tells the loaded library from other builds, though its file may be another by now."""
    return _library().identity


def _handle_signals(raised: list[BaseException]) -> Iterator[bool]:
    """Each step lets Python run its signal handlers, and tells whether one has raised.

    A function would run them before it reached its `try`, and ctypes would drop the exception.
    """
    while True:
        try:
            while True:
                yield bool(raised)
        except GeneratorExit:
            return
        except BaseException as error:
            raised.append(error)


def _fetch_error() -> Error:
    """That of this thread's last failed call."""
    _library().fmtErrorDescribe(answer := Bytes())
    diagnostics = Diagnostic._read(json.loads(answer.take()))
    error = Error("\n".join(each.text for each in diagnostics))
    error.diagnostics = diagnostics
    return error


def call(name: str, *arguments: Any) -> bytes:
    """Calls a function that can fail, and returns its answer. Ctrl-C stops it."""
    library, answer = _library(), Bytes()
    encoded = [os.fsencode(each) if isinstance(each, str) else each for each in arguments]
    raised: list[BaseException] = []
    check = None
    if threading.current_thread() is threading.main_thread():
        steps = _handle_signals(raised)
        next(steps)
        check = _STOP_CHECK(steps.__next__)
    # A signal handler may call the library too.
    outer = None
    try:
        outer = library.fmtSetStopCheck(check)
        succeeded = getattr(library, name)(*encoded, answer)
    finally:
        library.fmtSetStopCheck(outer)
    data = answer.take()
    if raised:
        raise raised[0]
    if not succeeded:
        raise _fetch_error()
    return data


@contextlib.contextmanager
def default_floats() -> Iterator[None]:
    """Python's, NumPy's and the frameworks' conversions obey the thread's FPU settings."""
    environment = _library().fmtFloatEnvironmentReset()
    try:
        yield
    finally:
        _library().fmtFloatEnvironmentRestore(environment)


def destroy_with(owner: object, destructor: str, pointer: c_void_p | int) -> None:
    # At exit, another thread may still be using the memory.
    weakref.finalize(owner, getattr(_library(), destructor), pointer).atexit = False


def describe(tensor: Tensor, dtype: np.dtype[Any], shape: Sequence[int], address: int) -> None:
    if dtype not in DTYPE_NAMES:
        raise Error(f"arrays of {dtype} are not supported; expected floats or integers")
    tensor.dtype = DTYPE_NAMES[dtype].encode()
    tensor.rank = len(shape)
    tensor.shape = (c_int64 * len(shape))(*shape)
    tensor.data = address


def make_dense(array: Array) -> Array:
    """Copies only if it must."""
    if array.flags.c_contiguous and array.dtype.isnative:
        return array
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def borrow(arrays: Sequence[Array]) -> ctypes.Array[Tensor]:
    """Describes arrays, and keeps them alive."""
    tensors = (Tensor * len(arrays))()
    dense = vars(tensors)["arrays"] = list(map(make_dense, arrays))
    for tensor, array in zip(tensors, dense, strict=True):
        describe(tensor, array.dtype, array.shape, array.ctypes.data)
    return tensors


def write_bytes(path: str | os.PathLike[str], contents: bytes) -> None:
    """Replaces the old file only once the new one is complete."""
    call("fmtFileWrite", os.fspath(path), contents, len(contents))


def write_text(path: str | os.PathLike[str], text: str) -> None:
    write_bytes(path, text.encode())


def write_tensors(path: str, arrays: dict[str, Array]) -> None:
    names = (c_char_p * len(arrays))(*(name.encode() for name in arrays))
    call("fmtTensorsWrite", path, names, borrow(list(arrays.values())), len(arrays))


class _Memory:
    """Owns a result for as long as an array uses it."""

    def __init__(self, tensor: Tensor, itemsize: int) -> None:
        destroy_with(self, "fmtTensorRelease", tensor.owner)
        self.__array_interface__ = {
            "version": 3,
            "shape": tuple(tensor.shape[: tensor.rank]),
            "typestr": np.dtype(f"u{itemsize}").str,
            "data": (tensor.data, False),
        }


def adopt(tensor: Tensor) -> Array:
    """Takes over a result, without a copy."""
    dtype = DTYPES[tensor.dtype.decode()]
    return np.asarray(_Memory(tensor, dtype.itemsize)).view(dtype)
