"""Puts a framework's tensors on a GPU, or makes those of its CPU pass for that.

Neither framework can use the stand-in for NVIDIA's driver. So there, each of their buffers is
registered as memory of the GPU, and the stream runs before they go on.
"""

import ctypes
import json
import types

from fmt_mlir import _capi, _device


def get_name():
    return json.loads(_capi.call("fmtDeviceDescribe", "cuda"))["name"]


def is_stand_in():
    return get_name().endswith("(Stand-in)")


class Driver:
    """The functions of the driver that tests call themselves."""

    def __init__(self):
        assert is_stand_in()
        self.library, self.context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        assert self.library.cuDevicePrimaryCtxRetain(ctypes.byref(self.context), 0) == 0

    def call(self, name, *arguments):
        self.library.cuCtxPushCurrent_v2(self.context)
        status = getattr(self.library, name)(*arguments)
        self.library.cuCtxPopCurrent_v2(ctypes.byref(ctypes.c_void_p()))
        assert status == 0, (name, status)

    def create_stream(self):
        self.call("cuStreamCreate", ctypes.byref(stream := ctypes.c_void_p()), 1)
        return stream.value

    def register(self, address, size):
        if size:
            self.call("cuMemHostRegister_v2", ctypes.c_void_p(address), ctypes.c_size_t(size), 0)

    def synchronize(self, stream):
        self.call("cuStreamSynchronize", ctypes.c_void_p(stream))


def _share_host_memory(monkeypatch):
    """Returns the stream of the framework."""
    driver = Driver()
    stream, call, create = driver.create_stream(), _capi.call, _device.DeviceArray.__init__

    def create_registered(array, *arguments, **named):
        create(array, *arguments, **named)
        if not array.address >> 56:
            driver.register(array.address, array.nbytes)

    def call_and_run(name, *arguments):
        try:
            return call(name, *arguments)
        finally:
            if name in ("fmtProgramStart", "fmtDeviceUpload"):
                driver.synchronize(stream)

    monkeypatch.setattr(_device.DeviceArray, "__init__", create_registered)
    monkeypatch.setattr(_capi, "call", call_and_run)
    return driver, stream


def use_torch_gpu(monkeypatch):
    """Returns the device to put tensors on."""
    import torch
    from fmt_mlir._torch import devices

    if not is_stand_in():
        return torch.device("cuda", 0)
    stream = types.SimpleNamespace(cuda_stream=_share_host_memory(monkeypatch)[1])
    monkeypatch.setattr(devices, "_get_gpu", lambda device: 0 if device.type == "cpu" else None)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda *_: stream)
    return torch.device("cpu")


def use_jax_gpu(monkeypatch):
    """Makes JAX's default device a GPU."""
    import jax
    from fmt_mlir._jax import devices, primitive
    from jax.interpreters import mlir

    if not is_stand_in():
        assert jax.default_backend() == "gpu"
        return
    driver, stream = _share_host_memory(monkeypatch)
    run = primitive._run_on_gpu

    def run_on_stream(callee, batch, _, operands, results):
        driver.register(devices._get_address(results[-1]), results[-1].shape[0])
        run(callee, batch, types.SimpleNamespace(stream=stream), operands, results)

    def lower(context, *operands, callee, batch):
        return primitive._lower_for_gpu(context, operands, callee, batch)

    monkeypatch.setattr(devices, "_get_gpu", lambda _: 0)
    monkeypatch.setattr(primitive, "_run_on_gpu", run_on_stream)
    mlir.register_lowering(primitive._call, lower, platform="cpu")
