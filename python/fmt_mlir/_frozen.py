"""The weights that `frozen=True` has rounded and packed."""

import weakref
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from ._capi import Array, RunOptions
from ._program import Program

_SAMPLES, _SMALL = 16, 1024


class _Kept(NamedTuple):
    key: Hashable
    weights: list[Array]
    """While they live, no other array has their addresses."""
    program: Program


def _identify(weight: Array) -> Hashable:
    """A few elements show a step of an optimiser, or new values, though not every change."""
    samples = weight if weight.size <= _SMALL else weight.flat[:: weight.size // _SAMPLES + 1]
    return weight.ctypes.data, weight.strides, samples.tobytes()


class FrozenWeights:
    """Those of each program's last call."""

    def __init__(self) -> None:
        self._kept: weakref.WeakKeyDictionary[Program, _Kept] = weakref.WeakKeyDictionary()

    def get_program(
        self, program: Program, arguments: Sequence[Array], options: RunOptions, key: Hashable
    ) -> Program:
        """`key` is what else the caller knows of the weights' state."""
        # What a function takes alone is its input.
        if len(program.frozen) == len(arguments):
            return program
        weights = [arguments[position] for position in program.frozen]
        key = key, *map(_identify, weights)
        if (kept := self._kept.get(program)) and kept.key == key:
            return kept.program
        # The old weights make room for the new.
        del kept
        self._kept.pop(program, None)
        frozen = program.freeze(arguments, options)
        self._kept[program] = _Kept(key, weights, frozen)
        return frozen
