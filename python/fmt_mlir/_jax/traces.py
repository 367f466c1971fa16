"""One trace of a JAX function, and the modules that come from it."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.extend.core import jaxpr_as_fun

from .. import _options
from .._capi import Error
from .._program import Source
from . import private
from .export import Port, lower
from .literals import keep_literals_wide
from .notes import find_notes
from .primitive import COUNTS


def keep_literals(port: _options.Port | None) -> contextlib.AbstractContextManager[None]:
    return keep_literals_wide(port.via) if port else contextlib.nullcontext()


def _to_shape(abstract: Any) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(abstract.shape, abstract.dtype, weak_type=abstract.weak_type)


class Trace:
    """Its operands are the values in `closed_over`, and then the leaves of the arguments."""

    def __init__(self, traced: Any, arguments: list[Port], port: _options.Port | None) -> None:
        self.name: str = traced.fun_name
        if COUNTS in traced.jaxpr.effects:
            raise Error(f"{self.name} calls an emulated function; emulate only one of the two")
        self.closed_over = private.get_closed_over(traced)
        self.results, self.structure = jax.tree.flatten(traced.out_info)
        self._traced, self._port = traced, port
        self._arguments = [Port("activation")] * len(self.closed_over) + arguments
        captured = [*self.closed_over, *traced.jaxpr.consts]
        self._notes = find_notes(self.name, traced.jaxpr.jaxpr, captured, port.via) if port else ()

    def _lower(self, traced: Any, arguments: list[Port], results: Sequence[Port] = ()) -> Source:
        source = lower(traced, arguments, results, has_wide_literals=bool(self._port))
        return dataclasses.replace(source, warnings=self._notes)

    def _name_ports(self) -> tuple[list[Port], list[Port]]:
        names = self._traced.jaxpr.jaxpr.debug_info
        arguments = [
            dataclasses.replace(port, name=name or f"closure[{index}]")
            for index, (port, name) in enumerate(zip(self._arguments, names.arg_names, strict=True))
        ]
        return arguments, [Port(name=name) for name in names.result_paths]

    def _retrace(self, function: Callable[..., Any], *more: Any) -> Any:
        """Traces a function of the operands, and of `more`, under this one's name."""
        function.__name__ = self.name
        shapes = map(_to_shape, (*self._traced.jaxpr.in_avals, *more))
        with keep_literals(self._port):
            return jax.jit(function, keep_unused=True).trace(*shapes)

    def export(self) -> Source:
        if not self.closed_over:
            return self._lower(self._traced, self._arguments)
        run = jaxpr_as_fun(self._traced.jaxpr)
        return self._lower(self._retrace(lambda *operands: run(*operands)), *self._name_ports())

    def export_gradient(self, varied: Sequence[bool], seeded: Sequence[bool]) -> Source:
        """The function together with its backward pass.

        It also takes the gradients of the `seeded` results, and gives those of the `varied`
        operands.
        """
        run = jaxpr_as_fun(self._traced.jaxpr)

        def run_varied(operands: Sequence[Any], chosen: list[Any]) -> tuple[list[Any], list[Any]]:
            new = iter(chosen)
            results = run(*(next(new) if v else x for x, v in zip(operands, varied, strict=True)))
            return list(itertools.compress(results, seeded)), results

        def run_both(*values: Any) -> list[Any]:
            operands, seeds = values[: len(varied)], values[len(varied) :]
            chosen = list(itertools.compress(operands, varied))
            _, pull_back, results = jax.vjp(lambda x: run_varied(operands, x), chosen, has_aux=True)
            return [*results, *pull_back(list(seeds))[0]]

        def list_gradients(ports: list[Port], chosen: Sequence[bool]) -> list[Port]:
            return [
                Port("gradient", name=f"{x.name}.grad") for x in itertools.compress(ports, chosen)
            ]

        arguments, results = self._name_ports()
        return self._lower(
            self._retrace(run_both, *itertools.compress(self.results, seeded)),
            arguments + list_gradients(results, seeded),
            results + list_gradients(arguments, varied),
        )
