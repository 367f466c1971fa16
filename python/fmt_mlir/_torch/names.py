"""What users call the modules, ops and tensors of a captured graph."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import fx

from . import private
from .private import InstructionTranslator, descriptors

_OWN_FOLDER = Path(__file__).parents[1]


def spell_path(source: str) -> str:
    """Dynamo's `L['self']._modules['h'][0]._parameters['bias']` as `h.0.bias`."""
    parts = [
        part for part in re.findall(r"[\w-]+", source)[1:] if part not in private.MODULE_TABLES
    ]
    # Dynamo calls one of PyTorch's own modules through a function, as `fn`.
    return ".".join(parts[1:] if parts[:1] in (["self"], ["fn"]) else parts)


def is_ours(file: str) -> bool:
    return file.startswith(f"{_OWN_FOLDER}/")


def is_pytorchs(file: str) -> bool:
    return file.startswith(f"{torch.__path__[0]}/")


def find_line(node: fx.Node, caller: tuple[str, int] | None = None) -> tuple[str, int] | None:
    """The innermost file and line that is not PyTorch's own. `caller` is outside of the graph."""
    found = re.findall(r'File "([^"]+)", line (\d+),', node.meta.get("stack_trace") or "")
    frames = [(file, int(line)) for file, line in found if not is_ours(file)]
    own = [frame for frame in frames if not is_pytorchs(frame[0])]
    return own[-1] if own else caller or next(reversed(frames), None)


def spell_line(node: fx.Node) -> str:
    """The start of an error about a node."""
    line = find_line(node)
    return f'"{line[0]}":{line[1]}: ' if line else ""


@dataclass(frozen=True)
class Place:
    """Where in a model a captured call is made."""

    module: str = ""
    classes: tuple[str, ...] = ()
    """Those of the module, and of all around it."""
    line: tuple[str, int] | None = None
    """That of the call, if it is a part of another."""


@dataclass(frozen=True)
class Label:
    """What rules can match of an op or a tensor."""

    name: str
    alias: str = ""
    """The name that Dynamo's own sources give, which globs match too."""
    classes: tuple[str, ...] = ()
    line: tuple[str, int] | None = None
    scope: str = ""
    """For a tensor, the name of the op that it comes from."""


@dataclass
class Known:
    """The names that Dynamo cannot know, by the `id` of their objects."""

    modules: Mapping[int, Place] = field(default_factory=dict)
    tensors: Mapping[int, str] = field(default_factory=dict)
    captured: Collection[int] = ()
    """The matrices that a function uses, but that are no parameters and no arguments."""


def _get_stack(node: fx.Node) -> dict[str, tuple[str, Any]]:
    return node.meta.get("fwd_nn_module_stack") or node.meta.get("nn_module_stack") or {}


def _name_state(optimizer: Any, known: Mapping[int, str]) -> Iterator[tuple[Any, str]]:
    for number, group in enumerate(optimizer.param_groups):
        for index, parameter in enumerate(group["params"]):
            name = known.get(id(parameter), f"param_groups.{number}.params.{index}")
            name = group["param_names"][index] if "param_names" in group else name
            yield parameter, name
            for key, value in {
                "grad": parameter.grad,
                **optimizer.state.get(parameter, {}),
            }.items():
                yield value, f"{name}.{key}"


class Names:
    """Make it while Dynamo compiles `module`, as it reads the variables of that frame."""

    def __init__(
        self, module: fx.GraphModule, examples: Sequence[Any], known: Known, place: Place | None
    ) -> None:
        variables = InstructionTranslator.current_tx().output.local_scope
        # A decorator of `forward` takes the model as `args[0]`.
        packed = variables.get("args") if place is None else None
        first = packed[0] if isinstance(packed, tuple) and packed else None
        self._prefix = "args.0" if isinstance(first, torch.nn.Module) else None
        root = first if self._prefix else variables.get("self", variables.get("fn"))
        self._place = place or Place("", (type(root).__name__,) * isinstance(root, torch.nn.Module))
        self._known = known.modules
        self._classes = {
            self._get_path(key, source): getattr(kind, "__name__", kind)
            for node in module.graph.nodes
            for key, (source, kind) in _get_stack(node).items()
        }

        self.optimizers = [v for v in variables.values() if isinstance(v, torch.optim.Optimizer)]
        state = {
            id(tensor): name
            for optimizer in self.optimizers
            for tensor, name in _name_state(optimizer, known.tensors)
        }
        self._inputs: dict[Any, tuple[Label, bool]] = {}
        self._numbers = {name for name in state.values() if name.endswith(".step")}
        nodes = module.graph.find_nodes(op="placeholder")
        for index, (node, value) in enumerate(zip(nodes, examples, strict=True)):
            alias = spell_path(private.get_source(node))
            name = state.get(id(value)) or (known.tensors.get(id(value)) if place else None)
            self._add_input(index, value, name or self._strip(alias), alias)
            # Dynamo passes a float that varies as a tensor.
            if getattr(node.meta.get("grapharg"), "pass_arg_as_tensor", False):
                self._numbers.add(self._inputs[index][0].name)
        # Dynamo makes an optimiser's tensors attributes of the graph.
        for target, value in *module.named_parameters(), *module.named_buffers():
            self._add_input(target, value, state.get(id(value), "saved"), "saved")

    def _strip(self, path: str) -> str:
        if self._prefix and f"{path}.".startswith(f"{self._prefix}."):
            return path[len(self._prefix) + 1 :]
        return path

    def _find_place(self, key: str) -> Place | None:
        number = key.partition("@")[0]
        return self._known.get(int(number)) if number.isdigit() else None

    def _is_layer(self, key: str, source: str) -> bool:
        """A library may wrap a function, such as a rotary embedding, in a global module."""
        return bool(self._find_place(key)) or not source.startswith("G['__import_")

    def _get_path(self, key: str, source: str) -> str:
        place = self._find_place(key)
        return place.module if place else self._strip(spell_path(source))

    def _get_classes(self, path: str) -> tuple[str, ...]:
        parts = path.split(".")
        outer = (".".join(parts[: length + 1]) for length in range(len(parts)))
        found = (self._classes[each] for each in outer if each in self._classes)
        return tuple(dict.fromkeys((*self._place.classes, *found)))

    def _add_input(self, key: Any, value: Any, name: str, alias: str) -> None:
        label = Label(name, alias, self._get_classes(name.rpartition(".")[0]))
        views = value, private.get_base(value) if torch.is_tensor(value) else None
        self._inputs[key] = label, any(isinstance(each, torch.nn.Parameter) for each in views)

    def get_module(self, node: fx.Node) -> str:
        stack = {key: x for key, x in _get_stack(node).items() if self._is_layer(key, x[0])}
        if not stack:
            return self._place.module
        key, (source, _) = next(reversed(stack.items()))
        return self._get_path(key, source)

    def label_op(self, node: fx.Node, direction: str) -> Label:
        """`direction/module/op`. What a checkpoint computes again is forward."""
        module, op = self.get_module(node), node.meta.get("original_aten", node.target)
        op = getattr(op, "__name__", "").partition(".")[0]
        sources = [spell_path(source) for source, _ in _get_stack(node).values()]
        alias = "/".join(filter(None, (direction, *sources[-1:], op)))
        if node.meta.get("partitioner_tag") == "is_forward":
            direction = "forward"
        name = "/".join(filter(None, (direction, module, op)))
        return Label(name, alias, self._get_classes(module), find_line(node, self._place.line))

    def _get_input(self, descriptor: Any) -> tuple[Label, bool] | None:
        match descriptor:
            case descriptors.PlainAOTInput():
                return self._inputs[descriptor.idx]
            case descriptors.ParamAOTInput() | descriptors.BufferAOTInput():
                return self._inputs.get(descriptor.target)
        return None

    def get_input_name(self, index: int) -> str:
        return self._inputs[index][0].name

    def label_port(self, descriptor: Any) -> Label:
        """An argument or a result of a graph."""
        match descriptor:
            case descriptors.PlainAOTOutput():
                return Label(f"{self._place.module}.output[{descriptor.idx}]".lstrip("."))
            case descriptors.GradAOTOutput():
                return _as_gradient(self.label_port(descriptor.grad_of))
            case descriptors.TangentAOTInput():
                return _as_gradient(self.label_port(descriptor.output))
            case descriptors.InputMutationAOTOutput():
                return self.label_port(descriptor.mutated_input)
        found = self._get_input(descriptor)
        return found[0] if found else Label("saved")

    def is_weight(self, descriptor: Any) -> bool:
        found = self._get_input(descriptor)
        return bool(found and found[1])

    def is_number(self, descriptor: Any) -> bool:
        """Whether Python computes with this argument, where eager mode runs the same code."""
        return self.label_port(descriptor).name in self._numbers


def _as_gradient(label: Label) -> Label:
    return Label(f"{label.name}.grad", label.alias and f"{label.alias}.grad", label.classes)
