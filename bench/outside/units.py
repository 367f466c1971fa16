"""Matrix units against mmasim's instructions."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fmt_mlir as fm
import numpy as np
import torch

from .dot_products import ROWS, Factor, matmuls
from .loading import load_mmasim
from .table import Check, Pair

STEPS = 4

PTX = {
    "f16": "f16",
    "bf16": "bf16",
    "tf32": "tf32",
    "f8E4M3FN": "e4m3",
    "f8E5M2": "e5m2",
    "f6E2M3FN": "e2m3",
    "f6E3M2FN": "e3m2",
    "f4E2M1FN": "e2m1",
}
LENGTHS = {"tf32": 8, "f16": 16, "bf16": 16}


@dataclass
class Mode:
    """A unit with the formats of its factors and result, and the instruction that does the same."""

    unit: str
    left: str
    right: str
    result: str
    instruction: Any


def amd_modes() -> Iterator[Mode]:
    mfma = load_mmasim("amd").MFMA
    for format, suffix in {"f16": "f16", "bf16": "bf16_1k"}.items():
        yield Mode("cdna2", format, format, "f32", mfma("CDNA2", f"f32_16x16x16{suffix}"))
    for format, suffix in {"f16": "16_f16", "bf16": "16_bf16", "tf32": "8_xf32"}.items():
        yield Mode("cdna3", format, format, "f32", mfma("CDNA3", f"f32_16x16x{suffix}"))
    fp8 = {"f8E4M3FNUZ": "fp8", "f8E5M2FNUZ": "bf8"}
    for left, a in fp8.items():
        for right, b in fp8.items():
            yield Mode("cdna3", left, right, "f32", mfma("CDNA3", f"f32_16x16x32_{a}_{b}"))


def nvidia_formats(narrow: list[tuple[str, str]]) -> list[tuple[str, str, str]]:
    wide = [("f16", "f32"), ("f16", "f16"), ("bf16", "f32"), ("tf32", "f32")]
    return [(factor, factor, result) for factor, result in wide] + [
        (left, right, result) for left, right in narrow for result in ("f32", "f16")
    ]


def nvidia_modes() -> Iterator[Mode]:
    ptx = load_mmasim("nv_ptx")
    fp8 = [("f8E4M3FN", "f8E4M3FN"), ("f8E5M2", "f8E5M2"), ("f8E5M2", "f8E4M3FN")]
    for left, right, result in nvidia_formats(fp8):
        name = f"m16n8k{LENGTHS.get(left, 32)}.{result}.{PTX[left]}.{PTX[right]}.{result}"
        yield Mode("ada", left, right, result, ptx.MMA("Ada Lovelace", name))

    smaller = [(format, format) for format in ("f6E2M3FN", "f6E3M2FN", "f4E2M1FN")]
    for left, right, result in nvidia_formats([*fp8, *smaller, ("f8E4M3FN", "f4E2M1FN")]):
        kind = {"tf32": "tf32", "f16": "f16", "bf16": "f16"}.get(left, "f8f6f4")
        name = f"m64n8k{LENGTHS.get(left, 32)}.kind::{kind}.{result}.{PTX[left]}.{PTX[right]}"
        yield Mode("b200", left, right, result, ptx.TCGen05MMA("Blackwell", name))

    for format, name in {
        "mxfp8_e4m3": "m128n8k32.kind::mxf8f6f4.block32.f32.e4m3.e4m3.ue8m0",
        "mxfp4": "m128n8k64.kind::mxf4.block32.f32.e2m1.e2m1.ue8m0",
        "nvfp4:tensor_scale=none": "m128n8k64.kind::mxf4nvf4.block16.f32.e2m1.e2m1.ue4m3",
    }.items():
        yield Mode("b200", format, format, "f32", ptx.TCGen05MMABlockScale("Blackwell", name))


def to_torch(x: np.ndarray, dtype: Any) -> Any:
    """mmasim decodes FP6 and FP4 to f16, and takes them so too."""
    return torch.from_numpy(x).to(torch.float16 if dtype == torch.uint8 else dtype)


def simulate(instruction: Any, a: Factor, b: Factor, c: np.ndarray) -> np.ndarray:
    """A chain of instructions, each of which adds to the result of the one before."""
    total = to_torch(c, instruction.c_type)
    lefts = to_torch(a.elements, instruction.a_type).chunk(STEPS, dim=1)
    rights = to_torch(b.elements, instruction.b_type).chunk(STEPS, dim=1)
    scales = [
        to_torch(factor.scales, instruction.s_type).chunk(STEPS, dim=1)
        for factor in (a, b)
        if factor.scales is not None
    ]
    for step in range(STEPS):
        block_scales = (scales[0][step], scales[1][step].T) if scales else ()
        total = instruction(lefts[step], rights[step].T, total, *block_scales)
    return total.float().numpy()


def matmul_ir(length: int) -> str:
    a, b, c = (f"tensor<{m}x{n}xf32>" for m, n in [(ROWS, length), (length, ROWS), (ROWS, ROWS)])
    return f"""
      func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
        %d = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
        return %d : {c}
      }}"""


def compare(mode: Mode) -> Iterator[Pair]:
    length = STEPS * mode.instruction.k
    rule = {
        "match": {"op": "contraction"},
        "inputs": [mode.left, mode.right],
        "accumulate": {"unit": mode.unit, "format": mode.result},
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matmul.mlir"
        path.write_text(matmul_ir(length))
        emulated = fm.emulate(path, policy={"rules": [rule]})
        for case, a, b, c in matmuls(mode.left, mode.right, mode.result, length):
            [ours] = emulated(a.values(), b.values().T.copy(), c).values()
            yield Pair(case, ours, simulate(mode.instruction, a, b, c))


def checks() -> Iterator[Check]:
    for mode in (*amd_modes(), *nvidia_modes()):
        factors = " by ".join(f"`{name}`" for name in dict.fromkeys([mode.left, mode.right]))
        yield Check(f"`{mode.unit}`, {factors} into `{mode.result}`", "mmasim", compare(mode))
