"""How far results are from those of the model as written."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ._capi import Array


def is_float(array: Array) -> bool:
    """NumPy has no kind for the floats of ml_dtypes."""
    return array.dtype.kind not in "biuOSUc" and array.itemsize > 0


def count_non_finite(arrays: Iterable[Array]) -> int:
    return sum(int(np.count_nonzero(~np.isfinite(each))) for each in arrays if is_float(each))


def count_changed(actual: Sequence[Array], expected: Sequence[Array]) -> int:
    """Of two results with different shapes, as two texts may have, each value counts."""
    return sum(
        int(np.count_nonzero(left != right))
        if left.shape == right.shape
        else max(left.size, right.size)
        for left, right in zip(actual, expected, strict=True)
    )


@dataclass(frozen=True)
class Difference:
    """The 2-norms of a difference and of its reference, over float results."""

    error: float = 0
    reference: float = 0
    non_finite: int = 0
    """The values that have newly become infinite or NaN."""

    @classmethod
    def measure(cls, actual: Iterable[Array], expected: Iterable[Array]) -> Self | None:
        """None if there are no floats."""
        pairs = [pair for pair in zip(actual, expected, strict=True) if is_float(pair[1])]
        return sum((cls._measure_one(*pair) for pair in pairs), cls()) if pairs else None

    @classmethod
    def _measure_one(cls, actual: Array, expected: Array) -> Self:
        if actual.shape != expected.shape:
            return cls(math.inf)
        actual, expected = actual.astype("f8"), expected.astype("f8")
        finite = np.isfinite(expected)
        same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
        reference = float(np.linalg.norm(expected[finite]))
        if new := np.count_nonzero(~same & ~np.isfinite(actual)):
            return cls(math.inf, reference, int(new))
        return cls(float(np.linalg.norm(actual[~same] - expected[~same])), reference)

    @property
    def relative(self) -> float:
        if not self.error or math.isnan(self.error):
            return self.error and math.inf
        return self.error / self.reference if self.reference else math.inf

    def __add__(self, other: Self) -> Self:
        return type(self)(
            math.hypot(self.error, other.error),
            math.hypot(self.reference, other.reference),
            self.non_finite + other.non_finite,
        )
