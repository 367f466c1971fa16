"""Random matmuls d = c + a @ b.T, whose operands the formats of a matrix unit hold exactly."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .samples import finfo, normal, sprinkle, values_of

ROWS = 48

DTYPES = {
    "f32": "float32",
    "tf32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "f8E4M3FN": "float8_e4m3fn",
    "f8E5M2": "float8_e5m2",
    "f8E4M3FNUZ": "float8_e4m3fnuz",
    "f8E5M2FNUZ": "float8_e5m2fnuz",
    "f6E2M3FN": "float6_e2m3fn",
    "f6E3M2FN": "float6_e3m2fn",
    "f4E2M1FN": "float4_e2m1fn",
}

# The element, the block's length and the scale's type.
BLOCKS = {
    "mxfp8_e4m3": ("f8E4M3FN", 32, "float8_e8m0fnu"),
    "mxfp4": ("f4E2M1FN", 32, "float8_e8m0fnu"),
    "nvfp4:tensor_scale=none": ("f4E2M1FN", 16, "float8_e4m3fn"),
}

CASES = (
    "narrow",
    "wide",
    "whole range",
    "zeros",
    "subnormals",
    "tiny products",
    "cancellation",
    "infinities",
    "NaNs",
)


@dataclass
class Factor:
    """Its rows run along the sum. A block format has a scale for each block."""

    elements: np.ndarray
    scales: np.ndarray | None = None

    def values(self) -> np.ndarray:
        if self.scales is None:
            return self.elements
        block = self.elements.shape[1] // self.scales.shape[1]
        return self.elements * self.scales.repeat(block, axis=1)


def cast(x: np.ndarray, format: str) -> np.ndarray:
    """Values of the format near x, saturating, in f32."""
    top = float(finfo(DTYPES[format]).max)
    x = np.clip(x, -top, top).astype(DTYPES[format]).astype(np.float32)
    return (x.view(np.int32) & -(2**13)).view(np.float32) if format == "tf32" else x


def add_specials(rng: np.random.Generator, x: np.ndarray, format: str, case: str) -> np.ndarray:
    """A few infinities or NaNs, if the case asks for them and the format has them.

    Those cases have small products: beside one of 2^25, mmasim's CDNA3 FP8 drops such a c.
    """
    special = {"infinities": np.inf, "NaNs": np.nan}.get(case, 0)
    held = np.array(special, np.float32).astype(DTYPES[format]).astype(np.float32)
    if special == 0 or not np.array_equal(held, special, equal_nan=True):
        return x
    return sprinkle(rng, x, special, ROWS / 4 / x.size)


def random_elements(
    rng: np.random.Generator, format: str, length: int, case: str, is_left: bool
) -> np.ndarray:
    limits = finfo(DTYPES[format])
    x = normal(rng, (ROWS, length)).astype(np.float64)
    match case:
        case "wide":
            x = normal(rng, x.shape, min(20, limits.maxexp // 2))
        case "whole range":  # By rows, so that some sums overflow and some underflow.
            rows = rng.integers(limits.minexp - limits.nmant, limits.maxexp, (ROWS, 1))
            x = np.ldexp(x, rows + rng.integers(-4, 1, x.shape))
        case "zeros":
            x = sprinkle(rng, x, 0, 0.7)
            x[:4] = x[4:8, : length // 2] = 0
        case "subnormals":  # Times large values, so that flushing them shows.
            x = np.ldexp(x, limits.minexp if is_left else limits.maxexp - 3)
        case "tiny products":
            x = np.ldexp(x, max(limits.minexp, -65) + rng.integers(-4, 3, (ROWS, 1)))
        case "cancellation":  # Most products have their negative in the same four.
            x = normal(rng, x.shape, min(8, limits.maxexp // 2))
            x[:, 1::4] = x[:, ::4] if is_left else -x[:, ::4]
            x[::2, 3::4] = x[::2, 2::4] if is_left else -x[::2, 2::4]
    return cast(x, format)


def random_scales(
    rng: np.random.Generator, dtype: str, shape: tuple[int, int], case: str
) -> np.ndarray:
    if dtype == "float8_e4m3fn":
        low, high = {"narrow": (0.5, 2), "tiny products": (0, 2**-5)}.get(case, (0, 448))
        values = values_of(dtype)
        scales = rng.choice(values[(low < values) & (values <= high)], shape)
    else:
        ranges = {"wide": (-20, 20), "whole range": (-110, 110), "tiny products": (-80, -64)}
        low, high = ranges.get(case, (-2, 2))
        scales = np.ldexp(np.float32(1), rng.integers(low, high + 1, shape))
    return abs(sprinkle(rng, scales, np.nan, 0.02)) if case == "NaNs" else scales


def random_factor(
    rng: np.random.Generator, format: str, length: int, case: str, is_left: bool
) -> Factor:
    if format not in BLOCKS:
        elements = random_elements(rng, format, length, case, is_left)
        return Factor(add_specials(rng, elements, format, case))
    element, block, scale = BLOCKS[format]
    blocks = random_elements(rng, element, length, case, is_left).reshape(-1, block)
    # With the largest element in each block, rounding finds the same scale again.
    [filled] = np.nonzero(blocks.any(axis=1))
    top = float(finfo(DTYPES[element]).max)
    blocks[filled, rng.integers(block, size=filled.size)] = rng.choice([top, -top], filled.size)
    scales = random_scales(rng, scale, (ROWS, length // block), case)
    return Factor(blocks.reshape(ROWS, length), scales)


def random_initial(
    rng: np.random.Generator, a: Factor, b: Factor, format: str, case: str
) -> np.ndarray:
    """Around the products' sum, or its negative. A quarter of the values are zero."""
    total = a.values().astype(np.float64) @ b.values().astype(np.float64).T
    total = np.where(np.isfinite(total) & (total != 0), total, 1)
    spread = 30 if case in ("wide", "whole range") else 2
    c = -total if case == "cancellation" else total * normal(rng, total.shape, spread)
    return add_specials(rng, sprinkle(rng, cast(c, format), 0, 0.25), format, case)


def matmuls(
    left: str, right: str, result: str, length: int
) -> Iterator[tuple[str, Factor, Factor, np.ndarray]]:
    rng = np.random.default_rng(0)
    for case in CASES:
        a = random_factor(rng, left, length, case, is_left=True)
        b = random_factor(rng, right, length, case, is_left=False)
        yield case, a, b, random_initial(rng, a, b, result, case)
