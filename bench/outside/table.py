"""Counts the values that differ, and prints a row for each check."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version

import fmt_mlir as fm
import numpy as np


@dataclass
class Pair:
    """Two arrays that must be equal, or at most `bound` apart. Any NaN equals any other."""

    case: str
    ours: np.ndarray
    theirs: np.ndarray
    bound: np.ndarray | float = 0

    def differing(self) -> np.ndarray:
        if self.ours.shape != self.theirs.shape:
            raise ValueError(f"{self.case}: the shape {self.ours.shape} is not {self.theirs.shape}")
        ours, theirs = self.ours.astype(np.float64), self.theirs.astype(np.float64)
        both_nan = np.isnan(ours) & np.isnan(theirs)
        return ~((ours == theirs) | both_nan | (abs(ours - theirs) <= self.bound))

    def opposite_zeros(self) -> np.ndarray:
        zeros = (self.ours == 0) & (self.theirs == 0)
        return zeros & (np.signbit(self.ours) != np.signbit(self.theirs))


@dataclass
class Check:
    """One row. Its pairs come from a generator, so that a refusal fails this row alone."""

    what: str
    package: str
    pairs: Iterable[Pair]


def describe(pair: Pair, differing: np.ndarray) -> str:
    index = tuple(map(int, np.argwhere(differing)[0]))
    ours, theirs = float(pair.ours[index]), float(pair.theirs[index])
    return (
        f"{pair.case}: {differing.sum():,} differ. At {list(index)} ours is"
        f" {ours:.9g} ({ours.hex()}) and theirs {theirs:.9g} ({theirs.hex()})"
    )


def print_row(check: Check) -> bool:
    compared = differing = zeros = 0
    faults = []
    try:
        for pair in check.pairs:
            mask = pair.differing()
            compared += mask.size
            differing += int(mask.sum())
            zeros += int(pair.opposite_zeros().sum())
            if mask.any():
                faults.append(describe(pair, mask))
        outcome = f"{differing:,}"
    except fm.Error as error:
        faults.append(str(error))
        outcome = "refused"
    reference = f"{check.package} {version(check.package)}"
    print(f"| {check.what} | {reference} | {compared:,} | {outcome} | {zeros:,} |", flush=True)
    for fault in faults:
        print(f"{check.what}: {fault}", file=sys.stderr)
    return not faults


def print_table(checks: Iterable[Check]) -> bool:
    """Returns whether all agree. A zero of the other sign is counted apart, and is no failure."""
    print("| What | Reference | Values compared | Differing | Zeros of the other sign |")
    print("|---|---|--:|--:|--:|")
    verdicts = [print_row(check) for check in checks]
    return all(verdicts)
