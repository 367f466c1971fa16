"""torchao's float8 training, and its MXFP8 in the place of Transformer Engine's."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import torch

from .recipes import Layer, Reference, Steps, compare
from .samples import NOT_FINITE, tensors, values_of
from .table import Check

# The fields of Float8LinearConfig.
CASTS = {
    ("forward", "activation"): "cast_config_input",
    ("forward", "weight"): "cast_config_weight",
    ("input gradient", "gradient"): "cast_config_grad_output",
    ("input gradient", "weight"): "cast_config_weight_for_grad_input",
    ("weight gradient", "gradient"): "cast_config_grad_output_for_grad_weight",
    ("weight gradient", "activation"): "cast_config_input_for_grad_weight",
}


class Float8(Reference):
    def config(self) -> Any:
        configs = import_module("torchao.float8").Float8LinearConfig
        named = configs.from_recipe_name(self.recipe.removeprefix("torchao-"))
        return configs(**vars(named) | {"emulate": True})

    def cases(self, product: str, operand: str) -> dict[str, np.ndarray]:
        dtype = getattr(self.config(), CASTS[product, operand]).target_dtype
        return tensors(values_of(str(dtype).removeprefix("torch.")))

    def quantise(self, x: np.ndarray, product: str, operand: str) -> Steps:
        scaling = import_module("torchao.float8.float8_scaling_utils")
        config = self.config()
        cast = getattr(config, CASTS[product, operand])
        result = scaling.hp_tensor_to_float8_dynamic(
            torch.from_numpy(x),
            cast.target_dtype,
            scaling.LinearMMConfig(),
            scaling_granularity=cast.scaling_granularity,
            axiswise_dim=scaling.get_maybe_axiswise_dim(-1, cast.scaling_granularity),
            round_scales_to_power_of_2=config.round_scales_to_power_of_2,
        )
        # On a GPU, the GEMM gets this reciprocal.
        scale = result._scale.reciprocal().expand(x.shape)
        return {"element": result._data.float().numpy(), "scale": scale.numpy()}

    def multiply(self, layer: Layer, product: str) -> np.ndarray:
        convert = import_module("torchao.float8").convert_to_float8_training
        return layer.run(partial(convert, config=self.config()))[product]


class MXFP8(Reference):
    """Transformer Engine publishes no reference for it. torchao's RCEIL is the same rule."""

    def cases(self, product: str, operand: str) -> dict[str, np.ndarray]:
        """torchao departs from that rule at its boundaries, its least scale and infinities."""
        departures = ["maxima", "tiny", "subnormals", *NOT_FINITE]
        return tensors(values_of("float8_e4m3fn"), without=["ragged", *departures])

    def quantise(self, x: np.ndarray, product: str, operand: str) -> Steps:
        mx = import_module("torchao.prototype.mx_formats.mx_tensor")
        rule = mx.ScaleCalculationMode.RCEIL
        scales, elements = mx.to_mx(torch.from_numpy(x), torch.float8_e4m3fn, 32, rule)
        return {
            "element": elements.float().numpy(),
            "scale": scales.float().numpy().repeat(32, axis=1),
        }


def checks() -> Iterator[Check]:
    yield from compare(Float8("torchao-tensorwise", "torchao"))
    yield from compare(Float8("torchao-rowwise", "torchao"))
    yield from compare(MXFP8("te-mxfp8", "torchao", ", as torchao's `RCEIL`"))
