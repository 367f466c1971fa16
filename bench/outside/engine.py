"""Transformer Engine's recipes, against the references in its `custom_recipes`."""

from collections.abc import Iterator
from typing import Any

import fmt_mlir as fm
import numpy as np
import torch

from .loading import load_engine
from .recipes import PRODUCTS, Layer, Reference, Steps, compare, exactly_summable
from .samples import NOT_FINITE, tensors, values_of
from .table import Check

PACKAGE = "transformer-engine"


def fp8_quantiser(dtype: str, pow_2_scales: bool = False) -> Any:
    quantiser = load_engine("reference_current_scaling").CurrentScalingQuantizerRef
    return quantiser(getattr(torch, dtype), columnwise=False, pow_2_scales=pow_2_scales)


def quantise_fp8(quantiser: Any, x: np.ndarray) -> Steps:
    result = quantiser.quantize(torch.from_numpy(x))
    return {"element": result.data.float().numpy(), "scale": np.full_like(x, result.scale.item())}


def fp8_cases(dtype: str) -> dict[str, np.ndarray]:
    """If amax is not finite, the kernel's scale is 1, and the reference's is 0 or NaN."""
    return tensors(values_of(dtype), without=NOT_FINITE)


class CurrentScaling(Reference):
    @staticmethod
    def dtype(operand: str) -> str:
        return "float8_e5m2" if operand == "gradient" else "float8_e4m3fn"

    def cases(self, product: str, operand: str) -> dict[str, np.ndarray]:
        return fp8_cases(self.dtype(operand))

    def quantise(self, x: np.ndarray, product: str, operand: str) -> Steps:
        return quantise_fp8(fp8_quantiser(self.dtype(operand)), x)

    def multiply(self, layer: Layer, product: str) -> np.ndarray:
        quantisers = [fp8_quantiser(self.dtype(operand)) for operand in PRODUCTS[product]]
        a, b = (
            quantiser.quantize(torch.from_numpy(x))
            for quantiser, x in zip(quantisers, layer.operands(product), strict=True)
        )
        options = load_engine("gemm").MMParams()
        return quantisers[0].qgemm(a.data, b.data, options, torch.float32, a.scale, b.scale).numpy()


class BlockScaling(Reference):
    """No package has the blockwise reference. This gives each tile to that of current scaling."""

    def cases(self, product: str, operand: str) -> dict[str, np.ndarray]:
        return fp8_cases("float8_e4m3fn")

    def quantise(self, x: np.ndarray, product: str, operand: str) -> Steps:
        quantiser = fp8_quantiser("float8_e4m3fn", pow_2_scales=True)
        height = 128 if operand == "weight" else 1
        steps = {"element": np.empty_like(x), "scale": np.empty_like(x)}
        for row in range(0, x.shape[0], height):
            for column in range(0, x.shape[1], 128):
                tile = np.s_[row : row + height, column : column + 128]
                for step, values in quantise_fp8(quantiser, x[tile]).items():
                    steps[step][tile] = values
        return steps


class NVFP4(Reference):
    """The reference has no stochastic rounding, so our gradients round to nearest here."""

    def policy(self) -> dict[str, Any]:
        policy = super().policy()
        for inputs in (rule["inputs"] for rule in policy["rules"]):
            if "gradient" in inputs:
                inputs["gradient"] = {"base": inputs["gradient"], "element": "f4E2M1FN"}
        return policy

    def emulate(self, model: Any) -> Any:
        return fm.emulate(model, policy=self.policy())

    def cases(self, product: str, operand: str) -> dict[str, np.ndarray]:
        """The reference's cast has no case for NaN, which the transform also makes of infinities.

        The transform refuses a short block. It is a bf16 matmul, which some CPUs flush.
        """
        grid = values_of("float4_e2m1fn")
        if product != "weight gradient":
            return tensors(grid, without=["NaNs"])
        cases = tensors(grid, without=[*NOT_FINITE, "ragged", "tiny", "subnormals"])
        return {case: exactly_summable(x) for case, x in cases.items()}

    @staticmethod
    def store(x: np.ndarray, product: str, operand: str) -> tuple[Any, Any, Any, Any]:
        """Codes, scales, the tensor's amax and the whole result. Only columns are transformed."""
        quantiser = load_engine("reference_nvfp4").NVFP4QuantizerRef(
            load_engine("reference_utils").Fp4Formats.E2M1,
            quant_tile_shape=(16, 16) if operand == "weight" else (1, 16),
            with_rht=product == "weight gradient",
        )
        if quantiser.with_rht:
            result = quantiser.quantize(torch.from_numpy(x).T.contiguous().bfloat16())
            return result.data_t, result.scale_t, result.global_amax_col, result
        result = quantiser.quantize(torch.from_numpy(x))
        return result.data, result.scale, result.global_amax_row, result

    def quantise(self, x: np.ndarray, product: str, operand: str) -> Steps:
        codes, scales, amax, _ = self.store(x, product, operand)
        rows, columns = x.shape
        return {
            "element": load_engine("reference_nvfp4").cast_from_fp4x2(codes, torch.float32).numpy(),
            "scale": scales.float().numpy().repeat(16, axis=1)[:rows, :columns],
            "tensor_scale": np.full_like(x, (amax / 2688).item()),
        }

    def multiply(self, layer: Layer, product: str) -> np.ndarray:
        (a, a_scales, _, left), (b, b_scales, _, right) = (
            self.store(x, product, operand)
            for x, operand in zip(layer.operands(product), PRODUCTS[product], strict=True)
        )
        gemm = load_engine("gemm")
        kind = dict(zip(PRODUCTS, gemm.GEMMType, strict=True))[product]
        arguments = (a, b, gemm.MMParams(), torch.float32, a_scales, b_scales)
        return left._quantizer.qgemm(
            *arguments, gemm_type=kind, qresult_x=left, qresult_w=right
        ).numpy()


def checks() -> Iterator[Check]:
    yield from compare(CurrentScaling("te-fp8-current", PACKAGE))
    yield from compare(BlockScaling("te-fp8-block", PACKAGE, ", as current scaling of each tile"))
    yield from compare(NVFP4("te-nvfp4", PACKAGE, ", rounding to nearest"))
