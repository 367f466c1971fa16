"""Compares a recipe with a reference: the operands of a linear layer, and its three products."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import fmt_mlir as fm
import numpy as np
import torch

from .samples import normal, to_bf16
from .table import Check, Pair

# In the order of a recipe's rules, each with its two operands.
PRODUCTS = {
    "forward": ("activation", "weight"),
    "input gradient": ("gradient", "weight"),
    "weight gradient": ("gradient", "activation"),
}

Steps = dict[str, np.ndarray]
"""The `element`, `scale` and perhaps `tensor_scale` of each value. Their product is its value."""


@dataclass
class Layer:
    """What a linear layer without a bias receives, forward and backward."""

    activation: np.ndarray
    weight: np.ndarray
    gradient: np.ndarray

    def operands(self, product: str) -> tuple[np.ndarray, np.ndarray]:
        """The product is a @ b.T, so both are reduced along their last dimension."""
        a, b = {
            "forward": (self.activation, self.weight),
            "input gradient": (self.gradient, self.weight.T),
            "weight gradient": (self.gradient.T, self.activation.T),
        }[product]
        return np.ascontiguousarray(a), np.ascontiguousarray(b)

    def run(self, convert: Callable[[Any], Any]) -> dict[str, np.ndarray]:
        """The products of the layer, as a model that `convert` has changed or wrapped."""
        outputs, inputs = self.weight.shape
        model = torch.nn.Sequential(torch.nn.Linear(inputs, outputs, bias=False))
        model[0].weight = torch.nn.Parameter(torch.tensor(self.weight))
        x = torch.tensor(self.activation, requires_grad=True)
        y = convert(model)(x)
        y.backward(torch.tensor(self.gradient))
        results = (y, x.grad, model[0].weight.grad)
        return {name: r.detach().numpy() for name, r in zip(PRODUCTS, results, strict=True)}


def layers() -> dict[str, Layer]:
    """Activations and gradients are in bf16, as NVFP4's Hadamard transform needs them."""
    rng = np.random.default_rng(0)
    tokens, inputs, outputs = 256, 384, 128

    def random(rows: int, columns: int, exponent: int, spread: int) -> np.ndarray:
        """Rows and columns differ in scale, so that blocks along the wrong axis show."""
        shifts = [rng.integers(-spread, spread + 1, shape) for shape in [(rows, 1), (1, columns)]]
        return np.ldexp(normal(rng, (rows, columns)), exponent + shifts[0] + shifts[1])

    def layer(exponents: Sequence[int], spread: int) -> Layer:
        shapes = [(tokens, inputs), (outputs, inputs), (tokens, outputs)]
        x, w, dy = (random(*shape, e, spread) for shape, e in zip(shapes, exponents, strict=True))
        return Layer(exactly_summable(x.T).T.copy(), w, exactly_summable(dy.T).T.copy())

    sparse = layer([0, -4, -10], 1)
    sparse.activation[:128, :128] = sparse.weight[:, 128:256] = sparse.gradient[128:] = 0
    return {"normal": layer([0, 0, 0], 0), "spread": layer([4, -6, -20], 4), "zeros": sparse}


def exactly_summable(x: np.ndarray) -> np.ndarray:
    """Values in bf16, of which each 16 have the same Hadamard transform in any order of f32 sums."""
    groups = to_bf16(x).reshape(-1, 16)
    least = np.ldexp(abs(groups).max(axis=1, keepdims=True), -12)
    return np.where(abs(groups) < least, 0, groups).reshape(x.shape)


class Reference:
    """Another project's version of one of our recipes."""

    def __init__(self, recipe: str, package: str, remark: str = "") -> None:
        self.recipe, self.package, self.remark = recipe, package, remark

    def policy(self) -> dict[str, Any]:
        return fm.Policy.recipe(self.recipe).to_dict()

    def emulate(self, model: Any) -> Any:
        return fm.emulate(model, recipe=self.recipe)

    def cases(self, product: str, operand: str) -> dict[str, np.ndarray]:
        raise NotImplementedError

    def quantise(self, x: np.ndarray, product: str, operand: str) -> Steps:
        """Blocks run along the last dimension."""
        raise NotImplementedError

    def factors(self, layer: Layer, product: str) -> list[np.ndarray]:
        """The quantised operands' values, in f64."""
        return [
            np.prod(list(self.quantise(x, product, operand).values()), axis=0, dtype=np.float64)
            for x, operand in zip(layer.operands(product), PRODUCTS[product], strict=True)
        ]

    def multiply(self, layer: Layer, product: str) -> np.ndarray:
        """In f64, for a reference that has no GEMM for a CPU."""
        a, b = self.factors(layer, product)
        return a @ b.T


def compare_operand(reference: Reference, product: str, operand: str) -> Iterator[Pair]:
    rules = dict(zip(PRODUCTS, reference.policy()["rules"], strict=True))
    base = rules[product]["inputs"][operand]
    for case, x in reference.cases(product, operand).items():
        theirs = reference.quantise(x, product, operand)
        ours = {
            step: fm.round(x, fm.Format({"base": base, "steps": {"value": step}}))
            for step in theirs
        }
        for steps in (ours, theirs):  # Under a scale of zero, elements mean nothing.
            steps["element"] = np.where(theirs["scale"] == 0, 0, steps["element"])
        for step in theirs:
            yield Pair(f"{product}, {operand}, {case}, {step}", ours[step], theirs[step])


def compare_operands(reference: Reference) -> Iterator[Pair]:
    for product, operands in PRODUCTS.items():
        for operand in operands:
            yield from compare_operand(reference, product, operand)


def compare_products(reference: Reference) -> Iterator[Pair]:
    """The order of an f32 sum is free, so these agree within K * 2^-24 * sum |a| |b|."""
    for case, layer in layers().items():
        for product, ours in layer.run(reference.emulate).items():
            a, b = reference.factors(layer, product)
            bound = a.shape[1] * 2.0**-24 * (abs(a) @ abs(b).T)
            yield Pair(f"{product}, {case}", ours, reference.multiply(layer, product), bound)


def compare(reference: Reference) -> Iterator[Check]:
    name, package = f"`{reference.recipe}`{reference.remark}", reference.package
    yield Check(f"{name}: elements and scales", package, compare_operands(reference))
    yield Check(f"{name}: three products, to f32's sums", package, compare_products(reference))
