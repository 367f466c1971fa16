"""GGUF's blocks, NF4, MX6 and MX9, each against the library that defines it."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

import fmt_mlir as fm
import numpy as np
import torch

from .loading import load_quark
from .samples import tensors
from .table import Check, Pair


def round_gguf(x: np.ndarray, name: str) -> np.ndarray:
    gguf = import_module("gguf")
    kind = gguf.GGMLQuantizationType[name.upper()]
    return gguf.quants.dequantize(gguf.quants.quantize(x, kind), kind)


def round_nf4(x: np.ndarray) -> np.ndarray:
    functional = import_module("bitsandbytes.functional")
    flat = torch.from_numpy(x.ravel())
    codes, state = functional.quantize_4bit(flat, blocksize=64, quant_type="nf4")
    return functional.dequantize_4bit(codes, state).numpy().reshape(x.shape)


def round_mx(x: np.ndarray, bits: int) -> np.ndarray:
    quantise = load_quark().fake_quantize_mx6_mx9
    return quantise(torch.from_numpy(x), -1, 16, quant_bit=bits, sub_block_size=2).numpy()


def compare(
    name: str, reference: Callable[[np.ndarray], np.ndarray], cases: dict[str, np.ndarray]
) -> Iterator[Pair]:
    for case, x in cases.items():
        yield Pair(case, fm.round(x, name), reference(x))


def checks() -> Iterator[Check]:
    # gguf refuses a short block. In q4_0 an infinity's code is a NaN cast to an integer.
    for name, cases in {
        "q8_0": tensors(np.arange(-127, 128), without=["ragged"]),
        "q4_0": tensors(np.arange(-8, 9), without=["ragged", "infinities"]),
        "q4_1": tensors(np.arange(16), without=["ragged"]),
    }.items():
        yield Check(f"`{name}`", "gguf", compare(name, partial(round_gguf, name=name), cases))

    # An infinity's code is where torch.bucketize happens to put a NaN.
    table = import_module("bitsandbytes.functional").get_4bit_type("nf4", device="cpu")
    cases = tensors(table.numpy(), without=["infinities"])
    yield Check("`nf4`", "bitsandbytes", compare("nf4", round_nf4, cases))

    for name, bits in {"mx6": 5, "mx9": 8}.items():
        # Half steps, for the pairs that shift and for the values that are clamped.
        cases = tensors(np.arange(1 - 2**bits, 2**bits) / 2)
        yield Check(f"`{name}`", "amd-quark", compare(name, partial(round_mx, bits=bits), cases))
