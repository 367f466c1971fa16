"""Imports the parts of the references that run on a CPU, without the rest of their packages."""

import enum
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock


def hollow(*packages: str) -> None:
    """Makes the packages' modules importable, without running an `__init__.py`."""
    for package in packages:
        spec = find_spec(package)
        if spec is None:
            raise ModuleNotFoundError(f"{package} is not installed: run bench/references")
        sys.modules[package] = module_from_spec(spec)


def stub(module: str, **members: Any) -> None:
    """Stands in for a module that does no arithmetic of the compared functions."""
    sys.modules[module] = MagicMock(unsafe=True, **members)  # It may have an `assert_...`.


class _DType(enum.Enum):
    kFloat8E4M3 = enum.auto()
    kFloat8UE5M3 = enum.auto()

    @staticmethod
    def cast(dtype: "_DType") -> "_DType":
        return dtype


class _Quantizer:
    def __init__(self, rowwise: bool, columnwise: bool) -> None:
        self.rowwise_usage, self.columnwise_usage = rowwise, columnwise


@cache
def _prepare_engine() -> None:
    package = "transformer_engine.pytorch"
    hollow("transformer_engine", package, f"{package}.custom_recipes")
    stub(f"{package}.constants", DType=_DType)
    stub(f"{package}.quantized_tensor", Quantizer=_Quantizer, QuantizedTensorStorage=object)
    stub(f"{package}.tensor.utils")


def load_engine(module: str) -> ModuleType:
    """A module of Transformer Engine's `custom_recipes`. The package itself loads CUDA."""
    _prepare_engine()
    return import_module(f"transformer_engine.pytorch.custom_recipes.{module}")


@cache
def load_quark() -> ModuleType:
    """Quark's emulation in PyTorch. The package itself imports ONNX and compiles kernels."""
    kernels = "quark.torch.kernel.hw_emulation"
    hollow("quark", "quark.torch", "quark.torch.quantization", "quark.torch.kernel", kernels)
    stub("quark.common.utils.log", log_errors=lambda function: function)
    stub("quark.common.utils.import_utils", is_transformers_available=lambda: False)
    for module in (
        "quark.common.data_type",
        "quark.torch.kernel.float8_e5m3",
        f"{kernels}.extensions",
        "quark.torch.quantization.config.type",
        "quark.torch.utils",
        "quark.torch.utils.accelerate_helper",
        "quark.torch.utils.torch_utils",
    ):
        stub(module)
    return import_module(f"{kernels}.hw_emulation_interface")


def load_mmasim(vendor: str) -> ModuleType:
    """Importing its f32 and f64 instructions would compile C++, and none of them is compared."""
    stub("mmasim.arithmetic.fma")
    return import_module(f"mmasim.{vendor}")
