# RUN: %python %s
"""Sums in index order, with products and chunks, equal exact arithmetic in values and counts."""

import copy
from fractions import Fraction

import numpy as np
from emulated import Model, emulate
from exact import Format, contract, fractions, random_format, random_values, runs
from numpy.testing import assert_array_equal

rng = np.random.default_rng(3)


class Accumulator:
    def __init__(self, has_product, chunk):
        self.inputs, self.format = random_format(rng), random_format(rng)
        self.product = random_format(rng) if has_product else None
        self.chunk, self.outer = chunk, random_format(rng, mantissas=(8, 24))
        self.initial = copy.deepcopy(self.outer if chunk else self.format)

    def rule(self, name):
        accumulate = {"format": self.format.name}
        if self.product:
            accumulate["product"] = self.product.name
        if self.chunk:
            accumulate |= {"chunk": self.chunk, "outer": self.outer.name}
        return {"match": {"name": name}, "inputs": self.inputs.name, "accumulate": accumulate}

    def add(self, terms, total):
        for a, b in terms:
            total = self.format(total + (self.product(a * b) if self.product else a * b))
        return total

    def __call__(self, terms, total):
        total = self.initial(total)
        if not self.chunk:
            return self.add(terms, total)
        for chunk in runs(terms, self.chunk):
            total = self.outer(total + self.add(chunk, Fraction(0)))
        return total

    def check(self, sites, name):
        for role, format in [
            ("inputs", self.inputs),
            ("initial", self.initial),
            ("product", self.product),
            ("accumulate", self.format),
            ("outer", self.outer),
        ]:
            expected = format.counts if format else [0] * 6
            assert sites.counts(name=name, role=role) == expected, (name, role, expected, sites)


def matmul(model, name, accumulator, dynamic):
    a, b, c = (random_values(rng, shape) for shape in [(3, 21), (21, 5), (3, 5)])
    *inputs, init = (model.argument(x, dynamic) for x in (a, b, c))
    model.result(model.linalg("matmul", inputs, init, name), c.shape if dynamic else None)
    a, b = (accumulator.inputs.each(fractions(x)) for x in (a, b))
    return contract(a, b, fractions(c), accumulator)


def convolution(model, name, accumulator, dynamic):
    """Its terms come in the order of channel, row and column."""
    shapes = [(1, 3, 5, 7), (2, 3, 2, 3), (1, 2, 2, 3)]
    image, kernel, out = (random_values(rng, shape) for shape in shapes)
    *inputs, init = (model.argument(x, dynamic) for x in (image, kernel, out))
    strides = "{strides = dense<2> : tensor<2xi64>}"
    result = model.linalg("conv_2d_nchw_fchw", inputs, init, name, strides)
    model.result(result, out.shape if dynamic else None)
    image, kernel = (accumulator.inputs.each(fractions(x)) for x in (image, kernel))
    windows = [image[0, :, y : y + 2, x : x + 3].ravel() for y in (0, 2) for x in (0, 2, 4)]
    out = fractions(out).reshape(2, 6)
    return contract(kernel.reshape(2, -1), np.array(windows).T, out, accumulator).reshape(shapes[2])


def row_sums(model, name, accumulator, dynamic):
    x, start = random_values(rng, (4, 19)), random_values(rng, (4,))
    values, init = model.argument(x, dynamic), model.argument(start, dynamic)
    operands = f"ins({values} : {model.types[values]}) outs({init} : {model.types[init]})"
    text = f"linalg.reduce {{ arith.addf }} {operands} dimensions = [1]"
    model.result(model.op(text, model.types[init], name), start.shape if dynamic else None)
    x, ones = accumulator.inputs.each(fractions(x)), np.full((19, 1), Fraction(1))
    return contract(x, ones, fractions(start)[:, None], accumulator)[:, 0]


model, cases = Model(), []
for build in (matmul, convolution, row_sums):
    for chunk, has_product, dynamic in [
        (0, False, False),
        (0, True, True),
        (3, False, False),
        (8, True, False),
        (8, False, True),
        (64, False, False),
    ]:
        name = f"{build.__name__}{len(cases)}"
        accumulator = Accumulator(has_product and build is not row_sums, chunk)
        cases.append((name, accumulator, build(model, name, accumulator, dynamic)))
results, sites = model.run(rules=[accumulator.rule(name) for name, accumulator, _ in cases])
for (name, accumulator, expected), result in zip(cases, results, strict=True):
    assert_array_equal(result, expected, name)
    accumulator.check(sites, name)

# Reductions that are no plain sums round each of their steps, and a scatter does so in the order
# of its updates. A maximum computes nothing.
OTHERS = """
func.func @main(%x: tensor<9xf32>, %at: tensor<9x1xi32>, %bins: tensor<2xf32>, %start: tensor<f32>)
    -> (tensor<f32>, tensor<f32>, tensor<2xf32>) {
  %product = linalg.reduce { arith.mulf } ins(%x : tensor<9xf32>) outs(%start : tensor<f32>) dimensions = [0]
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<9xf32>) outs(%start : tensor<f32>) dimensions = [0]
  %sums = "stablehlo.scatter"(%bins, %at, %x) <{scatter_dimension_numbers = #stablehlo.scatter<
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = arith.addf %a, %b : tensor<f32>
    "stablehlo.return"(%sum) : (tensor<f32>) -> ()
  }) : (tensor<2xf32>, tensor<9x1xi32>, tensor<9xf32>) -> tensor<2xf32>
  return %product, %max, %sums : tensor<f32>, tensor<f32>, tensor<2xf32>
}
"""
x, at = rng.uniform(0.5, 2, 9).astype(np.float32), rng.integers(0, 2, (9, 1), np.int32)
bins, start = np.float32([0.3, -5.1]), np.array(0.7, np.float32)
format = Format(5, 3, 15, "up")
product, sums = format(Fraction(float(start))), format.each(fractions(bins))
for value, [index] in zip(fractions(x), at, strict=True):
    product, sums[index] = format(product * value), format(sums[index] + value)
results, sites = emulate(OTHERS, [x, at, bins, start], rules=[{"accumulate": format.name}])
assert results[:2] == [float(product), x.max()]
assert_array_equal(results[2], sums.astype(float))
assert sites.counts() == format.counts

# Without `accumulate`, `compute` rounds both the product and the sum. An f16 model's sum does not
# pass through f16 on its way.
a, b, c = (random_values(rng, shape, 2).astype(np.float16) for shape in [(2, 40), (40, 3), (2, 3)])
model = Model()
*inputs, init = (model.argument(x.astype(np.float32)) for x in (a, b, c))
model.result(model.linalg("matmul", inputs, init, "compute"))
*inputs, init = (model.cast("arith.truncf", x, "f16") for x in (*inputs, init))
model.result(model.cast("arith.extf", model.linalg("matmul", inputs, init, "wide"), "f32"))
format, wide = Format(5, 6, 15), Format(8, 23, 127)
rules = [
    {"match": {"name": "compute"}, "compute": format.name},
    {"match": {"name": "wide"}, "accumulate": "f32"},
]
[computed, widened], sites = model.run(rules=rules)


def dot(terms, total, step):
    for x, y in terms:
        total = step(total, x * y)
    return total


a, b, c = map(fractions, (a, b, c))
expected = contract(a, b, c, lambda *x: dot(*x, lambda s, p: format(s + format(p))))
assert_array_equal(computed, expected)
assert sites.counts(name="compute") == format.counts
expected = contract(a, b, c, lambda *x: dot(*x, lambda s, p: wide(s + p)))
assert_array_equal(widened, expected.astype(np.float16))
