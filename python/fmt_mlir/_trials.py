"""Runs one compilation of a model with many choices, and measures each one's error."""

import contextlib
import ctypes
import itertools
import json
import os
import statistics
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from . import _capi, _program
from ._arrays import allocate, to_numpy
from ._capi import Array, Error, warn
from ._compare import count_non_finite
from ._device import Place
from ._emulator import Engine
from ._formats import Format, to_json
from ._front_ends import Call, find_jax_module, is_pytorchs, read_jax_settings, wrap
from ._options import Options
from ._program import Program, Source, Target
from ._report import Report

Metric: TypeAlias = str | Callable[[Any, Any], Any]
Trial: TypeAlias = Sequence[int]
"""A choice for each of a model's points."""

_TRIALS_IN_A_TASK = 4


def _read_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise Error(f"metric= must give one number: {error}") from None


class Subject:
    """A model and some calls of it, with their results as written."""

    def __init__(
        self, model: Any, calls: list[Call], metric: Metric, settings: dict[str, Any]
    ) -> None:
        """`settings` are those of `emulate` that are no options."""
        self._model, self.calls, self._metric, self._settings = model, calls, metric, settings
        self._isolate: Callable[[Call], contextlib.AbstractContextManager[Call]]
        self._isolate = contextlib.nullcontext
        self._keep: Callable[[Any], Any] = lambda result: result
        self._list_arrays: Callable[[Any], Sequence[Any]]
        if isinstance(model, str | os.PathLike):
            as_written = wrap(model, Engine({"counters": False}), settings)
            self._list_arrays = lambda result: list(result.values())
        elif is_pytorchs(model, *calls[0]):
            from ._torch import trials

            isolation = trials.Isolation(model, calls)
            as_written, self._isolate, self._keep = model, isolation, isolation.copy_result
            self._list_arrays = trials.list_arrays
        else:
            from ._jax.calls import jit_as_written

            as_written = jit_as_written(model, find_jax_module(model), read_jax_settings(settings))
            self._list_arrays = sys.modules["jax"].tree.leaves
        self._references = [self._call(as_written, each) for each in calls]

    def emulate(self, engine: Engine) -> Any:
        return wrap(self._model, engine, self._settings)

    def count_non_finite(self) -> int:
        """In the reference. A metric of the user's own knows what to make of them."""
        references = () if callable(self._metric) else self._references
        return count_non_finite(to_numpy(x) for each in references for x in self._list_arrays(each))

    def _call(self, model: Any, call: Call) -> Any:
        with self._isolate(call) as (args, kwargs):
            return self._keep(model(*args, **kwargs))

    def measure(self, model: Any, before_call: Callable[[int], None] = lambda _: None) -> float:
        """The error of what `emulate` gave."""
        results = []
        for number, call in enumerate(self.calls):
            before_call(number)
            results.append(self._call(model, call))
        pairs = list(zip(self._references, results, strict=True))
        if callable(self._metric):
            return statistics.fmean(_read_number(self._metric(*pair)) for pair in pairs)
        expected, actual = (list(map(self._list_arrays, side)) for side in zip(*pairs, strict=True))
        counts = list(map(len, expected))
        if list(map(len, actual)) != counts:
            return np.inf
        sides = [
            _capi.borrow([to_numpy(x) for one in side for x in one]) for side in (actual, expected)
        ]
        sizes, error = (ctypes.c_size_t * len(counts))(*counts), ctypes.c_double()
        _capi.call("fmtMeasureError", self._metric, *sides, sizes, len(sizes), error)
        return error.value


@dataclass(frozen=True)
class _Run:
    """All that a worker needs. It holds no path, and nothing of a framework."""

    compilation: tuple[Source, str, Target]
    arguments: list[Array]
    options: tuple[int, int, int]

    def __call__(self, choices: list[Array]) -> list[list[Array]]:
        program, options = _program.compile(*self.compilation), _capi.RunOptions(*self.options)
        return [program.run([*self.arguments, each], options)[0] for each in choices]


def _identify(point: dict[str, Any]) -> str:
    """A point is the same in a program for other shapes."""
    return json.dumps(point | {"elements": None, "bits": None}, sort_keys=True)


class _ChoosingEngine(Engine):
    """Gives each program its part of `trial`. Until there is one, it collects their points."""

    def __init__(self, options: Options, formats: Sequence[Format]) -> None:
        super().__init__(options, is_trial=True)
        self._target = replace(self._target, offer=to_json(list(formats)))
        self.trial: Array | None = None
        self.points: list[dict[str, Any]] = []
        self.collects = True
        self._known: dict[str, int] = {}
        self._places: dict[Program, Array] = {}
        self.intercept: Callable[[Program, Sequence[Any], int], list[Array] | None] | None = None
        """Sees each run, and may give its results."""

    def restart(self) -> None:
        """All trials draw the same random bits."""
        self._call_numbers = itertools.count()

    def choose(self, program: Program, trial: Array | None) -> Array:
        if program not in self._places:
            keys = list(map(_identify, program.choices))
            if self.collects:
                self._known |= {key: len(self.points) + at for at, key in enumerate(keys)}
                self.points += program.choices
            elif not self._known.keys() >= set(keys):
                warn("some calls run ops that the first did not, and the search leaves those out")
            self._places[program] = np.array([self._known.get(key, -1) for key in keys], int)
        places = self._places[program]
        # What the search leaves out is as under its policy: not tuned, and not kept.
        left_out = int(self._target.offer == "[]")
        chosen = np.ones(len(places)) if trial is None else np.append(trial, left_out)[places]
        return chosen.astype(np.int32)

    def run(
        self,
        program: Program,
        arguments: Sequence[Any],
        into: Sequence[Any] | None = None,
        number: int | None = None,
        place: Place | int | None = None,
        weights_key: Hashable = None,
    ) -> tuple[list[Any], Report]:
        number = self.number_call() if number is None else number
        choices = self.choose(program, self.trial)
        if self.intercept and not into and not isinstance(place, Place):
            results = self.intercept(program, arguments, number)
            if results is not None:
                return results, Report(program.layout, None, ())
        return super().run(program, [*arguments, choices], into, number, place)


def _align(array: Array) -> Array:
    aligned = allocate(array.shape, array.dtype)
    aligned[...] = array
    return aligned


class Trials:
    """With `formats`, a trial chooses among those. Without, it keeps some ops."""

    def __init__(
        self,
        subject: Subject,
        options: Options,
        formats: Sequence[Format] = (),
        executor: Executor | None = None,
    ) -> None:
        self._subject, self._executor = subject, executor
        engine = self._engine = _ChoosingEngine(options, formats)
        self._model = subject.emulate(engine)

        def before_call(number: int) -> None:
            # Bits are counted on the first call.
            engine.collects = number == 0 or not formats

        subject.measure(self._model, before_call)
        engine.warn_of_unused_rules()
        engine.collects = False
        self._runs = self._record_runs(options) if executor else []
        if any(len(runs) != 1 for runs in self._runs):
            self._executor = None
            warn(
                "executor= takes only a call that is one program on host tensors, so trials run here"
            )

    def _record_runs(self, options: Options) -> list[list[tuple[Program, _Run]]]:
        """Those of each call. Only now has a PyTorch model settled on its programs."""
        engine, runs = self._engine, list[list[tuple[Program, _Run]]]()

        def record(program: Program, arguments: Sequence[Any], number: int) -> None:
            settings = options.get("seed", 0), number, options.get("threads", 0)
            compilation = program.on(engine.choose_device(None)).compilation
            runs[-1].append((program, _Run(compilation, list(arguments), settings)))

        engine.intercept = record
        engine.restart()
        self._subject.measure(self._model, lambda _: runs.append([]))
        engine.intercept = None
        return runs

    @property
    def points(self) -> list[dict[str, Any]]:
        return self._engine.points

    @property
    def formats(self) -> list[dict[str, Any]]:
        """Each once, with its grade."""
        graded = (each for program in self._engine.programs for each in program.layout.formats)
        return list({each["document"]["name"]: each for each in graded}.values())

    def _measure(self, trial: Trial, made: Sequence[list[Array]] = ()) -> float:
        """`made` has the results of each call's program, if that has run already."""
        engine = self._engine

        def before_call(number: int) -> None:
            if made:
                engine.intercept = lambda *_: list(map(_align, made[number]))

        engine.trial = np.array(trial)
        engine.restart()
        return self._subject.measure(self._model, before_call)

    def measure(self, trials: Sequence[Trial]) -> Iterator[float]:
        if not self._executor:
            yield from map(self._measure, trials)
            return
        choose = self._engine.choose
        parts = [
            trials[at : at + _TRIALS_IN_A_TASK] for at in range(0, len(trials), _TRIALS_IN_A_TASK)
        ]
        futures = [
            [
                self._executor.submit(run, [choose(program, np.array(each)) for each in part])
                for [(program, run)] in self._runs
            ]
            for part in parts
        ]
        try:
            for part, calls in zip(parts, futures, strict=True):
                made = zip(*(each.result() for each in calls), strict=True)
                yield from map(self._measure, part, made)
        finally:
            for each in itertools.chain(*futures):
                each.cancel()


def check_metric(metric: Metric) -> None:
    if not callable(metric) and metric not in ("norm", "kl"):
        raise Error(
            f"metric= is {metric!r}; expected 'norm', 'kl', or a function of the reference and "
            "the result"
        )
