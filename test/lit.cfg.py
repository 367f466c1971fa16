# ruff: noqa: F821
"""Configures lit, which provides `config` and `lit_config`."""

import os
import platform
import shutil
from pathlib import Path

import lit.formats

source = Path(config.source_root)
build = Path(config.build_root)

config.name = "fmt-mlir"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".py"]
config.excludes = ["Inputs", "lit.cfg.py"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

# conda-forge keeps FileCheck in libexec.
llvm = Path(config.llvm_tools_dir)
folders = [build / "bin", llvm, llvm.parent / "libexec/llvm", os.environ["PATH"]]
config.environment["PATH"] = os.pathsep.join(map(str, folders))
config.environment["PYTHONPATH"] = str(source / "test" / "Inputs")

# Reference models and measurements, which are not part of the project.
shared = Path(os.environ.get("FMT_SHARED_DIR", source.parent / "shared"))
if (shared / "models").is_dir():
    config.available_features.add("shared")

if shutil.which("chromium"):
    config.available_features.add("chromium")

if platform.machine() == "x86_64":
    config.available_features.add("x86")
if "avx2" in Path("/proc/cpuinfo").read_text().split():
    config.available_features.add("avx2")

# Tests that take minutes run with `--param exhaustive`.
if "exhaustive" in lit_config.params:
    config.available_features.add("exhaustive")

# PyTorch has an environment of its own, which scripts/test makes if it can.
torch_python = os.environ.get("FMT_TORCH_PYTHON", source / ".deps/torch/bin/python")
if Path(torch_python).exists():
    config.available_features.add("torch")

# The tests in GPU run on a stand-in for NVIDIA's driver. With `--param gpu`, so does each
# model that any test gives to Inputs/compiled.py.
if (build / "stand-in/libcuda.so.1").exists():
    config.available_features.add("stand-in")
    config.environment["LD_LIBRARY_PATH"] = os.pathsep.join(
        filter(None, [str(build / "stand-in"), os.environ.get("LD_LIBRARY_PATH")])
    )
if "gpu" in lit_config.params:
    config.environment["FMT_TEST_DEVICE"] = "cuda"

# A program that is not built with the sanitizers needs their runtime to load our code.
preload = "env"
if config.sanitizer_runtime:
    config.available_features.add("sanitizers")
    # LLVM's allocator marks its memory only in those copies of it that we compile.
    options = "allow_user_poisoning=0"
    # Status 1 would pass for the error that a test expects.
    options = config.environment["ASAN_OPTIONS"] = options + ":exitcode=99"
    config.environment["UBSAN_OPTIONS"] = "exitcode=99"
    preload += f" LD_PRELOAD={config.sanitizer_runtime} ASAN_OPTIONS={options}:detect_leaks=0"

folders = [build / "python", source / "test/Python/Inputs", source / "test/Inputs"]
packages = os.pathsep.join(map(str, folders))
pytest = (
    f"{preload} FMT_MLIR_CACHE= PYTHONPATH={packages} {{}} -m pytest -q -p no:cacheprovider "
    "-W error::fmt_mlir.EmulationWarning --basetemp %t"
)

config.substitutions += [
    ("%pytest", pytest.format(config.python)),
    ("%torch_pytest", pytest.format(torch_python)),
    ("%shared", str(shared)),
    ("%root", str(source)),
    ("%plugin", str(build / "lib" / "FmtPlugin.so")),
    ("%preload", preload),
    ("%runtime", str(build / "lib" / "libFmtRuntime.a")),
    ("%link", config.link),
    ("%python", config.python),
    ("%cmake", config.cmake),
    ("%install", f"{config.cmake} --install {build} --prefix"),
    ("%configure", f"{config.cmake} -G Ninja -C {build}/test/toolchain.cmake"),
]

for ptxas in Path(config.python).parents[1].glob("lib/*/site-packages/nvidia/cuda_nvcc/bin/ptxas"):
    config.available_features.add("ptxas")
    config.substitutions.append(("%ptxas", str(ptxas)))

# `--param torchao=PYTHON` names an interpreter that has torchao.
if "torchao" in lit_config.params:
    config.available_features.add("torchao")
    config.substitutions.append(("%torchao_python", lit_config.params["torchao"]))
