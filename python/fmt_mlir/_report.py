"""What runs of a model found. The C library renders it, as it does for fmt-run."""

import copy
import functools
import html
import json
import math
import operator
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _capi
from ._capi import Array, Error
from ._compare import Difference, count_changed, count_non_finite

if TYPE_CHECKING:
    import pandas

COUNTS = ("total", "underflow", "subnormal", "overflow", "nan", "inexact")
# After the counts come the terms that were cut or absorbed, and perhaps a histogram.
_COLUMNS = len(COUNTS) + 1
# That starts with the zeros and the values that are not finite.
_FIRST_EXPONENT_COLUMN, _MIN_EXPONENT = _COLUMNS + 2, -160


def count_losses(counts: dict[str, int]) -> int:
    return counts["underflow"] + counts["overflow"] + counts["nan"]


def frame_page(page: str) -> str:
    """The frame keeps a page's styles and scripts apart from a notebook's."""
    return (
        '<iframe sandbox="allow-scripts" style="width: 100%; height: 40em; border: 0" '
        f'srcdoc="{html.escape(page)}"></iframe>'
    )


@dataclass(frozen=True)
class Site:
    """One place where a model rounds. What is not known is empty."""

    id: int
    name: str
    location: str
    op: str
    role: str
    format: str
    counts: dict[str, int]
    tensor: str = ""
    accumulator: dict[str, dict[str, Any]] | None = None

    @property
    def losses(self) -> int:
        """The values lost to underflow, overflow and NaN together."""
        return count_losses(self.counts)


@dataclass(frozen=True)
class Origin:
    """A place that made infinities from finite values, or NaNs from values that were not NaN."""

    kind: str
    """`overflow` for a rounding, else `infinity` or `nan`."""
    name: str
    location: str
    count: int


@dataclass(frozen=True, eq=False)
class Layout:
    """The part of a report that all runs of a program share."""

    compile_seconds: dict[str, float]
    formats: list[dict[str, Any]]
    sites: list[dict[str, Any]]
    warnings: list[str]

    def read_counts(self, table: bytes) -> Array:
        counts = np.frombuffer(table, np.uint64)
        return counts.reshape(len(self.sites), -1 if self.sites else _COLUMNS)

    def describe(self) -> dict[str, Any]:
        """A report of no run, as the C library takes it."""
        return vars(self) | {"model": ", ".join(self.compile_seconds), "compile_s": 0, "run_s": []}

    @functools.lru_cache(maxsize=256)  # noqa: B019 (each step merges the same few again)
    def merge(self, other: "Layout") -> tuple["Layout", list[int]]:
        """The sites of both, with this one's first, and where each of the other's is."""
        both = (json.dumps(each.describe()) for each in (self, other))
        merged = json.loads(_capi.call("fmtReportMerge", *both))
        placed = zip(other.sites, merged["places"], strict=True)
        sites = self.sites + [site for site, place in placed if place >= len(self.sites)]
        seconds = other.compile_seconds | self.compile_seconds
        return Layout(seconds, merged["formats"], sites, merged["warnings"]), merged["places"]


@functools.lru_cache(maxsize=256)
def _find_absorbing(layout: Layout) -> Array:
    """Whether the last counter of each site holds the terms that it absorbed."""
    return np.array(["absorption" in site for site in layout.sites], bool)


class Report:
    """The counts of one or more runs. Reports can be pickled, and add up with `+` and `sum`."""

    # A report of an earlier release unpickles without these.
    _origins: list[Origin] | None = None
    _difference: Difference | None = None
    _non_finite: int | None = None
    _changed: int | None = None
    _waited = 0.0
    """How long its calls took to trace, export and compile."""
    _devices: frozenset[str] = frozenset()
    """The GPUs that they ran on."""
    _is_unread = False
    """Whether one had infinities or NaNs, and returned before its results could be searched."""

    def __init__(
        self,
        layout: Layout,
        counts: Array | None,
        seconds: tuple[Any, ...],
        origins: list[Origin] | None = None,
    ) -> None:
        self._layout, self._counts, self._origins = layout, counts, origins
        self.run_seconds = seconds

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"run_seconds": self.run_seconds}

    @classmethod
    def _of_nothing(cls) -> "Report":
        """That of a call in which no program ran."""
        return cls(Layout({}, [], [], []), np.zeros((0, _COLUMNS), np.uint64), (), [])

    @property
    def error(self) -> float | None:
        """With `compare=True`, the relative 2-norm over the float results."""
        return self._difference.relative if self._difference else None

    @property
    def origins(self) -> list[Origin]:
        """In program order, each place that made an infinity or a NaN."""
        if self._origins is not None:
            return list(self._origins)
        self._get_table()
        return [Origin(**each) for each in self.to_dict()["origins"]]

    @property
    def verdict(self) -> str:
        """Whether the results are usable, the cause if not, and what to try. It fits one screen."""
        return self._render("verdict")

    @property
    def details(self) -> str:
        """All that fmt-run prints."""
        return self._render("summary")

    @property
    def totals(self) -> dict[str, int]:
        return {name: int(column.sum()) for name, column in self._get_columns().items()}

    @property
    def sites(self) -> list[Site]:
        columns = {name: column.tolist() for name, column in self._get_columns().items()}
        return [
            Site(
                id=index,
                counts={name: column[index] for name, column in columns.items()},
                **{key: value for key, value in site.items() if key != "absorption"},
            )
            for index, site in enumerate(self._layout.sites)
        ]

    @property
    def histogram(self) -> dict[int, Array]:
        """For each floor(log2 |x|) that occurs, how many such values arrived at each site."""
        if self._counts is None or self._counts.shape[1] == _COLUMNS:
            raise Error("there is no histogram; pass histogram=True")
        bins = self._counts[:, _FIRST_EXPONENT_COLUMN:].T
        return {_MIN_EXPONENT + int(i): bins[i] for i in np.flatnonzero(bins.any(axis=1))}

    def worst(self, limit: int = 10) -> list[Site]:
        """The sites that lose most values. Causes come first, and those that only see NaNs last."""
        sites = self.sites
        return [sites[index] for index in json.loads(self._render("worst"))[:limit]]

    @property
    def grade(self) -> str | None:
        """The worst grade among the formats, if there are any. A matrix unit counts as B."""
        return self._render("grade") or None

    @property
    def warnings(self) -> list[str]:
        return list(self._layout.warnings)

    @property
    def compile_seconds(self) -> float:
        """Of a first call, all that it waited for. Of a later one, the compiler's share."""
        return max(self._waited, sum(self._layout.compile_seconds.values()))

    @property
    def run_seconds(self) -> tuple[float, ...]:
        """A sum nests those of its terms, since to join them would take quadratic time."""
        pending, seconds = [vars(self)["run_seconds"]], []
        while pending:
            if isinstance(each := pending.pop(), tuple):
                pending += reversed(each)
            else:
                seconds.append(each)
        return tuple(seconds)

    @run_seconds.setter
    def run_seconds(self, seconds: tuple[Any, ...]) -> None:
        vars(self)["run_seconds"] = seconds

    def to_dict(self) -> dict[str, Any]:
        """What `fmt-run --report` writes."""
        return json.loads(self._render("json"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the JSON, or one self-contained page if `path` ends in `.html`."""
        form = "html" if Path(path).suffix.lower() == ".html" else "json"
        _capi.write_text(path, self._render(form))

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row for each site. Needs pandas."""
        import pandas

        columns = ["name", "location", "op", "role", "format", "tensor", *self._get_columns()]
        rows = [vars(site) | site.counts for site in self.sites]
        return pandas.DataFrame(rows, columns=["id", *columns]).set_index("id")

    def __add__(self, other: "Report") -> "Report":
        if not isinstance(other, Report):
            return NotImplemented
        total = self._add_counts(other)
        if self._origins is not None and other._origins is not None:
            total._origins = _add_origins(self._origins + other._origins)
        total._difference = _add_known(self._difference, other._difference)
        total._non_finite = _add_known(self._non_finite, other._non_finite)
        total._changed = _add_known(self._changed, other._changed)
        total._waited = self._waited + other._waited
        total._devices = self._devices | other._devices
        total._is_unread = self._is_unread or other._is_unread
        return total

    def _add_wait(self, seconds: float) -> None:
        self._waited += seconds

    def _without_runs(self) -> "Report":
        result = copy.copy(self)
        result.run_seconds = ()
        return result

    def _add_counts(self, other: "Report") -> "Report":
        seconds = vars(self)["run_seconds"], vars(other)["run_seconds"]
        mine, theirs = self._counts, other._counts
        if mine is not None and theirs is not None and self._layout is other._layout:
            return Report(self._layout, mine + theirs, seconds)

        layout, places = self._layout.merge(other._layout)
        if mine is None or theirs is None:
            return Report(layout, None, seconds)
        # A histogram that leaves some of the runs out would mislead.
        columns = min((each.shape[1] for each in (mine, theirs) if len(each)), default=_COLUMNS)
        counts = np.zeros((len(layout.sites), columns), np.uint64)
        for rows, each in (range(len(mine)), mine), (places, theirs):
            counts[list(rows), : each.shape[1]] += each[:, :columns]
        return Report(layout, counts, seconds)

    def __radd__(self, other: int) -> "Report":
        return self if other == 0 else NotImplemented

    def __repr__(self) -> str:
        return self.verdict

    def _repr_html_(self) -> str:
        return frame_page(self._render("html"))

    def _judge(self, results: Iterable[Any], expected: Iterable[Array] | None) -> "Report":
        """This report, with what the results of its run say."""
        judged, results = copy.copy(self), map(np.asarray, results)
        if expected is not None:
            results, expected = list(results), list(map(np.asarray, expected))
            judged._difference = Difference.measure(results, expected)
            judged._non_finite = judged._difference.non_finite if judged._difference else None
            if expected and not judged._difference:
                judged._changed = count_changed(results, expected)
        # Only a run that has seen a NaN or made an infinity is worth reading again.
        elif self._origins != [] or self.totals["nan"]:
            judged._non_finite = count_non_finite(results)
        return judged

    def _get_table(self) -> Array:
        if self._counts is None:
            raise Error("nothing was counted, because of counters=False")
        return self._counts

    def _get_columns(self) -> dict[str, Array]:
        """Each count, at each site."""
        table = self._get_table()
        columns = dict(zip(COUNTS, table.T, strict=False))
        if (absorbs := _find_absorbing(self._layout)).any():
            columns["absorbed"] = table[:, len(COUNTS)] * absorbs
        return columns

    def _render(self, form: str) -> str:
        counts = self._counts
        report = self._layout.describe() | {
            "compile_s": self.compile_seconds,
            "run_s": self.run_seconds,
            "origins": None if self._origins is None else [vars(x) for x in self._origins],
            "error": "inf" if self.error == math.inf else self.error,
            "changed_integers": self._changed,
            "non_finite_results": self._non_finite,
            "unread_results": self._is_unread,
            "device": " and ".join(sorted(self._devices)),
        }
        table = (None, 0) if counts is None else (counts.ctypes.data, counts.size)
        return _capi.call("fmtReportRender", json.dumps(report), *table, form).decode()


def _add_known(left: Any, right: Any) -> Any:
    return right if left is None else left if right is None else left + right


def _add_origins(origins: list[Origin]) -> list[Origin]:
    counts: Counter[Origin] = Counter()
    for origin in origins:
        counts[replace(origin, count=0)] += origin.count
    return [replace(origin, count=count) for origin, count in counts.items()]


def add_up(reports: list[Report]) -> Report:
    """As `sum`. Reports of one program add up fastest, so those come together first."""
    programs: dict[Layout, list[Report]] = {}
    for report in reports:
        programs.setdefault(report._layout, []).append(report)
    add = functools.partial(functools.reduce, operator.add)
    total = add(map(add, programs.values()))
    if len(programs) > 1 and total._origins:
        total._origins = _add_origins([each for one in reports for each in one._origins or ()])
    return total
