"""Rounding and a matrix product on a GPU, beside PyTorch's copy and its cuBLAS."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from harness import Job, Timer, relative_error, show, take_turns

VALUES, SIDE = (1 << 14, 1 << 14), 4096


def device_timer(function: Callable[[], object], repeat: int = 10) -> Timer:
    """Between two events, as fmt-run measures."""

    def measure() -> list[float]:
        times = []
        for _ in range(repeat + 1):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            start.record()
            function()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) / 1e3)
        return times[1:]

    return measure


def on_gpu(job: Job) -> Job:
    """Checks it against the CPU first."""
    moved = job.under("--device=cuda")
    for ours, theirs in zip(moved.results(), job.results(), strict=True):
        assert np.array_equal(ours, theirs)
    assert moved.report["sites"] == job.report["sites"]
    return moved


def measure(folder: Path) -> None:
    # As on the CPU, the magnitudes are spread over 44 binades.
    x = torch.empty(VALUES, device="cuda").uniform_(-44, 0).exp2_()
    x *= torch.randn_like(x).sign_()
    y, type = torch.empty_like(x), f"tensor<{VALUES[0]}x{VALUES[1]}xf32>"
    ir = f"func.func @main(%x: {type}) -> {type} {{ return %x : {type} }}"
    identity = Job.write(folder / "identity.mlir", ir, x.cpu().numpy())
    jobs = [
        on_gpu(identity.under_rule(match={"op": "argument"}, result=format))
        for format in ("e6m9b31", "mxfp8_e4m3")
    ]
    copy, nearest, blocks = take_turns(device_timer(lambda: y.copy_(x)), *jobs, rounds=2)
    show("Rounding 2^28 values to `e6m9b31`, counted", nearest, "A copy on the GPU", copy, 1.25)
    show("The same, to `mxfp8_e4m3`", blocks, "A copy on the GPU", copy, 1.5)

    torch.set_float32_matmul_precision("highest")
    a, b = torch.randn(2, SIDE, SIDE, device="cuda")
    type = f"tensor<{SIDE}x{SIDE}xf32>"
    ir = f"""
        func.func @main(%a: {type}, %b: {type}) -> {type} {{
          %zeros = arith.constant dense<0.0> : {type}
          %c = linalg.matmul ins(%a, %b : {type}, {type}) outs(%zeros : {type}) -> {type}
          return %c : {type}
        }}"""
    product = on_gpu(Job.write(folder / "matmul.mlir", ir, a.cpu().numpy(), b.cpu().numpy()))
    # TF32 would be a hundred times as far away.
    assert relative_error(product.results(), [(a @ b).cpu().numpy()]) < 1e-5
    ours, theirs = take_turns(product, device_timer(lambda: a @ b))
    show("f32 matmul, 4096³", ours, "cuBLAS, without TF32", theirs, 1.5)
