"""Every private interface of PyTorch that the front end uses, apart from ATen's own ops."""

import contextvars
import functools
import inspect
import operator
import sys
from typing import Annotated, Any

import torch

from .._private import find_private

_find = functools.partial(find_private, "PyTorch", torch.__version__, "2.11 to 2.16")


# Pytrees and modes
tree_leaves: Annotated[Any, "torch.utils._pytree:tree_leaves"]
tree_map: Annotated[Any, "torch.utils._pytree:tree_map"]
tree_map_only: Annotated[Any, "torch.utils._pytree:tree_map_only"]
TorchDispatchMode: Annotated[Any, "torch.utils._python_dispatch:TorchDispatchMode"]
disable_dispatch_modes: Annotated[Any, "torch.utils._python_dispatch:_disable_current_modes"]
get_dispatch_mode: Annotated[Any, "torch.utils._python_dispatch:_get_current_dispatch_mode"]
push_dispatch_mode: Annotated[Any, "torch.utils._python_dispatch:_push_mode"]
pop_dispatch_mode: Annotated[Any, "torch.utils._python_dispatch:_pop_mode"]
get_function_mode: Annotated[Any, "torch.overrides:_get_current_function_mode"]
push_function_mode: Annotated[Any, "torch.overrides:_push_mode"]
pop_function_mode: Annotated[Any, "torch.overrides:_pop_mode"]
DisableTorchFunction: Annotated[Any, "torch._C:DisableTorchFunction"]
enable_python_dispatcher: Annotated[Any, "torch._dispatch.python:enable_python_dispatcher"]

# Dynamo
dynamo_config: Annotated[Any, "torch._dynamo:config"]
callback_handler: Annotated[Any, "torch._dynamo.callback:callback_handler"]
compile_lock: Annotated[Any, "torch._dynamo.convert_frame:compile_lock"]
OptimizedModule: Annotated[Any, "torch._dynamo.eval_frame:OptimizedModule"]
innermost_backend: Annotated[Any, "torch._dynamo.eval_frame:innermost_backend"]
reset_code: Annotated[Any, "torch._dynamo.eval_frame:reset_code"]
BackendCompilerFailed: Annotated[Any, "torch._dynamo.exc:BackendCompilerFailed"]
FailOnRecompileLimitHit: Annotated[Any, "torch._dynamo.exc:FailOnRecompileLimitHit"]
TensorifyScalarRestartAnalysis: Annotated[Any, "torch._dynamo.exc:TensorifyScalarRestartAnalysis"]
TorchDynamoException: Annotated[Any, "torch._dynamo.exc:TorchDynamoException"]
InstructionTranslator: Annotated[Any, "torch._dynamo.symbolic_convert:InstructionTranslator"]
TensorifyState: Annotated[Any, "torch._dynamo.symbolic_convert:TensorifyState"]
counters: Annotated[Any, "torch._dynamo.utils:counters"]
maybe_mark_dynamic: Annotated[Any, "torch._dynamo:maybe_mark_dynamic"]
TorchCompileWrapper: Annotated[Any, "torch:_TorchCompileWrapper"]

# AOTAutograd, fake tensors and decompositions
functorch_config: Annotated[Any, "torch._functorch.config:"]
aot_autograd: Annotated[Any, "torch._dynamo.backends.common:aot_autograd"]
descriptors: Annotated[Any, "torch._functorch._aot_autograd.descriptors:"]
make_boxed_func: Annotated[Any, "torch._functorch.aot_autograd:make_boxed_func"]
default_partition: Annotated[Any, "torch._functorch.partitioners:default_partition"]
detect_fake_mode: Annotated[Any, "torch._guards:detect_fake_mode"]
FakeTensorMode: Annotated[Any, "torch._subclasses.fake_tensor:FakeTensorMode"]
unset_fake_temporarily: Annotated[Any, "torch._subclasses.fake_tensor:unset_fake_temporarily"]
is_contiguous_or_false: Annotated[Any, "torch._prims_common:is_contiguous_or_false"]
SymT: Annotated[Any, "torch.utils._sympy.symbol:SymT"]
symbol_is_type: Annotated[Any, "torch.utils._sympy.symbol:symbol_is_type"]
decomp: Annotated[Any, "torch._decomp:"]
inductor_prims: Annotated[Any, "torch._inductor.inductor_prims:"]
HigherOrderOperator: Annotated[Any, "torch._ops:HigherOrderOperator"]

# Autograd, tensors and modules
is_alias_of: Annotated[Any, "torch._C:_is_alias_of"]
is_forward_grad_enabled: Annotated[Any, "torch._C:_is_fwd_grad_enabled"]
get_backward_task: Annotated[Any, "torch._C:_current_graph_task_id"]
get_backward_node: Annotated[Any, "torch._C:_current_autograd_node"]
step_hooks: Annotated[Any, "torch.optim.optimizer:_global_optimizer_pre_hooks"]

FRAME_LOGGER = "torch._dynamo.convert_frame"
FRAME_COMPILER = "_compile"
"""The function that warns there of a limit on recompilations."""
MODULE_TABLES = ("_parameters", "_buffers", "_modules")
"""The attributes of a module that hold its parameters, its buffers and its children."""
CALL_OVERRIDE = "_compiled_call_impl"
"""An attribute that a module calls in place of `get_plain_call`, if it has one."""


def __getattr__(name: str) -> Any:
    """Each annotated name is looked up when first used, since importing Dynamo takes seconds."""
    # Python itself asks for names such as `__annotate__`.
    declared = {} if name.startswith("_") else inspect.get_annotations(sys.modules[__name__])
    if not (annotation := declared.get(name)):
        raise AttributeError(name)
    return globals().setdefault(name, _find(*annotation.__metadata__))


for _name in (
    *(f"torch.nn:Module.{each}" for each in (CALL_OVERRIDE, "_call_impl")),
    *(f"torch:Tensor.{each}" for each in ("_base", "_version", "_has_symbolic_sizes_strides")),
    "torch.distributions:Distribution._validate_args",
):
    _find(_name)

get_plain_call = operator.attrgetter("_call_impl")
get_base = operator.attrgetter("_base")
get_version = operator.attrgetter("_version")
has_symbolic_sizes = operator.attrgetter("_has_symbolic_sizes_strides")
validates_arguments = operator.attrgetter("_validate_args")
get_tables = operator.attrgetter(*MODULE_TABLES)
is_mutable = operator.attrgetter("_schema.is_mutable")
get_source = operator.attrgetter("_dynamo_source.name")
"""The expression by which Dynamo has reached a graph's argument."""
get_first_expression = operator.attrgetter("node._expr")
"""Of a symbolic number, from before any symbol in it was replaced."""


def allow_autograd() -> Any:
    """A context in which autograd records, though the dispatcher has passed it."""
    key = _find("torch._C:DispatchKey.AutogradFunctionality")
    return _find("torch._C:_SetExcludeDispatchKeyGuard")(key, False)


def name_checkpoint_steps() -> str:
    """The generator in `torch.utils.checkpoint` that runs around a checkpointed function."""
    name = "_checkpoint_without_reentrant_generator"
    _find(f"torch.utils.checkpoint:{name}")
    return f"{name}_impl" if hasattr(torch.utils.checkpoint, f"{name}_impl") else name


def can_import(importer: type, higher_order_op: Any) -> bool:
    """Takes torch-mlir's class that imports a graph's nodes."""
    return hasattr(importer, f"_import_hop_{higher_order_op.name()}")


def is_per_thread(config: Any) -> bool:
    """Whether each thread has its own values of a configuration, as in newer releases."""
    return isinstance(next(iter(config._config.values())).user_override, contextvars.ContextVar)


def get_default(config: Any, name: str) -> Any:
    return config._config[name].default


def set_context_cache(importer: Any, cache: Any) -> None:
    """Of torch-mlir's importer, which asks it for each op's location."""
    importer._cc = cache
