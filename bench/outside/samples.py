"""The tensors that block formats are compared on."""

from collections.abc import Callable, Collection
from typing import Any

import ml_dtypes
import numpy as np

SHAPE = (256, 256)
NOT_FINITE = ("infinities", "NaNs")

finfo: Callable[[str], Any] = ml_dtypes.finfo


def normal(rng: np.random.Generator, shape: tuple[int, ...], spread: int = 0) -> np.ndarray:
    """Normal values, each times a power of two within 2^±spread."""
    exponents = rng.integers(-spread, spread + 1, shape)
    return np.ldexp(rng.standard_normal(shape), exponents).astype(np.float32)


def sprinkle(rng: np.random.Generator, x: np.ndarray, value: float, share: float) -> np.ndarray:
    """Replaces a share of x, and at least one element, by ±value."""
    x = x.copy()
    places = rng.choice(x.size, max(1, int(share * x.size)), replace=False)
    x.flat[places] = rng.choice([value, -value], places.size)
    return x


def with_neighbours(x: np.ndarray) -> np.ndarray:
    x = x.astype(np.float32)
    return np.concatenate([x, np.nextafter(x, -np.inf), np.nextafter(x, np.inf)])


def midpoints(values: np.ndarray) -> np.ndarray:
    ordered = np.unique(values[np.isfinite(values)].astype(np.float64))
    return (ordered[:-1] + ordered[1:]) / 2


def values_of(dtype: str) -> np.ndarray:
    """The finite values of a type of ml_dtypes that has at most 8 bits."""
    codes = np.arange(2 ** finfo(dtype).bits, dtype=np.uint8)
    values = codes.view(dtype).astype(np.float32)
    return values[np.isfinite(values)]


def to_bf16(x: np.ndarray) -> np.ndarray:
    return x.astype(ml_dtypes.bfloat16).astype(np.float32)


def ties(rng: np.random.Generator, grid: np.ndarray) -> np.ndarray:
    """Values at and beside the grid's midpoints. Its two ends are in every 16, to fix the scale."""
    x = rng.choice(with_neighbours(midpoints(grid)), SHAPE)
    x[:, 3::16], x[:, 12::16] = grid.min(), grid.max()
    return x


def maxima(rng: np.random.Generator, top: float) -> np.ndarray:
    """Rows whose largest value is within a few f32 steps of `top` times a power of two."""
    x = rng.uniform(-1, 1, SHAPE)
    x[:, ::16] = 1
    rows = (SHAPE[0], 1)
    largest = top * (1 + rng.integers(-4, 5, rows) * 2.0**-23)
    return (x * np.ldexp(largest, rng.integers(-20, 5, rows))).astype(np.float32)


def tensors(grid: np.ndarray, without: Collection[str] = ()) -> dict[str, np.ndarray]:
    """Named tensors for a format whose elements have the values `grid`."""
    rng = np.random.default_rng(0)
    x = normal(rng, SHAPE)
    zeros = sprinkle(rng, x, 0, 0.5)
    zeros[:128, :128] = zeros[200] = 0
    zeros[201] = -0.0
    rows = (SHAPE[0], 1)
    cases = {f"scale 2^{e}": np.ldexp(normal(rng, SHAPE), e) for e in (-50, -16, 0, 12, 24)} | {
        "spread elements": normal(rng, SHAPE, 12),
        "spread rows": x * normal(rng, rows, 16),
        "bf16": to_bf16(x),
        "one sign": (1 + abs(x)) * normal(rng, rows),
        "constant rows": np.ones_like(x) * normal(rng, rows),
        "ties": ties(rng, grid),
        "scaled ties": ties(rng, grid) * np.float32(0.0137),
        "maxima": maxima(rng, abs(grid).max()),
        "zero blocks": zeros,
        "all zero": np.zeros_like(x),
        "huge": np.ldexp(x, 120),
        "tiny": np.ldexp(x, -122),
        "subnormals": np.ldexp(x, -135),
        "infinities": sprinkle(rng, x, np.inf, 0.002),
        "NaNs": sprinkle(rng, x, np.nan, 0.002),
        "ragged": normal(rng, (138, 202)),
    }
    for name in without:
        del cases[name]
    return cases
