"""What runs of a model found. The C library renders it, as it does for fmt-run."""

import html
import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _capi
from ._capi import Array, Error

if TYPE_CHECKING:
    import pandas

COUNTS = ("total", "underflow", "subnormal", "overflow", "nan", "inexact")
# After the counts come the terms that a matrix unit cut, and perhaps a histogram.
_COLUMNS = len(COUNTS) + 1
# That starts with the zeros and the values that are not finite.
_FIRST_EXPONENT_COLUMN, _MIN_EXPONENT = _COLUMNS + 2, -160


def count_losses(counts: dict[str, int]) -> int:
    return counts["underflow"] + counts["overflow"] + counts["nan"]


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
class Layout:
    """The part of a report that all runs of a program share."""

    compile_seconds: dict[str, float]
    formats: list[dict[str, Any]]
    sites: list[dict[str, Any]]
    warnings: list[str]

    def read_counts(self, table: bytes) -> Array:
        counts = np.frombuffer(table, np.uint64)
        return counts.reshape(len(self.sites), -1 if self.sites else _COLUMNS)

    def merge(self, other: "Layout") -> tuple["Layout", list[int]]:
        """The sites of both, with this one's first, and where each of the other's is."""
        formats = {format["document"]["name"]: format for format in self.formats}
        for format in other.formats:
            name = format["document"]["name"]
            if formats.setdefault(name, format)["document"] != format["document"]:
                raise Error(f"the reports have different formats called {name}; rename one")

        rows = {key: row for row, key in enumerate(self._get_keys())}
        sites, places = list(self.sites), []
        for key, site in zip(other._get_keys(), other.sites, strict=True):
            places.append(rows.get(key, len(sites)))
            if key not in rows:
                sites.append(site)
        warnings = list(dict.fromkeys(self.warnings + other.warnings))
        seconds = other.compile_seconds | self.compile_seconds
        return Layout(seconds, list(formats.values()), sites, warnings), places

    def _get_keys(self) -> list[tuple[object, int]]:
        """Sites that look alike are told apart by their order."""
        seen: Counter[object] = Counter()
        keys: list[tuple[object, int]] = []
        for site in self.sites:
            look = json.dumps(site, sort_keys=True)
            keys.append((look, seen[look]))
            seen[look] += 1
        return keys


class Report:
    """The counts of one or more runs. Reports can be pickled, and add up with `+` and `sum`."""

    def __init__(self, layout: Layout, counts: Array | None, seconds: tuple[float, ...]) -> None:
        self._layout, self._counts = layout, counts
        self.run_seconds = seconds

    @property
    def totals(self) -> dict[str, int]:
        return dict(zip(COUNTS, self._get_counts().sum(axis=0).tolist(), strict=True))

    @property
    def sites(self) -> list[Site]:
        rows = zip(self._layout.sites, self._get_counts().tolist(), strict=True)
        return [
            Site(id=index, counts=dict(zip(COUNTS, counts, strict=True)), **site)
            for index, (site, counts) in enumerate(rows)
        ]

    @property
    def histogram(self) -> dict[int, Array]:
        """For each floor(log2 |x|) that occurs, how many such values arrived at each site."""
        if self._counts is None or self._counts.shape[1] == _COLUMNS:
            raise Error("there is no histogram; pass histogram=True")
        bins = self._counts[:, _FIRST_EXPONENT_COLUMN:].T
        return {_MIN_EXPONENT + int(i): bins[i] for i in np.flatnonzero(bins.any(axis=1))}

    def worst(self, limit: int = 10) -> list[Site]:
        """The sites that lose most values."""
        losing = (site for site in self.sites if site.losses)
        return sorted(losing, key=lambda site: -site.losses)[:limit]

    @property
    def grade(self) -> str | None:
        """The worst grade among the formats, if there are any. A matrix unit counts as B."""
        grades = [format["grade"] for format in self._layout.formats]
        sums = (site.get("accumulator", {}) for site in self._layout.sites)
        grades += ["B" for settings in sums if "unit" in settings or "align" in settings]
        return max(grades, default=None)

    @property
    def warnings(self) -> list[str]:
        return list(self._layout.warnings)

    @property
    def compile_seconds(self) -> float:
        return sum(self._layout.compile_seconds.values())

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

        columns = ["name", "location", "op", "role", "format", "tensor", *COUNTS]
        rows = [vars(site) | site.counts for site in self.sites]
        return pandas.DataFrame(rows, columns=["id", *columns]).set_index("id")

    def __add__(self, other: "Report") -> "Report":
        if not isinstance(other, Report):
            return NotImplemented
        seconds = self.run_seconds + other.run_seconds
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
        return self._render("summary")

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 40em; border: 0" '
            f'srcdoc="{html.escape(self._render("html"))}"></iframe>'
        )

    def _get_counts(self) -> Array:
        if self._counts is None:
            raise Error("nothing was counted, because of counters=False")
        return self._counts[:, : len(COUNTS)]

    def _render(self, form: str) -> str:
        layout, counts = self._layout, self._counts
        report = vars(layout) | {
            "model": ", ".join(layout.compile_seconds),
            "compile_s": self.compile_seconds,
            "run_s": self.run_seconds,
        }
        table = (None, 0) if counts is None else (counts.ctypes.data, counts.size)
        return _capi.call("fmtReportRender", json.dumps(report), *table, form).decode()
