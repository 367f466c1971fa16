# RUN: %python %s
"""A TOSA network gives NumPy's results, as written and rounded."""

import compiled
import numpy as np

IMAGE, PLANES = "tensor<1x6x6x2xf32>", "tensor<1x4x4x3xf32>"
POOLED, ROW, SCORES = "tensor<1x2x2x3xf32>", "tensor<1x1x12xf32>", "tensor<1x1x5xf32>"
FILTERS, BIAS, WEIGHTS = "tensor<3x3x3x2xf32>", "tensor<3xf32>", "tensor<1x12x5xf32>"
ZERO = "tensor<1xf32>"
MODEL = f"""
func.func @main(%x: {IMAGE}, %f: {FILTERS}, %b: {BIAS}, %w: {WEIGHTS}) -> {SCORES} {{
  %z = "tosa.const"() <{{values = dense<0.0> : {ZERO}}}> : () -> {ZERO}
  %0 = tosa.conv2d %x, %f, %b, %z, %z {{acc_type = f32, pad = array<i64: 0, 0, 0, 0>,
      stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}}
      : ({IMAGE}, {FILTERS}, {BIAS}, {ZERO}, {ZERO}) -> {PLANES}
  %1 = tosa.clamp %0 {{min_val = 0.0 : f32, max_val = 96.0 : f32}} : ({PLANES}) -> {PLANES}
  %2 = tosa.max_pool2d %1 {{kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>,
      pad = array<i64: 0, 0, 0, 0>}} : ({PLANES}) -> {POOLED}
  %s = tosa.const_shape {{values = dense<[1, 1, 12]> : tensor<3xindex>}} : () -> !tosa.shape<3>
  %3 = tosa.reshape %2, %s : ({POOLED}, !tosa.shape<3>) -> {ROW}
  %4 = tosa.matmul %3, %w, %z, %z : ({ROW}, {WEIGHTS}, {ZERO}, {ZERO}) -> {SCORES}
  return %4 : {SCORES}
}}"""

# With small integers, every sum is exact in f32 in any order.
rng = np.random.default_rng(0)
x, f, b = (np.float32(rng.integers(-9, 10, shape)) for shape in [(1, 6, 6, 2), (3, 3, 3, 2), 3])
w = np.float32(rng.integers(-99, 100, (1, 12, 5)))
windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (1, 2))
planes = np.clip(np.einsum("nhwcij,oijc->nhwo", windows, f) + b, 0, 96)
scores = planes.reshape(2, 2, 2, 2, 3).max((1, 3)).reshape(1, 1, 12) @ w

[actual], _ = compiled.run(MODEL, [x, f, b, w])
compiled.assert_same_bits(actual, scores)

# f16 holds every value but the scores.
rounded = np.float32(np.float16(scores))
assert (rounded != scores).any()
[actual], counts = compiled.run(MODEL, [x, f, b, w], "--format=f16")
compiled.assert_same_bits(actual, rounded)
assert np.sum(counts, 0)[-1] == (rounded != scores).sum()

# The limits of types are not numbers of the model, so no format overflows on them.
LIMITS = """
func.func @main(%x: tensor<4xf32>) -> (tensor<4xi32>, tensor<4xi8>, tensor<4xf32>) {
  %0 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi32>
  %1 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xi8>
  %2 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32}
      : (tensor<4xf32>) -> tensor<4xf32>
  return %0, %1, %2 : tensor<4xi32>, tensor<4xi8>, tensor<4xf32>
}"""
x = np.float32([-320, 2.5, 3.5, 160])
for flags in ["--format=f8E4M3FN"], ["--format=f8E4M3FN", "--every-step"], ["--proxy=f32=f8E4M3FN"]:
    actual, counts = compiled.run(LIMITS, [x], *flags)
    assert [each.tolist() for each in actual] == [
        [-320, 2, 4, 160],
        [-128, 2, 4, 127],
        [0, 2.5, 3.5, 160],
    ], flags
    assert not np.sum(counts, 0)[1:].any(), flags

ANY = "tensor<?x?xf32>"
BROADCAST = f"""func.func @main(%a: {ANY}, %b: {ANY}) -> {ANY} {{
  %0 = tosa.add %a, %b : ({ANY}, {ANY}) -> {ANY}
  return %0 : {ANY}
}}"""
for shapes in [(0, 4), (1, 4)], [(1, 1), (3, 0)], [(3, 1), (1, 2)]:
    a, b = (np.float32(rng.integers(0, 9, shape)) for shape in shapes)
    compiled.assert_same_bits(compiled.run(BROADCAST, [a, b])[0][0], a + b)

RELU = """func.func @main(%x: tensor<2xf16>) -> tensor<2xf16> {
  %y = tosa.clamp %x {min_val = 0.0 : f16, max_val = 65504.0 : f16}
      : (tensor<2xf16>) -> tensor<2xf16>
  return %y : tensor<2xf16>
}"""
for flag in "--format=f8E4M3FN", "--proxy=f16=f8E4M3FN":
    assert compiled.run(RELU, [np.float16([-2, 3])], flag)[0][0].tolist() == [0, 3]
