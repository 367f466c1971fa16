"""`blame` and `tune`. The C library chooses the trials, and says what they come to."""

import contextlib
import ctypes
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, Unpack

from . import _capi, _progress
from ._capi import Error, warn
from ._emulator import Engine
from ._formats import Format, FormatLike, as_format, to_json
from ._front_ends import PathLike, read_call, refuse_emulated
from ._options import Options, read_port
from ._policy import Policy
from ._program import Program, Source
from ._report import frame_page
from ._trials import Metric, Subject, Trials, check_metric

Arguments: TypeAlias = Sequence[Any] | Mapping[str, Any]


@dataclass(frozen=True, repr=False)
class _Result:
    met: bool
    """Whether the policy is within the budget."""
    complete: bool
    """False after Ctrl-C."""
    _forms: dict[str, Any] = field(compare=False)

    @property
    def trials(self) -> int:
        return self._forms["json"]["trials"]

    @property
    def warnings(self) -> list[str]:
        return list(self._forms["json"]["warnings"])

    def to_dict(self) -> dict[str, Any]:
        """What `fmt-lab` prints with `--json`."""
        return json.loads(json.dumps(self._forms["json"]))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a page if `path` ends in `.html`, JSON for `.json`, and else the policy."""
        suffix, document = Path(path).suffix.lower(), self._forms["json"]
        if suffix in (".html", ".json"):
            text = self._forms["html"] if suffix == ".html" else json.dumps(document, indent=2)
            _capi.write_text(path, text)
        elif document["policy"] is None:
            raise Error(
                f"{path}: there is no policy without max_error=; name an .html or .json file"
            )
        else:
            Policy(document["policy"]).save(path)

    def __repr__(self) -> str:
        return self._forms["text"]

    def _repr_html_(self) -> str:
        return frame_page(self._forms["html"])


@dataclass(frozen=True)
class BlameEntry:
    name: str
    location: str
    alone: float
    """The error when only this rounds."""
    without: float
    """The error when all others round."""
    measured: bool
    """False for an estimate."""


@dataclass(frozen=True, repr=False)
class Blame(_Result):
    error: float
    entries: list[BlameEntry]
    """The largest `alone` comes first, and ties are in program order."""
    policy: Policy | None
    policy_error: float | None


@dataclass(frozen=True)
class TunedPoint:
    bits: float
    error: float
    policy: Policy


@dataclass(frozen=True, repr=False)
class Tuned(_Result):
    policy: Policy
    error: float
    bits: float
    held_out_error: float | None
    frontier: list[TunedPoint]
    """The measured points that no other beats, by rising bits."""


def _to_float(value: Any) -> float | None:
    """JSON spells an infinity as text."""
    return None if value is None else float(value)


class _QuietEngine(Engine):
    """The trials have given the model's warnings, and a found rule may well hide a later one."""

    def compile(
        self,
        source: Source,
        *,
        is_whole: bool = True,
        direction: str | None = None,
        gpu: int | None = None,
        may_freeze: bool = False,
    ) -> Program:
        return self._compile(source, direction, gpu)


class _Search:
    def __init__(self, model: Any, metric: Metric, given: Mapping[str, Any]) -> None:
        """`given` are keywords of `emulate`."""
        refuse_emulated(model)
        check_metric(metric)
        self._model, self._metric = model, metric
        options: Any = dict(given)
        keys = "entry", "static_argnums", "static_argnames", "weight_argnums"
        self._settings = {key: options.pop(key) for key in keys if key in options}
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(
                f"{min(unknown)!r} is a keyword neither of this function nor of fm.emulate"
            )
        # A search counts nothing, and compares by itself.
        unused = {"counters": False, "histogram": False, "absorption": False, "compare": False}
        self.options: Options = options | unused | {"history": 1}
        Engine(self.options)
        self._handle: ctypes.c_void_p | None = None
        name = getattr(metric, "__name__", None) or str(metric)
        self._context: dict[str, Any] = {"model": self._get_name(), "metric": name, "formats": []}

    def _read(self, batches: Iterable[Arguments], kwargs: Mapping[str, Any] | None) -> Subject:
        calls = [read_call(each, kwargs) for each in batches]
        return Subject(self._model, calls, self._metric, self._settings)

    def _create(self, request: dict[str, Any]) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        policy = Policy(self.options.get("policy"))._resolved
        _capi.call("fmtSearchCreate", to_json(request | {"policy": policy}), handle)
        _capi.destroy_with(self, "fmtSearchDestroy", handle)
        return handle

    def _try(self, trials: Trials, activity: _progress.Activity) -> None:
        errors: list[float] = []

        def step() -> list[list[int]]:
            told = (ctypes.c_double * len(errors))(*errors)
            errors.clear()
            return json.loads(_capi.call("fmtSearchStep", self._handle, told, len(told)))

        count = 0
        try:
            while asked := step():
                for error in trials.measure(asked):
                    errors.append(error)
                    activity.label = f"trial {(count := count + 1)}"
        finally:
            step()

    def _search(self, request: dict[str, Any], subject: Subject, executor: Executor | None) -> None:
        trials = Trials(subject, self.options, request.get("formats", ()), executor)
        self._context["formats"] = trials.formats
        self._handle = self._create(request | {"points": trials.points})
        with _progress.showing("trial 1") as activity:
            self._try(trials, activity)

    def _describe(self) -> Any:
        """The best result so far, or None."""
        context = to_json(self._context)
        return self._handle and json.loads(_capi.call("fmtSearchDescribe", self._handle, context))

    def _measure_alone(self, subject: Subject, held_out: Callable[[], Subject] | None) -> None:
        if (policy := self._describe()["json"]["policy"]) is None:
            return
        options = self.options | {"policy": policy}
        try:
            with _progress.showing("measuring the policy"):
                alone = subject.emulate(_QuietEngine(options, is_trial=True))
                self._context["error"] = repr(subject.measure(alone))
                if held_out:
                    self._context["held_out_error"] = repr(held_out().measure(alone))
        except KeyboardInterrupt:
            warn("the search has ended, but the last check of its policy was interrupted")
            raise

    def _choose_other_via(self) -> "_Search | None":
        """No rule undoes what a model does because it sees f16, such as to clamp."""
        port, document = read_port(self.options), Policy(self.options.get("policy")).to_dict()
        if not port or port.via != "float16" or self.options.get("via") or "via" in document:
            return None
        given = self._settings | self.options | {"policy": document | {"via": "bf16"}}
        return _Search(self._model, self._metric, given)

    def run(
        self,
        request: dict[str, Any],
        batches: Iterable[Arguments],
        held_out: Sequence[Arguments],
        kwargs: Mapping[str, Any] | None,
        executor: Executor | None,
    ) -> dict[str, Any]:
        """Gives what fmtSearchDescribe answers."""
        self._create(request)
        if executor is not None and not hasattr(executor, "submit"):
            raise Error(f"executor= takes a concurrent.futures.Executor, but got {executor!r}")
        is_blame = "by" in request
        with (
            contextlib.suppress(KeyboardInterrupt),
            _progress.showing("blame" if is_blame else "tune"),
        ):
            subject = self._read(batches, kwargs)
            self._context["non_finite_reference"] = subject.count_non_finite()
            self._search(request, subject, executor)
            self._measure_alone(
                subject, (lambda: self._read(held_out, kwargs)) if held_out else None
            )
            if (
                is_blame
                and not self._describe()["json"]["met"]
                and (other := self._choose_other_via())
            ):
                other._search(request, subject, executor)
                other._measure_alone(subject, None)
                if (found := other._describe()["json"])["met"]:
                    self._context["cure"] = found
        if not (forms := self._describe()):
            raise KeyboardInterrupt
        for message in forms["json"]["warnings"]:
            warn(message)
        return forms

    def _get_name(self) -> str:
        if isinstance(self._model, str | os.PathLike):
            return os.fspath(self._model)
        return getattr(self._model, "__name__", type(self._model).__name__)


def _list_batches(name: str, batches: Iterable[Arguments]) -> list[Arguments]:
    if isinstance(batches, Mapping) or hasattr(batches, "shape"):
        raise Error(f"{name}= takes a list with the arguments of each call, as in [(x,), (y,)]")
    return list(batches)


def blame(
    model: PathLike | Callable[..., Any],
    args: Arguments = (),
    /,
    *,
    kwargs: Mapping[str, Any] | None = None,
    batches: Iterable[Arguments] = (),
    metric: Metric = "norm",
    by: Literal["line", "layer", "site"] = "line",
    max_error: float | None = None,
    executor: Executor | None = None,
    **options: Unpack[Options],
) -> Blame:
    """Ranks a model's lines, layers or sites by the error that their roundings cause.

        print(fm.blame(model, [ids], dtype="f16", max_error=0.01))

    `args` are the model's arguments by position or by name, and `batches` those of further calls.
    `metric` is `"norm"`, `"kl"`, or a function of the reference and the result. The other options
    are those of `emulate`. With `max_error`, the result's `policy` keeps as little as it can in f32.
    """
    request = {"by": by, "max_error": _to_float(max_error)}
    calls = [args, *_list_batches("batches", batches)]
    forms = _Search(model, metric, options).run(request, calls, (), kwargs, executor)
    found = forms["json"]
    entries = [
        BlameEntry(x["name"], x["location"], float(x["alone"]), float(x["without"]), x["measured"])
        for x in found["entries"]
    ]
    policy = found["policy"] and Policy(found["policy"])
    common = found["met"], found["complete"], forms
    return Blame(*common, float(found["error"]), entries, policy, _to_float(found["policy_error"]))


def tune(
    model: PathLike | Callable[..., Any],
    args: Arguments = (),
    /,
    *,
    formats: Iterable[FormatLike],
    max_error: float | None = None,
    max_bits: float | None = None,
    match: Mapping[str, Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    batches: Iterable[Arguments] = (),
    held_out: Iterable[Arguments] = (),
    metric: Metric = "norm",
    executor: Executor | None = None,
    **options: Unpack[Options],
) -> Tuned:
    """Chooses one of `formats` for each operand of each contraction, or of what `match` selects.

        fm.tune(model, [ids], formats=["nvfp4", "mxfp8_e4m3", "bf16"], max_error=0.05, metric="kl")

    It looks for the fewest bits within `max_error`, or the least error within `max_bits`. The calls
    of `held_out` only check the result. The rest is as for `blame`.
    """
    if isinstance(formats, str | Format):
        raise Error("formats= takes a list, as in formats=['nvfp4', 'bf16']")
    if not isinstance(match, Mapping | None):
        raise Error("match= takes the keys of a rule's match, as in match={'module': '*.mlp'}")
    search = _Search(model, metric, options)
    selection = {"match": {"op": "contraction", **(match or {})}, "inputs": "f32"}
    search.options["policy"] = Policy(options.get("policy"))._after(Policy(rules=[selection]))
    request = {
        "formats": list(map(as_format, formats)),
        "max_error": _to_float(max_error),
        "max_bits": _to_float(max_bits),
    }
    calls = [args, *_list_batches("batches", batches)]
    forms = search.run(request, calls, _list_batches("held_out", held_out), kwargs, executor)
    found = forms["json"]
    frontier = [
        TunedPoint(x["bits"], float(x["error"]), Policy(x["policy"])) for x in found["frontier"]
    ]
    return Tuned(
        *(found["met"], found["complete"], forms),
        *(Policy(found["policy"]), float(found["error"]), found["bits"]),
        _to_float(found["held_out_error"]),
        frontier,
    )
