"""One model in many formats. The C library chooses the points, their programs and the best."""

import functools
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from . import _capi, _progress
from ._arrays import to_numpy
from ._capi import Array, Error
from ._compare import is_float
from ._device import choose_device, choose_gpu, list_gpus
from ._emulator import EmulatedModule, Engine, read_source
from ._formats import Format, FormatLike, as_format, to_json
from ._front_ends import PathLike, capture, read_call
from ._options import Options, resolve
from ._policy import Policy, PolicyLike
from ._program import Source
from ._report import Report, count_losses

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class SweepPoint:
    parameters: dict[str, Any]
    report: Report
    error: float
    """The relative 2-norm over all float results, against the model as written."""

    @property
    def losses(self) -> int:
        """The values lost to underflow, overflow and NaN together."""
        return count_losses(self.report.totals)


@dataclass(frozen=True)
class Sweep:
    points: list[SweepPoint]

    @property
    def best(self) -> SweepPoint:
        """The point that loses fewest values, and of those the one with the lowest parameters."""
        scores = [
            {"totals": point.report.totals, "parameters": list(point.parameters.values())}
            for point in self.points
        ]
        return self.points[int(_capi.call("fmtSweepFindBest", to_json(scores)))]

    @property
    def least_error(self) -> SweepPoint:
        """The first of the points with the least error."""
        return min(self.points, key=lambda point: point.error)

    def to_dataframe(self) -> "pandas.DataFrame":
        """One row for each point. Needs pandas."""
        import pandas

        return pandas.DataFrame(
            [
                point.parameters
                | point.report.totals
                | {"error": point.error, "grade": point.report.grade}
                for point in self.points
            ]
        )


@dataclass(frozen=True)
class _Call:
    """All that a worker needs. It holds no path, and nothing of a framework."""

    source: Source
    args: list[Array]
    kwargs: dict[str, Array]

    def run(self, options: Options, shares: str | None = None) -> tuple[list[Array], Report]:
        # Many points overflow, and each would compile again to look for its origins.
        module = EmulatedModule(self.source, Engine(options, is_trial=True, shares=shares))
        results = module(*self.args, **self.kwargs).values()
        return list(filter(is_float, results)), module.report

    def compare(
        self, expected: list[Array], options: Options, shares: str | None
    ) -> tuple[Report, float]:
        actual, report = self.run(options, shares)
        report = report._judge(actual, expected)
        return report, report.error or 0.0


def _list_points(
    base: Format, vary: Mapping[str, Iterable[Any]]
) -> tuple[list[dict[str, Any]], list[Format]]:
    """The parameters of each point, and its format."""
    for name, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise Error(f"vary= takes a list of values for each name, as in {name!r}: [{values!r}]")
    axes = {name: list(values) for name, values in vary.items()}
    if not axes or not all(axes.values()):
        raise Error("there is nothing to vary; write, for example, vary={'bias': range(24, 41)}")
    request = [{"parameter": name, "values": values} for name, values in axes.items()]
    points = json.loads(_capi.call("fmtSweepListPoints", to_json(base), to_json(request)))
    parameters = [
        {name: axes[name][choice] for name, choice in zip(axes, point["choices"], strict=True)}
        for point in points
    ]
    return parameters, [Format(point["format"]) for point in points]


def _plan_sharing(source: Source, formats: list[Format], policies: list[str]) -> list[str | None]:
    """For each point, the resolved policy of the program that it shares, if it does."""
    points = [
        {"format": format, "policy": json.loads(policy)}
        for format, policy in zip(formats, policies, strict=True)
    ]
    plan = json.loads(_capi.call("fmtSweepPlanSharing", *source.to_arguments(), to_json(points)))
    return [None if index is None else policies[index] for index in plan]


def sweep(
    model: PathLike | Callable[..., Any],
    args: Sequence[Any] | Mapping[str, Any],
    /,
    *,
    format: FormatLike,
    vary: Mapping[str, Iterable[Any]],
    every_step: bool = False,
    granularity: Literal["op", "primitive"] | None = None,
    policy: Callable[[Format], PolicyLike] | None = None,
    executor: Executor | None = None,
    threads: int = 0,
    seed: int = 0,
    device: Any = None,
) -> Sweep:
    """Runs one call of a model for each combination of the values in `vary`.

    `model` is what `export` takes, or an `.mlir` file, and `args` its arguments by position or by
    name. Each point's format is the model's `format`, unless `policy` makes a policy of it. The
    points run on `executor`, whose workers need this package but no framework, or else here.
    """
    grid, formats = _list_points(as_format(format), vary)
    where = Options(threads=threads, device=choose_device(device, choose_gpu(list_gpus(args))))
    common = where | Options(every_step=every_step, granularity=granularity, seed=seed)
    points = [
        common | (Options(policy=Policy(policy(each))) if policy else Options(format=each))
        for each in formats
    ]
    resolved = [resolve(point) for point in points]

    positional, named = read_call(args, None)
    run_all: Callable[..., Iterable[Any]] = executor.map if executor else map
    with _progress.showing("sweep, exporting the model") as activity:
        if isinstance(model, str | os.PathLike):
            arrays = {name: to_numpy(value) for name, value in named.items()}
            call = _Call(read_source(model), [to_numpy(value) for value in positional], arrays)
        else:
            has_edges = any(each.uses_edges for each in resolved)
            call = _Call(*capture(model, positional, named, has_edges), {})

        activity.label = "sweep, the model as written"
        [(expected, _)] = run_all(call.run, [where])
        shared = _plan_sharing(call.source, formats, [each.text for each in resolved])
        outcomes, done = (
            iter(run_all(functools.partial(call.compare, expected), points, shared)),
            [],
        )
        for number, parameters in enumerate(grid, 1):
            activity.label = f"sweep, point {number} of {len(grid)}"
            done.append(SweepPoint(parameters, *next(outcomes)))
    return Sweep(done)
