"""What the front ends share: the programs of one set of options, and the history of their runs."""

import abc
import atexit
import itertools
import os
import threading
import weakref
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from . import _capi, _program
from ._arrays import to_numpy
from ._capi import Array, Error, warn
from ._options import Options, read_port, resolve
from ._program import Program, Source
from ._report import Report, add_up

T = TypeVar("T")


class Engine:
    """Compiles and runs programs with one set of options. Several threads may use it at once."""

    def __init__(self, options: Options, watch: str = "alarm") -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"unknown option {min(unknown)!r}; the options are {known}")
        self.options, self.port = options, read_port(options)
        self.policy = resolve(options, self.port)
        self._target = _program.Target(
            options.get("cpu", "host"),
            options.get("counters", True),
            options.get("histogram", False),
            watch,
        )
        if self._target.histogram and not self._target.counters:
            raise Error("histogram=True needs counters")
        self._seed, self._threads = options.get("seed", 0), options.get("threads", 0)
        if self._threads < 0:
            raise Error("threads= must be a number of threads, or 0 for one on each core")
        self._call_numbers = itertools.count()
        self.prepared: dict[Hashable, Any] = {}
        self.programs: list[Program] = []
        self._lock = threading.Lock()
        self._holds_warnings = False

    def prepare_once(self, key: Hashable, prepare: Callable[[], T]) -> T:
        if key not in self.prepared:
            with self._lock:
                if key not in self.prepared:
                    self.prepared[key] = prepare()
        return self.prepared[key]

    def compile(self, source: Source, *, is_whole: bool = True) -> Program:
        """Of a part of a model, the warnings about unused rules wait for `warn_of_unused_rules`."""
        program = _program.compile(source, self.policy.text, self._target)
        if self.options.get("explain"):
            print(program.explain(), end="")
        layout = program.layout
        held = () if is_whole else layout.get_unused_warnings().values()
        if not is_whole and not self.programs:
            self._holds_warnings = True
            _engines.add(self)
        self.programs.append(program)
        for message in layout.warnings:
            if message not in held:
                warn(message)
        for format in layout.formats:
            if format["grade"] == "C":
                name, basis = format["document"]["name"], format["basis"]
                warn(f"{name} has grade C ({basis}), so no number from it is valid")
        return program

    def warn_of_unused_rules(self) -> None:
        """Call it after a whole step, as a rule may be meant for one of its later programs."""
        if self._holds_warnings:
            self._holds_warnings = False
            first, *others = (each.layout.get_unused_warnings() for each in self.programs)
            for rule, message in first.items():
                if all(rule in other for other in others):
                    warn(message)

    def run(self, program: Program, arguments: Sequence[Array]) -> tuple[list[Array], Report]:
        options = _capi.RunOptions(self._seed, next(self._call_numbers), self._threads)
        return program.run(arguments, options)


_engines: "weakref.WeakSet[Engine]" = weakref.WeakSet()


@atexit.register
def _give_held_warnings() -> None:
    for engine in _engines:
        engine.warn_of_unused_rules()


class Emulator(abc.ABC):
    """What a user sees of an engine."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.history: list[Report] = []

    @property
    def report(self) -> Report:
        """The report of the last call."""
        return self._get_history()[-1]

    @property
    def total(self) -> Report:
        """The sum of `history`."""
        return add_up(self._get_history())

    def explain(self, /, *args: Any, **kwargs: Any) -> str:
        """The rule that each op has got so far. With arguments, this calls the model first."""
        if args or kwargs:
            self(*args, **kwargs)
        if not self._engine.programs:
            raise Error("there is nothing to explain yet; give explain() the model's arguments")
        return "\n".join(dict.fromkeys(each.explain() for each in self._engine.programs))

    @abc.abstractmethod
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any: ...

    def _get_history(self) -> list[Report]:
        if not self.history:
            raise Error("there is no report yet: nothing has run")
        self._engine.warn_of_unused_rules()
        return list(self.history)


def read_source(path: str | os.PathLike[str], entry: str = "") -> Source:
    text = Path(path).read_bytes().decode(errors="surrogateescape")
    return Source(text, os.fspath(path), entry)


class EmulatedModule(Emulator):
    """An MLIR module. It takes arrays by position or by name, and gives NumPy's by name."""

    def __init__(self, source: Source, engine: Engine) -> None:
        super().__init__(engine)
        if engine.port:
            raise Error(
                f"{source.name} has its types already, so dtype= and autocast= cannot change what "
                "it does; use format=, or export it in f16 and use proxy="
            )
        self._program, self._as_written = engine.compile(source), None
        if engine.options.get("compare"):
            plain = Engine({"counters": False, "threads": engine.options.get("threads", 0)})
            self._as_written = EmulatedModule(source, plain)

    def __call__(self, /, *args: Any, **kwargs: Any) -> dict[str, Array]:
        unbound = self._program.arguments[len(args) :]
        if missing := [name for name in unbound if name not in kwargs]:
            raise Error(f"no value for the argument {missing[0]!r}; got {sorted(kwargs)} by name")
        arguments = [to_numpy(value) for value in (*args, *(kwargs[name] for name in unbound))]
        results, report = self._engine.run(self._program, arguments)
        expected = self._as_written(*arguments).values() if self._as_written else None
        self.history.append(report._judge(results, expected))
        return dict(zip(self._program.results, results, strict=True))
