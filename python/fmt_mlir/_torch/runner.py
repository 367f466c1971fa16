"""Compiles and runs the passes of captured graphs."""

import contextlib
import dataclasses
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import torch

from .._arrays import to_real_numpy
from .._capi import Array, Error, default_floats, warn
from .._emulator import Engine
from .._formats import Format
from .._pending import add_later
from .._program import Program
from .._report import Report
from . import private, stages
from .passes import Export, Pass
from .plain_graphs import PlainGraph
from .sizes import can_stay_dynamic

_HALVES = {"f16": torch.float16, "bf16": torch.bfloat16}
_SNAPSHOT = "fmt_past_amax"


def _rounds_weights_alike(engine: Engine) -> bool:
    """Whether any program that rounds a weight gets the same values."""
    port = engine.port
    if not port or port.is_autocast or engine.policy.has_rules or engine.is_trial:
        return False
    rounding = port.format.parameters.get("rounding")
    return len(engine.policy.proxies) == 1 and "stochastic" not in str(rounding and rounding.value)


def choose_export(engine: Engine) -> Export:
    port, policy = engine.port, engine.policy
    repeats_rounding = _rounds_weights_alike(engine)
    plain = Export(
        proxies=policy.proxies,
        names_linears=policy.asks_for_linear,
        saves_parameters=policy.has_master_weights or repeats_rounding,
        repeats_rounding=repeats_rounding,
    )
    if not port and not policy.uses_edges:
        return plain
    carriers = {
        dtype: torch.float32 for name, dtype in _HALVES.items() if name not in policy.proxies
    }
    proxy = getattr(torch, port.via) if port else None
    if port:
        carriers[proxy] = getattr(torch, port.carrier)
    return dataclasses.replace(
        plain,
        has_edges=True,
        rounds_all_types=policy.uses_edges and not port,
        carriers=carriers,
        proxy=proxy,
    )


def to_arrays(tensors: Sequence[Any]) -> list[Array]:
    return list(map(to_real_numpy, tensors))


def _get_version(weight: Any) -> Hashable:
    """Changes when `weight` is written, unless that bypasses autograd."""
    if not weight.is_inference():
        return private.get_version(weight)
    # Nothing tells whether it has changed, and the user's promise is only about parameters.
    return 0 if isinstance(weight, torch.nn.Parameter) else object()


class Runner:
    """One pass. It is compiled when it first runs, and again for other types or sizes.

    With `may_be_dynamic`, one program takes all sizes where that is possible.
    """

    def __init__(
        self, engine: Engine, half: Pass, may_be_dynamic: bool, notes: Sequence[str] = ()
    ) -> None:
        self._engine, self._pass, self._notes = engine, half, tuple(notes)
        self._is_dynamic = may_be_dynamic and can_stay_dynamic(half.module.graph)
        self._stages = stages.cut(half.module)
        self._parts = [
            Runner(engine, half.with_module(each.module), may_be_dynamic, notes)
            for each in self._stages
        ]
        self.has_run = False

    def _compile(
        self, args: Sequence[Any], rounded: Sequence[bool], is_dynamic: bool
    ) -> tuple[PlainGraph, Program]:
        plain, source = self._pass.lower(args, lambda at: any(rounded[at : at + 1]), is_dynamic)
        source, place = (
            dataclasses.replace(source, warnings=self._notes),
            self._pass.find_place(args),
        )
        program = self._engine.compile(
            source,
            is_whole=False,
            gpu=place.gpu if place else None,
            may_freeze=self._pass.direction == "forward",
        )
        _warn_of_lost_epsilon(self._pass, program)
        return plain, program

    def _prepare(self, args: Sequence[Any], rounded: Sequence[bool]) -> tuple[PlainGraph, Program]:
        def prepare(*key: Any) -> tuple[PlainGraph, Program]:
            types = tuple(getattr(value, "dtype", None) for value in args)
            return self._engine.prepare_once(
                (self, types, rounded, *key), lambda: self._compile(args, rounded, not key)
            )

        if self._is_dynamic:
            # What torch-mlir cannot lower for all sizes, it may for one.
            with contextlib.suppress(Error):
                return prepare()
            self._is_dynamic = False
        return prepare(tuple(getattr(value, "shape", value) for value in args))

    def _run_stages(self, args: Sequence[Any], rounded: Sequence[bool]) -> tuple[list[Any], Report]:
        reports = []

        def run_stage(number: int, values: list[Any]) -> list[Any]:
            outputs, report = self._parts[number].run(values, rounded)
            reports.append(report)
            return outputs

        outputs = stages.run(self._pass.module, self._stages, args, run_stage)
        self.has_run = True
        return outputs, add_later(reports)

    def _replay(self) -> contextlib.AbstractContextManager[None]:
        """During a backward pass, a forward one is a checkpoint's, which has run before."""
        node, is_backward = private.get_backward_node(), self._pass.direction == "backward"
        return self._engine.amax_history._replaying(
            node.metadata.get(_SNAPSHOT) if node else None,
            records=is_backward or private.get_backward_task() == -1,
        )

    @default_floats()
    def run(self, args: Sequence[Any], rounded: Sequence[bool] = ()) -> tuple[list[Any], Report]:
        """`rounded` tells of each argument of Dynamo's graph whether emulation made it."""
        if self._stages:
            return self._run_stages(args, rounded)
        place = self._pass.find_place(args)
        plain, program = self._prepare(args, rounded)
        arguments = self._pass.get_arguments(plain, args, place)
        weights = (plain.inputs[position] for position in program.frozen)
        key = tuple(_get_version(args[each]) for each in weights if isinstance(each, int))
        with self._replay() if program.histories else contextlib.nullcontext():
            arrays, report = self._engine.run(program, arguments, place=place, weights_key=key)
        outputs = self._pass.get_outputs(plain, args, arrays)
        if not self.has_run and self._pass.direction == "backward":
            pairs = zip(plain.types, arrays, strict=True)
            if narrow := next((x for x, array in pairs if x.itemsize < array.itemsize), None):
                warn_of_narrowing(narrow)
        self.has_run = True
        return outputs, report

    def judge(self, report: Report, outputs: Sequence[Any], expected: Any = None) -> Report:
        """`report`, with what the `outputs` that the user sees say of the run."""

        def read(values: Sequence[Any]) -> Iterator[Array]:
            yield from to_arrays(self._pass.select_seen(values))

        return report._judge(read(outputs), expected and read(expected))


def remember_scales(engine: Engine, results: Sequence[Any]) -> None:
    """Tells the backward pass of `results` how their forward pass has scaled."""
    if not engine.amax_history or private.get_backward_task() != -1:
        return
    snapshot = engine.amax_history._take_snapshot()
    for result in filter(torch.is_tensor, results):
        base = private.get_base(result)
        if node := (result if base is None else base).grad_fn:
            node.metadata.setdefault(_SNAPSHOT, snapshot)


def warn_of_narrowing(dtype: torch.dtype) -> None:
    """Autograd gives a gradient the type of its tensor, whatever format that stands for."""
    warn(
        f"PyTorch rounds the gradients of {dtype} tensors to that type again, uncounted; keep the "
        "model in float32, and use fm.emulate(model, dtype=...)"
    )


def _warn_of_lost_epsilon(half: Pass, program: Program) -> None:
    """Under torch.compile, Adam and its kin divide `eps` by the step size before they add it."""
    groups = [group for each in half.names.optimizers for group in each.param_groups]
    epsilons = [group["eps"] for group in groups if isinstance(group.get("eps"), float)]
    for graded in program.layout.formats if epsilons else ():
        format = Format(graded["document"])
        if not format.is_block and 0 < min(epsilons) <= (format.limits["underflow_cliff"] or 0):
            warn(
                f"eps={min(epsilons):g} becomes zero in {format.name}, so in eager mode this "
                "optimiser may divide by zero. Dynamo's graph differs from eager mode, and can "
                "hide that; raise eps, or keep the optimiser in float32"
            )
