"""Posits against SoftPosit and HiFloat8 against en-dtypes, at every code and boundary."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module

import fmt_mlir as fm
import numpy as np

from .samples import midpoints, normal, with_neighbours
from .table import Check, Pair

Convert = Callable[[np.ndarray], np.ndarray]


def encode_posits(x: np.ndarray, width: int) -> np.ndarray:
    """Only `posit_2` has the two exponent bits of the 2022 standard. Its codes are left-aligned."""
    posit = import_module("softposit").posit_2
    return np.array([posit(value, width).v.v >> (32 - width) for value in x.tolist()])


def decode_posits(codes: np.ndarray, width: int) -> np.ndarray:
    posit = import_module("softposit").posit_2
    values = np.array([float(posit(x=width, bits=code)) for code in codes.tolist()])
    return np.where(np.isfinite(values), values, np.nan)  # It reads NaR as an infinity.


def encode_hif8(x: np.ndarray) -> np.ndarray:
    return x.astype(import_module("en_dtypes").hifloat8).view(np.uint8)


def decode_hif8(codes: np.ndarray) -> np.ndarray:
    return codes.astype(np.uint8).view(import_module("en_dtypes").hifloat8).astype(np.float32)


def compare(
    name: str, width: int, encode: Convert, decode: Convert, boundaries: np.ndarray
) -> Iterator[Pair]:
    codes = np.arange(2**width, dtype=f"uint{width}")
    values = decode(codes)
    yield Pair("decoding", fm.decode(codes, name), values)
    extremes = np.array([0, 2.0**-149, 2.0**-126, 2.0**127, np.inf, np.nan])
    cases = {
        "its values": values.astype(np.float32),
        "boundaries": with_neighbours(boundaries),
        "extremes": with_neighbours(np.concatenate([extremes, -extremes])),
        "random": normal(np.random.default_rng(0), (20_000,), 64),
    }
    for case, x in cases.items():
        expected = encode(x)
        yield Pair(f"codes of {case}", fm.encode(x, name), expected)
        yield Pair(f"values of {case}", fm.round(x, name), values[expected])


def compare_posits(width: int) -> Iterator[Pair]:
    """The boundaries are the odd posits of one more bit."""
    boundaries = decode_posits(np.arange(1, 2 ** (width + 1), 2), width + 1)
    encode, decode = partial(encode_posits, width=width), partial(decode_posits, width=width)
    return compare(f"posit{width}", width, encode, decode, boundaries)


def compare_hif8() -> Iterator[Pair]:
    """Infinity has the code that 1.5 * 2^15 would have."""
    values = np.nan_to_num(decode_hif8(np.arange(256)), posinf=49152, neginf=-49152)
    return compare("hif8", 8, encode_hif8, decode_hif8, midpoints(values))


def checks() -> Iterator[Check]:
    for width in (8, 16):
        yield Check(f"`posit{width}`, codes and values", "softposit", compare_posits(width))
    yield Check("`hif8`, codes and values", "en-dtypes", compare_hif8())
