"""An emulated call inside one of JAX's transformations.

Under `grad`, the function is emulated together with its backward pass, and only then split in two.
So the bits and counts are those that it has with `grad` inside.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero

from .._arrays import ALIGNMENT
from .._capi import Error, warn
from .._emulator import Engine
from .._formats import Format
from .._history import History
from .._program import Program, Type
from .._report import Report
from .export import is_float
from .leaves import Static
from .primitive import Callee
from .traces import Trace

Mask = tuple[bool, ...]

# The number of a call and its position in the history, as two uint64. JAX may lack that type.
_TICKET = jax.ShapeDtypeStruct((4,), np.uint32)


class _Saved:
    """What a forward pass saves, as one array of bytes, so that JAX need not know its types."""

    def __init__(self, types: Sequence[Type]) -> None:
        self._types = types
        self._sizes = [math.prod(shape) * dtype.itemsize for shape, dtype in types]
        padded = (size + -size % ALIGNMENT for size in self._sizes)
        *self._offsets, total = itertools.accumulate(padded, initial=0)
        self.type = jax.ShapeDtypeStruct((total,), np.uint8)

    def view(self, memory: Any) -> list[Any]:
        places = zip(self._types, self._offsets, self._sizes, strict=True)
        return [memory[at : at + n].view(dtype).reshape(shape) for (shape, dtype), at, n in places]


@dataclass
class _Passes:
    forward: Program
    saved: _Saved
    compile_backward: Callable[[], Program]


def _to_shapes(types: Sequence[Type]) -> list[jax.ShapeDtypeStruct]:
    if any(size < 0 for shape, _ in types for size in shape):
        raise Error("a size in the program is unknown, so it cannot run inside JAX's own")
    return [jax.ShapeDtypeStruct(*each) for each in types]


class Staged:
    """Takes the operands of a trace and, under `compare=True`, then its results as written."""

    def __init__(
        self, trace: Trace, engine: Engine, get_history: Callable[[], History], gpu: int | None
    ) -> None:
        """`gpu` is where it will probably run."""
        self._gpu = gpu
        self.trace, self._engine, self._get_history = trace, engine, get_history
        self._count = len(trace.results)
        self._compares = bool(engine.options.get("compare"))
        self._compiled: dict[Any, Any] = {}
        self._waited = 0.0
        self.call = jax.custom_vjp(self._call)
        self.call.defvjp(self._call_forward, self._call_backward, symbolic_zeros=True)

    def _compile_once(self, key: Any, compile: Callable[[], Any]) -> Any:
        if key not in self._compiled:
            with self._engine.preparing():
                self._compiled[key] = compile()
        self._waited += self._engine.take_wait()
        return self._compiled[key]

    def _compile_passes(self, varied: Mask, seeded: Mask) -> _Passes:
        def compile() -> _Passes:
            source = self.trace.export_gradient(varied, seeded)
            forward = self._engine.compile(source, direction="forward", gpu=self._gpu)
            saved = forward.result_types[self._count :]
            _to_shapes(saved)
            backward = functools.partial(self._engine.compile_backward, source, self._gpu)
            return _Passes(forward, _Saved(saved), backward)

        return self._compile_once((varied, seeded), compile)

    def _split(self, values: Sequence[Any]) -> tuple[list[Any], list[Any] | None]:
        """The operands, and the results as written."""
        end = len(values) - self._count * self._compares
        return list(values[:end]), list(values[end:]) if self._compares else None

    def _run(self, program: Program, operands: list[Any], into: list[Any], number: int) -> Report:
        report = self._engine.run(program, operands, into, number)[1]
        waited, self._waited = self._waited, 0.0
        report._add_wait(waited)
        return report

    def _run_forward(self, program: Program, values: list[Any], into: list[Any]) -> list[int]:
        """Gives the call's ticket."""
        (operands, expected), number = self._split(values), self._engine.number_call()
        report = self._run(program, operands, into, number)._judge(into[: self._count], expected)
        return [number, self._get_history().add_call(report)]

    def _make_callee(self) -> Callee:
        # A rule for the backward pass has no use here, but JAX may yet differentiate this.
        program = self._engine.compile(self.trace.export(), is_whole=False, gpu=self._gpu)

        def run(arguments: list[Any], results: list[Any]) -> None:
            self._run_forward(program, arguments, results)

        shapes = _to_shapes(program.result_types)
        return Callee(self.trace.name, run, shapes, scratch_bytes=program.arena_bytes)

    def _call(self, *values: Any) -> list[Any]:
        return self._compile_once(None, self._make_callee)(*values)

    def _keep(self, key: Any, callee: Callee) -> Callee:
        """The first of its kind. On a GPU, XLA would compile again for each new one."""
        return self._compiled.setdefault(key, callee)

    def _guess_seeded(self) -> Mask:
        """Which results get a gradient shows only later. A loss comes before its `has_aux`."""
        floats = tuple(map(is_float, self.trace.results))
        if floats[:1] == (True,) and not self.trace.results[0].shape:
            return (True, *[False] * (self._count - 1))
        return floats

    def _call_forward(self, *primals: Any) -> tuple[list[Any], Any]:
        values, seeded = [each.value for each in primals], self._guess_seeded()
        varied = tuple(x.perturbed and is_float(x.value) for x in self._split(primals)[0])
        if not any(varied) or not any(seeded):
            return self._call(*values), (Static(len(values)), None)
        passes = self._compile_passes(varied, seeded)

        def run(arguments: list[Any], results: list[Any]) -> None:
            *outputs, memory, ticket = results
            into = outputs + passes.saved.view(memory)
            numbers = self._run_forward(passes.forward, arguments, into)
            ticket[:] = np.array(numbers, np.uint64).view(np.uint32)

        shapes = _to_shapes(passes.forward.result_types[: self._count])
        shapes += passes.saved.type, _TICKET
        callee = Callee(self.trace.name, run, shapes, scratch_bytes=passes.forward.arena_bytes)
        *results, memory, ticket = self._keep((varied, "forward call"), callee)(*values)
        return results, (
            Static(len(values)),
            (Static(varied), self._split(values)[0], memory, ticket),
        )

    def _call_backward(self, kept: Any, gradients: Sequence[Any]) -> tuple[Any, ...]:
        count, state = kept
        seeded = tuple(
            is_float(result) and not isinstance(gradient, SymbolicZero)
            for result, gradient in zip(self.trace.results, gradients, strict=True)
        )
        found: list[Any] = [None] * count.value
        if state is None or not any(seeded):
            return tuple(found)
        static, operands, memory, ticket = state
        varied: Mask = static.value
        passes = self._compile_passes(varied, seeded)
        program = self._compile_once((varied, seeded, "backward"), passes.compile_backward)
        has_saved = seeded == self._guess_seeded()

        def run(arguments: list[Any], results: list[Any]) -> None:
            *given, memory, ticket = arguments
            number, position = np.array(ticket).view(np.uint64).tolist()
            if not has_saved:
                # These gradients need other values. The forward pass has been counted already.
                into, _ = self._engine.run(passes.forward, given[: len(varied)], None, number)
            saved = passes.saved.view(memory) if has_saved else into[self._count :]
            report = self._run(program, given + saved, results, number)
            self._get_history().add_to_call(position, report._judge(results, None))

        name, shapes = f"the gradient of {self.trace.name}", _to_shapes(program.result_types)
        callee = Callee(name, run, shapes, scratch_bytes=program.arena_bytes)
        callee = self._keep((varied, seeded, "backward call"), callee)
        results = callee(*operands, *itertools.compress(gradients, seeded), memory, ticket)
        for index, result in zip(np.flatnonzero(varied), results, strict=True):
            found[index] = self._narrow(result, operands[index].dtype)
        return tuple(found)

    def _narrow(self, gradient: Any, dtype: Any) -> Any:
        """JAX gives a gradient the type of its argument, whatever format that stands for."""
        port = self._engine.port
        if dtype.itemsize < gradient.dtype.itemsize and not (port and port.format == Format(dtype)):
            warn(
                f"JAX rounds the gradient of a {dtype} argument to that type again, uncounted; "
                f"pass it as {gradient.dtype} under dtype=, or apply grad inside fm.emulate"
            )
        return jnp.astype(gradient, dtype)
