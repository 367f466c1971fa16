"""Integer elements, and affine block formats written as steps, against torchao."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import fmt_mlir as fm
import numpy as np
import torch

from .samples import NOT_FINITE, normal, tensors, with_neighbours
from .table import Check, Pair

PRIMITIVES = "torchao.quantization.quant_primitives"


@dataclass
class Integer:
    width: int
    signed: bool

    @property
    def name(self) -> str:
        return f"{'' if self.signed else 'u'}int{self.width}"

    @property
    def limits(self) -> tuple[int, int]:
        low = -(1 << self.width - 1) if self.signed else 0
        return low, low + (1 << self.width) - 1


def compare_elements(signed: bool) -> Iterator[Pair]:
    """Without NaN, which torchao casts to an integer."""
    quantise = import_module(PRIMITIVES).quantize_affine
    halves = with_neighbours(np.arange(-(2**16) - 4, 2**17 + 4) / 2)
    random = normal(np.random.default_rng(0), (10_000,), 40)
    x = np.concatenate([halves, random, np.array([np.inf, -np.inf], np.float32)])
    scale, zero = torch.ones(1), torch.zeros(1, dtype=torch.int32)
    for width in range(2, 17):
        element = Integer(width, signed)
        expected = quantise(torch.from_numpy(x), x.shape, scale, zero, torch.int32, *element.limits)
        yield Pair(element.name, fm.round(x, element.name), expected.numpy())


def affine_format(element: Integer, block: int, symmetric: bool) -> dict[str, Any]:
    low, high = element.limits
    if symmetric:
        steps = {"scale": f"max(amax / {(high - low) / 2}, 0x1p-126)", "element": "x * (1 / scale)"}
    else:
        steps = {
            "scale": f"max((max(high, 0) - min(low, 0)) / {high - low}, 0x1p-126)",
            "zero": f"min(max({low} - rint(min(low, 0) / scale), {low}), {high})",
            "element": "rint(x * (1 / scale)) + zero",
            "value": "(element - zero) * scale",
        }
    return {"element": element.name, "scale": "f32", "block": block, "steps": steps}


def round_affine(x: np.ndarray, element: Integer, block: int, symmetric: bool) -> np.ndarray:
    torchao = import_module(PRIMITIVES)
    mapping = torchao.MappingType.SYMMETRIC if symmetric else torchao.MappingType.ASYMMETRIC
    tensor, shape, codes = torch.from_numpy(x), (1, block), (torch.int32, *element.limits)
    scale, zero = torchao.choose_qparams_affine(tensor, mapping, shape, *codes)
    quantised = torchao.quantize_affine(tensor, shape, scale, zero, *codes)
    return torchao.dequantize_affine(quantised, shape, scale, zero, *codes).numpy()


def compare_affine(element: Integer, block: int, symmetric: bool) -> Iterator[Pair]:
    """torchao refuses a short block, and casts a NaN to an integer in one that is not finite."""
    format = fm.Format(affine_format(element, block, symmetric))
    low, high = element.limits
    grid = np.arange(low, high + 1.0)
    if symmetric:  # Its scale is 1 if the largest magnitude is half of the range.
        grid[0] += 0.5
    for case, x in tensors(grid, without=["ragged", *NOT_FINITE]).items():
        yield Pair(case, fm.round(x, format), round_affine(x, element, block, symmetric))


def checks() -> Iterator[Check]:
    yield Check("`int2` to `int16`", "torchao", compare_elements(signed=True))
    yield Check("`uint2` to `uint16`", "torchao", compare_elements(signed=False))
    for element, block, symmetric in [
        (Integer(8, signed=True), 32, True),
        (Integer(4, signed=True), 128, True),
        (Integer(8, signed=True), 32, False),
        (Integer(4, signed=False), 128, False),
    ]:
        what = f"{'Symmetric' if symmetric else 'Asymmetric'} `{element.name}`, blocks of {block}"
        yield Check(what, "torchao", compare_affine(element, block, symmetric))
