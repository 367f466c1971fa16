"""A module's text, and the machine code that it becomes."""

import contextlib
import copy
import ctypes
import functools
import json
import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _cache, _capi, _progress
from ._capi import Array, Diagnostic
from ._device import AnyArray, DeviceArray, Place, StartedRun, find_gpu, name_gpu
from ._formats import grade, to_json
from ._pending import Backlog, PendingReport
from ._report import Layout, Origin, Report

Type = tuple[tuple[int, ...], np.dtype[Any]]
"""A shape, in which an unknown size is negative, and a dtype."""

_HEX_BOOLEANS = re.compile(r'dense<"0x([0-9A-F]+)">( : tensor<((?:\d+x)+)i1>)')
_SMALL_FLOATS = re.compile(r"[<x](f\dE\dM\d[A-Z0-9]*)>")


@dataclass(frozen=True)
class Source:
    """A module as text. Messages and reports call it `name`."""

    text: str
    name: str
    entry: str = ""
    warnings: tuple[str, ...] = ()
    """What the exporter has to say."""

    def to_arguments(self) -> tuple[bytes, int, str, str]:
        """As the C library takes a module."""
        text = self.text.encode(errors="surrogateescape")
        return text, len(text), self.name, self.entry

    @staticmethod
    def from_exporter(text: str, name: str) -> "Source":
        """Takes what a newer MLIR printed. That gives each i1 a byte, and MLIR 22 a bit."""

        if unknown := set(_SMALL_FLOATS.findall(text)) - _capi.DTYPES.keys():
            raise _capi.Error(
                f"{name} uses the type {min(unknown)}, which MLIR 22 lacks; compute in float32, "
                "and round to such a format with a policy"
            )

        def pack(match: re.Match[str]) -> str:
            data = np.frombuffer(bytes.fromhex(match[1]), np.uint8)
            if data.size == math.prod(int(size) for size in match[3].split("x")[:-1]):
                data = np.packbits(data, bitorder="little")
            return f'dense<"0x{data.tobytes().hex().upper()}">{match[2]}'

        return Source(_HEX_BOOLEANS.sub(pack, text), name)


@dataclass(frozen=True)
class Target:
    cpu: str = "host"
    counters: bool = True
    histogram: bool = False
    watch: str = "none"
    """`alarm` or `origins`, as fmtCompile takes it."""
    vary_layout: bool = False
    """Whether other programs may share the code."""
    shares: str | None = None
    """The resolved policy of the program whose code this one runs, with a layout of its own."""
    direction: str | None = None
    """`forward` or `backward`, for only that pass of a module that has both."""
    device: str = "cpu"
    absorption: bool = False
    offer: str | None = None
    """The JSON of fmtCompile's key."""
    histories: bool = False
    """Whether the caller keeps those of delayed scaling."""
    frozen: bool = False
    """Whether the work on the weights is set apart, for `Program.freeze`."""


class Program:
    """Linked machine code. Several threads may run it at once."""

    def __init__(
        self,
        load: Callable[[ctypes.c_void_p], bytes],
        source: Source,
        policy: str,
        target: Target,
        started: float,
    ) -> None:
        """`load` sets a handle, and answers as fmtProgramLoad does."""
        self._source, self._policy, self._target = source, policy, target
        self._handle = ctypes.c_void_p()
        self._variants: dict[Target, Program] = {}
        self._is_suspect = True
        """Whether its next call on a GPU waits: the first does, and one after an infinity or NaN."""
        info = json.loads(load(self._handle))
        _capi.destroy_with(self, "fmtProgramDestroy", self._handle)
        self.arguments: list[str] = [port["name"] for port in info["arguments"]]
        self.choices: list[dict[str, Any]] = info["choices"] or []
        """With an offer, what each element of a further argument decides."""
        self.histories: list[dict[str, Any]] = info["histories"]
        """If there are any, a further argument and a further result have an element for each."""
        self.frozen: list[int] = info["frozen"]
        """The positions of the arguments that `freeze` takes as they are."""
        if target.offer or self.histories:
            self.arguments.pop()
        self._result_dtypes = [_capi.DTYPES[port["dtype"]] for port in info["results"]]
        self._result_ports = info["results"][:-1] if self.histories else info["results"]
        self.results: list[str] = [port["name"] for port in self._result_ports]
        self.arena_bytes: int = info["arena_bytes"]
        formats = [grade(to_json(document)) for document in info["formats"]]
        seconds = {source.name: time.perf_counter() - started}
        self.layout = Layout(seconds, formats, info["sites"], [*source.warnings, *info["warnings"]])
        diagnostics = Diagnostic._read(info["diagnostics"])
        self.unused = {each.subject: each.text for each in diagnostics if each.kind == "unused"}
        """The warning about each rule or proxy that the program has no use for."""

    @property
    def result_types(self) -> list[Type]:
        return [(tuple(port["shape"]), _capi.DTYPES[port["dtype"]]) for port in self._result_ports]

    @property
    def compilation(self) -> tuple[Source, str, Target]:
        """What `compile` takes to give this program."""
        return self._source, self._policy, self._target

    def explain(self) -> str:
        """A table of the rule that each op gets."""
        table = _capi.call("fmtExplain", *self._source.to_arguments(), self._policy)
        return table.decode(errors="replace")

    def _get_variant(self, **changes: Any) -> "Program":
        target = replace(self._target, **changes)
        if target not in self._variants:
            self._variants[target] = compile(self._source, self._policy, target)
        return self._variants[target]

    def on(self, device: str) -> "Program":
        """The same model, compiled for `device`."""
        return self if device == self._target.device else self._get_variant(device=device)

    def freeze(self, arguments: Sequence[Array], options: _capi.RunOptions) -> "Program":
        """This program, for calls whose weights have the values that they have in `arguments`."""
        frozen, tensors, handle = copy.copy(self), _capi.borrow(arguments), ctypes.c_void_p()
        _capi.call("fmtProgramFreeze", self._handle, tensors, len(tensors), options, handle)
        frozen._handle = handle
        _capi.destroy_with(frozen, "fmtProgramDestroy", handle)
        return frozen

    def _read_report(self, table: bytes, found: bytes, seconds: float) -> Report:
        listed = json.loads(found)
        origins = listed and [Origin(**each) for each in listed]
        counts = self.layout.read_counts(table) if self._target.counters else None
        report = Report(self.layout, counts, (seconds,), origins)
        if name := name_gpu(self._target.device):
            report._devices = frozenset([name])
        return report

    def _lacks_origins(self, report: Report) -> bool:
        return report._origins is None and self._target.counters and self._target.watch == "alarm"

    def _find_origins(self, report: Report, run_again: Callable[["Program"], Report]) -> None:
        if not self._lacks_origins(report):
            return
        try:
            started = time.perf_counter()
            known = len(self._variants)
            finder = self._get_variant(
                histogram=False, absorption=False, frozen=False, watch="origins"
            )
            if len(self._variants) > known:
                report._add_wait(time.perf_counter() - started)
            report._origins = run_again(finder).origins
        except _capi.Error as error:
            _capi.warn(f"only overflows are listed as origins, because {error}")

    def run(
        self,
        arguments: Sequence[Array],
        options: _capi.RunOptions,
        into: Sequence[Array] | None = None,
    ) -> tuple[list[Array], Report]:
        """The results are written `into` dense arrays, if there are any."""
        tensors, found = _capi.borrow(arguments), _capi.Bytes()
        results = _capi.borrow(into) if into else (_capi.Tensor * len(self._result_dtypes))()
        assert len(results) == len(self._result_dtypes)
        function = "fmtProgramRunInto" if into else "fmtProgramRunWatched"
        started = time.perf_counter()
        table = _capi.call(function, self._handle, tensors, len(tensors), options, results, found)
        seconds = time.perf_counter() - started
        arrays = list(into) if into else [_capi.adopt(result) for result in results]
        report = self._read_report(table, found.take(), seconds)
        self._find_origins(report, lambda finder: finder.run(arguments, options)[1])
        return arrays, report

    def _finish(self, run: StartedRun, *, is_late: bool) -> Report:
        report = self._read_report(*run.finish())
        is_watched = self._target.counters and self._target.watch != "none"
        is_suspect = is_watched and (report._origins != [] or report.totals["nan"] > 0)
        self._is_suspect, report._is_unread = is_suspect, is_suspect and is_late
        return report

    def start(
        self,
        arguments: Sequence[AnyArray],
        options: _capi.RunOptions,
        place: Place,
        into: Sequence[DeviceArray] | None = None,
        backlog: Backlog | None = None,
    ) -> tuple[list[DeviceArray], Report]:
        """As `run`, for arrays that stay on a GPU. Without a `backlog`, it waits.

        To find origins takes a second run, while the arguments are still as they were.
        """
        arrays = list(map(place.take, arguments))
        run = StartedRun(self._handle, arrays, options, place, self._result_dtypes, into)
        if backlog and not self._is_suspect:
            report: Report = PendingReport(functools.partial(self._finish, run, is_late=True))
            backlog.add(run.is_done, report)
        else:
            report = self._finish(run, is_late=False)
            self._find_origins(report, lambda finder: finder.start(arrays, options, place)[1])
        return run.take_results(), report


@functools.lru_cache(maxsize=32)
def compile(source: Source, policy: str, target: Target) -> Program:
    """Compiles, unless the program is in memory or on disk. `policy` is a resolved one."""
    started = time.perf_counter()

    def load(function: str, *arguments: object) -> Program:
        call = functools.partial(_capi.call, function, *arguments)
        return Program(call, source, policy, target, started)

    if target.shares:
        shared = compile(source, target.shares, replace(target, vary_layout=True, shares=None))
        return load("fmtProgramShare", shared._handle, *source.to_arguments(), policy)

    find_gpu(target.device)
    path = _cache.get_path(source, policy, target, _capi.call("fmtCpuDescribe", target.cpu))
    if path:
        # A missing or damaged file is compiled again.
        with contextlib.suppress(OSError, _capi.Error):
            code = _cache.read(path)
            return load("fmtProgramLoad", code, len(code))

    options = _capi.CompileOptions(target.cpu.encode(), target.counters, target.histogram)
    keys = {"watch": target.watch, "vary_layout": target.vary_layout, "pass": target.direction}
    keys |= {"absorption": target.absorption, "offer": json.loads(target.offer or "null")}
    keys |= {"device": target.device, "histories": target.histories, "frozen": target.frozen}
    request = to_json(json.loads(policy) | keys)
    part = f"the {target.direction} pass of " if target.direction else ""
    with _progress.showing(f"compiling {part}{source.name}"):
        code = _capi.call("fmtCompile", *source.to_arguments(), request, options)
    if path:
        _cache.write(path, code)
    return load("fmtProgramLoad", code, len(code))
