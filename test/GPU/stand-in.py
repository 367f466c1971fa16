# REQUIRES: stand-in
# RUN: %python %s %t
"""The stand-in finds each fault that is put into a kernel of ours."""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

from fmt_run import enter_scratch, run

TYPE = "tensor<16x64xf32>", "tensor<64x16xf32>", "tensor<16x16xf32>"


def launch(path, size):
    """Runs one block, on buffers of `size` bytes. A fault ends the context, so this is a process."""
    driver, handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p
    context, pool, module, kernel = handle(), handle(), handle(), handle()
    driver.cuInit(0)
    driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    driver.cuCtxPushCurrent_v2(context)
    driver.cuMemPoolCreate(ctypes.byref(pool), (ctypes.c_int * 22)(1, 0, 1))
    ptx = Path(path).read_bytes()
    buffers = [handle() for _ in range(ptx.count(b".param .u64 .ptr"))]
    for buffer in buffers:
        driver.cuMemAllocFromPoolAsync(ctypes.byref(buffer), ctypes.c_size_t(size), pool, None)
        driver.cuMemsetD8Async(buffer, 0, ctypes.c_size_t(size), None)
    parameters = (handle * len(buffers))(*map(ctypes.addressof, buffers))
    return (
        driver.cuModuleLoadDataEx(ctypes.byref(module), ptx, 0, None, None)
        or driver.cuModuleGetFunction(ctypes.byref(kernel), module, b"kernel0")
        or driver.cuLaunchKernel(kernel, 1, 1, 1, 256, 1, 1, 0, None, parameters, None)
        or driver.cuStreamSynchronize(None)
    )


if len(sys.argv) == 3:
    sys.exit(launch(sys.argv[1], int(sys.argv[2])) != 0)


def find_fault(ptx, size=4096):
    Path("changed.ptx").write_text(ptx)
    done = subprocess.run(
        [sys.executable, __file__, "changed.ptx", str(size)], capture_output=True, text=True
    )
    assert bool(done.returncode) == bool(done.stderr), done
    return done.stderr


enter_scratch()
Path("product.mlir").write_text(f"""
    func.func @main(%a: {TYPE[0]}, %b: {TYPE[1]}, %c: {TYPE[2]}) -> {TYPE[2]} {{
      %d = linalg.matmul ins(%a, %b : {TYPE[0]}, {TYPE[1]}) outs(%c : {TYPE[2]}) -> {TYPE[2]}
      return %d : {TYPE[2]}
    }}""")
run("product.mlir", "--device=cuda", "--emit-ptx=product.ptx")
ptx = Path("product.ptx").read_text()
assert find_fault(ptx) == ""
assert "out of bounds" in find_fault(ptx, size=4092)

# Those of the loop, and the one before the counts are added up.
barriers = list(re.finditer(r"bar\.sync\s+0;", ptx))
assert len(barriers) == 3
for barrier in barriers:
    assert "barrier" in find_fault(ptx[: barrier.start()] + ptx[barrier.end() :])

for old, new, words in (
    ("fma.rn.f32", "fma.rn.ftz.f32", "may approximate"),
    ("fma.rn.f32", "mad.f32", "may approximate"),
    (r"(ld\.global\.nc\.v4\.b32.*\[%rd\d+)", r"\1+4", "misaligned"),
    (r"(\.shared \.align 16 \.b8 kernel0_\w+)\[\d+", r"\1[16", "out of bounds"),
):
    changed = re.sub(old, new, ptx)
    assert changed != ptx and words in find_fault(changed), (new, find_fault(changed))
