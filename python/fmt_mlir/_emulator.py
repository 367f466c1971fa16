"""What the front ends share: the options, the programs and the history of their runs."""

import dataclasses
import functools
import itertools
import operator
import os
import re
import threading
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from . import _capi, _policy, _program
from ._arrays import to_numpy
from ._capi import Array, EmulationWarning, Error
from ._formats import FormatLike
from ._policy import PolicyLike
from ._program import Program, Source
from ._report import Layout, Report

T = TypeVar("T")

_UNUSED_RULE = re.compile("the rule at .* matches |the model has no op that the format applies to")


def find_unused_rules(layouts: Iterable[Layout]) -> list[str]:
    """The warning about each rule that none of these programs has a use for."""
    first, *others = (
        {found[0]: text for text in layout.warnings if (found := _UNUSED_RULE.search(text))}
        for layout in layouts
    )
    return [text for rule, text in first.items() if all(rule in other for other in others)]


def get_other_warnings(layout: Layout) -> list[str]:
    return [text for text in layout.warnings if not _UNUSED_RULE.search(text)]


class Options(TypedDict, total=False):
    """The flags of fmt-run, as keywords."""

    format: "FormatLike | None"
    every_step: bool
    proxy: "Mapping[Any, FormatLike] | None"
    policy: "PolicyLike | None"
    counters: bool
    histogram: bool
    seed: int
    threads: int
    cpu: str


class Emulator:
    """Runs programs with one set of options. Several threads may use it at once."""

    def __init__(self, options: Options) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"unknown option {min(unknown)!r}; the options are {known}")
        self._policy = _policy.resolve(
            options.get("format"),
            options.get("every_step", False),
            options.get("proxy"),
            options.get("policy"),
        )
        self._target = _program.Target(
            options.get("cpu", "host"),
            options.get("counters", True),
            options.get("histogram", False),
        )
        if self._target.histogram and not self._target.counters:
            raise Error("histogram=True needs counters")
        self._seed, self._threads = options.get("seed", 0), options.get("threads", 0)
        if self._threads < 0:
            raise Error("threads= must be a number of threads, or 0 for one on each core")
        self._call_numbers = itertools.count()
        self._prepared: dict[Hashable, Any] = {}
        self._lock = threading.Lock()
        self.history: list[Report] = []

    @property
    def report(self) -> Report:
        """The report of the last call."""
        return self._get_history()[-1]

    @property
    def total(self) -> Report:
        """The sum of `history`."""
        # Reports of one program add up fastest.
        programs: dict[int, list[Report]] = {}
        for report in self._get_history():
            programs.setdefault(id(report._layout), []).append(report)
        add = functools.partial(functools.reduce, operator.add)
        sums = [add(reports) for reports in programs.values()]
        total = add(sums)
        if len(sums) > 1:
            unused = find_unused_rules(each._layout for each in sums)
            kept = unused + get_other_warnings(total._layout)
            total._layout = dataclasses.replace(total._layout, warnings=kept)
        return total

    def _get_history(self) -> list[Report]:
        if not self.history:
            raise Error("there is no report yet: nothing has run")
        return list(self.history)

    def _prepare_once(self, key: Hashable, prepare: Callable[[], T]) -> T:
        if key not in self._prepared:
            with self._lock:
                if key not in self._prepared:
                    self._prepared[key] = prepare()
        return self._prepared[key]

    def _compile(self, source: Source) -> Program:
        program = _program.compile(source, self._policy, self._target)
        failed = [
            f"{format['document']['name']} has grade C ({format['basis']}), so no number from it "
            "is valid"
            for format in program.layout.formats
            if format["grade"] == "C"
        ]
        for message in self._select_warnings(program.layout) + failed:
            warnings.warn(message, EmulationWarning, stacklevel=1)
        return program

    def _select_warnings(self, layout: Layout) -> list[str]:
        """Those to give as soon as a program is compiled."""
        return layout.warnings

    def _run(self, program: Program, arguments: Sequence[Array]) -> list[Array]:
        options = _capi.RunOptions(self._seed, next(self._call_numbers), self._threads)
        results, report = program.run(arguments, options)
        self.history.append(report)
        return results


def read_source(path: str | os.PathLike[str], entry: str = "") -> Source:
    text = Path(path).read_bytes().decode(errors="surrogateescape")
    return Source(text, os.fspath(path), entry)


class EmulatedModule(Emulator):
    """An MLIR module. It takes arrays by position or by name, and gives NumPy's by name."""

    def __init__(self, source: Source, options: Options) -> None:
        super().__init__(options)
        self._program = self._compile(source)

    def __call__(self, /, *args: Any, **kwargs: Any) -> dict[str, Array]:
        unbound = self._program.arguments[len(args) :]
        if missing := [name for name in unbound if name not in kwargs]:
            raise Error(f"no value for the argument {missing[0]!r}; got {sorted(kwargs)} by name")
        arguments = [to_numpy(value) for value in (*args, *(kwargs[name] for name in unbound))]
        return dict(zip(self._program.results, self._run(self._program, arguments), strict=True))
