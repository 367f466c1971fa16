"""What the front ends share: the programs of one set of options, and the history of their runs."""

import abc
import atexit
import contextlib
import dataclasses
import itertools
import os
import threading
import time
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from . import _capi, _program, _progress
from ._amax_history import AmaxHistory
from ._arrays import to_numpy
from ._capi import Array, Error, warn
from ._device import AnyArray, Place, choose_device, choose_gpu, find_gpu, get_place, list_gpus
from ._frozen import FrozenWeights
from ._history import History
from ._locks import make_lock
from ._options import Options, read_port, resolve
from ._pending import Backlog
from ._program import Program, Source
from ._report import Report, add_up

T = TypeVar("T")

MAX_VARIANTS = 64
"""How many programs one function or graph keeps in memory, each for other shapes or types."""


class Engine:
    """Compiles and runs programs with one set of options. Several threads may use it at once."""

    def __init__(
        self, options: Options, *, is_trial: bool = False, shares: str | None = None
    ) -> None:
        """A trial looks for no origins, and does not depend on earlier calls.

        `shares` is that of each program's Target.
        """
        if unknown := options.keys() - Options.__optional_keys__:
            known = ", ".join(Options.__annotations__)
            raise TypeError(f"unknown option {min(unknown)!r}; the options are {known}")
        self.options, self.port, self.is_trial = options, read_port(options), is_trial
        self.policy = resolve(options, self.port)
        self._target = _program.Target(
            options.get("cpu", "host"),
            options.get("counters", True),
            options.get("histogram", False),
            "none" if is_trial else "alarm",
            shares=shares,
            absorption=bool(options.get("absorption")),
            histories=not is_trial,
        )
        self.amax_history = AmaxHistory()
        if options.get("frozen") not in (None, False, True):
            raise Error("frozen= must be True or False")
        self._frozen = FrozenWeights() if options.get("frozen") and not is_trial else None
        for option in "histogram", "absorption":
            if options.get(option) and not self._target.counters:
                raise Error(f"{option}=True needs counters")
        self._seed, self._threads = options.get("seed", 0), options.get("threads", 0)
        if self._threads < 0:
            raise Error("threads= must be a number of threads, or 0 for one on each core")
        limit = options.get("history")
        if limit is not None and (type(limit) is not int or limit < 1):
            raise Error("history= must be the number of reports to keep, from 1 up, or None")
        find_gpu(self.choose_device(None))
        self._backlog = Backlog()
        self._call_numbers = itertools.count()
        self._prepared: dict[Hashable, OrderedDict[Hashable, Any]] = {}
        self._programs: weakref.WeakValueDictionary[int, Program] = weakref.WeakValueDictionary()
        self._lock = make_lock()
        self._holds_warnings = False
        self._waits: dict[int, float] = {}

    @property
    def programs(self) -> list[Program]:
        """Those that are still in memory."""
        return list(self._programs.copy().values())

    def prepare_once(self, key: tuple[Hashable, ...], prepare: Callable[[], T]) -> T:
        """`key` starts with a function or a graph, of which the last variants are kept."""
        variants = self._prepared.setdefault(key[0], OrderedDict())
        with contextlib.suppress(KeyError):
            variants.move_to_end(key)
            return variants[key]
        with self._lock:
            if key not in variants:
                with self.preparing():
                    variants[key] = prepare()
                if len(variants) > MAX_VARIANTS:
                    variants.popitem(last=False)
            return variants[key]

    @contextlib.contextmanager
    def preparing(self) -> Iterator[None]:
        """Around the export and compilation of a program."""
        started = time.perf_counter()
        with _progress.showing("preparing a program"):
            yield
        self.add_wait(time.perf_counter() - started)

    def add_wait(self, seconds: float) -> None:
        """Counts as compile time in the report of this thread's next run."""
        thread = threading.get_ident()
        self._waits[thread] = self._waits.get(thread, 0) + seconds

    def take_wait(self) -> float:
        return self._waits.pop(threading.get_ident(), 0)

    def choose_device(self, gpu: int | None) -> str:
        """That of a call whose tensors are on `gpu`, or on the host."""
        return choose_device(self.options.get("device"), gpu)

    def _compile(
        self, source: Source, direction: str | None, gpu: int | None, may_freeze: bool = False
    ) -> Program:
        device, frozen = self.choose_device(gpu), bool(may_freeze and self._frozen)
        target = dataclasses.replace(
            self._target, direction=direction, device=device, frozen=frozen
        )
        return _program.compile(source, self.policy.text, target)

    def compile_backward(self, source: Source, gpu: int | None = None) -> Program:
        """Compiling the forward pass has given the warnings of both."""
        return self._compile(source, "backward", gpu)

    def compile(
        self,
        source: Source,
        *,
        is_whole: bool = True,
        direction: str | None = None,
        gpu: int | None = None,
        may_freeze: bool = False,
    ) -> Program:
        """Of a part of a model, the warnings about unused rules wait for `warn_of_unused_rules`.

        `gpu` is where its tensors will probably be. If they are not, `run` compiles again.
        `may_freeze` says that the weights will be the caller's own arrays, and no copies.
        """
        program = self._compile(source, direction, gpu, may_freeze)
        if self.options.get("explain"):
            _progress.make_room()
            print(program.explain(), end="")
        layout = program.layout
        held = () if is_whole else program.unused.values()
        if not is_whole and not self._programs:
            self._holds_warnings = True
            _engines.add(self)
        self._programs[id(program)] = program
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
        if self._holds_warnings and (programs := self.programs):
            self._holds_warnings = False
            first, *others = (each.unused for each in programs)
            for rule, message in first.items():
                if all(rule in other for other in others):
                    warn(message)

    def number_call(self) -> int:
        """Each number has its own random bits."""
        return next(self._call_numbers)

    def _run_on_host(
        self,
        program: Program,
        arguments: Sequence[AnyArray],
        options: _capi.RunOptions,
        place: Place,
        into: Sequence[Any] | None,
    ) -> tuple[list[Any], Report]:
        """For tensors on a GPU under `device="cpu"`."""
        results, report = program.run(list(map(np.asarray, arguments)), options)
        if not into:
            return list(map(place.take, results)), report
        for target, result in zip(into, results, strict=True):
            target[...] = result
        return list(into), report

    def run(
        self,
        program: Program,
        arguments: Sequence[Any],
        into: Sequence[Any] | None = None,
        number: int | None = None,
        place: Place | int | None = None,
        weights_key: Hashable = None,
    ) -> tuple[list[Any], Report]:
        """The results are where the arrays are, or at `place`.

        That may also be the number of the GPU from which the arguments were copied to the host.
        `weights_key` is as FrozenWeights takes it.
        """
        self._backlog.settle()
        number = self.number_call() if number is None else number
        options = _capi.RunOptions(self._seed, number, self._threads)
        place = get_place([*arguments, *(into or ())]) if place is None else place
        device = self.choose_device(place.gpu if isinstance(place, Place) else place)
        program, results = program.on(device), list[Any]()
        if histories := program.histories:
            past = self.amax_history._read(histories)
            arguments = [*arguments, past]
            into = into and [*into, place.take(past) if isinstance(place, Place) else past.copy()]
        if not isinstance(place, Place):
            if self._frozen and program.frozen:
                program = self._frozen.get_program(program, arguments, options, weights_key)
            results, report = program.run(arguments, options, into)
        elif device == "cpu":
            results, report = self._run_on_host(program, arguments, options, place, into)
        else:
            _engines.add(self)
            backlog = None if self.options.get("wait") else self._backlog
            results, report = program.start(arguments, options, place, into, backlog)
        if histories:
            self.amax_history._record(histories, np.asarray(results.pop()))
        report._add_wait(self.take_wait())
        return results, report

    def warn_of_failed_calls(self) -> None:
        """Waits for those on a GPU whose reports no one has read."""
        try:
            self._backlog.settle(waits=True)
        except Error as error:
            warn(str(error))


_engines: "weakref.WeakSet[Engine]" = weakref.WeakSet()


@atexit.register
def _give_held_warnings() -> None:
    for engine in _engines:
        engine.warn_of_failed_calls()
        engine.warn_of_unused_rules()


class Emulator(abc.ABC):
    """What a user sees of an engine."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._history: list[Report] = History(engine.options.get("history"))
        self._wait: Callable[[], None] | None = None
        """Returns once a framework has run the calls that it has only started."""

    @property
    def history(self) -> list[Report]:
        """The report of each call."""
        if self._wait:
            self._wait()
        if isinstance(self._history, History):
            self._history.drop_failed()
        return self._history

    @history.setter
    def history(self, reports: list[Report]) -> None:
        if self._wait:
            self._wait()
        self._history = reports

    def _get_own_history(self) -> History:
        """A user may have put a plain list in its place."""
        if not isinstance(self._history, History):
            reports, self._history = self._history, History()
            self._history += reports
        return self._history

    @property
    def report(self) -> Report:
        """The report of the last call."""
        return self._get_history()[-1]

    @property
    def total(self) -> Report:
        """The sum of `history`, and of the reports that `history=` has dropped from it."""
        return add_up([*getattr(self.history, "earlier", ()), *self._get_history()])

    @property
    def amax_history(self) -> AmaxHistory:
        """What delayed scaling has kept of the calls so far."""
        if self._wait:
            self._wait()
        return self._engine.amax_history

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
        return self.history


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
        self._program, self._as_written = engine.compile(source, may_freeze=True), None
        if engine.options.get("compare"):
            threads, device = engine.options.get("threads", 0), engine.options.get("device")
            plain = Engine({"counters": False, "threads": threads, "device": device})
            self._as_written = EmulatedModule(source, plain)

    def __call__(self, /, *args: Any, **kwargs: Any) -> dict[str, Array]:
        unbound = self._program.arguments[len(args) :]
        if twice := [name for name in self._program.arguments[: len(args)] if name in kwargs]:
            raise Error(f"the argument {twice[0]!r} is given both by position and by name")
        if missing := [name for name in unbound if name not in kwargs]:
            raise Error(f"no value for the argument {missing[0]!r}; got {sorted(kwargs)} by name")
        given = [*args, *(kwargs[name] for name in unbound)]
        gpu = choose_gpu(list_gpus(given))
        results, report = self._engine.run(self._program, list(map(to_numpy, given)), place=gpu)
        expected = self._as_written(*given).values() if self._as_written else None
        self.history.append(report._judge(results, expected))
        return dict(zip(self._program.results, results, strict=True))
