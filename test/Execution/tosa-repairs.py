# RUN: %python %s
"""The TOSA ops that MLIR's own patterns crash on, or get wrong."""

import compiled
import numpy as np


def run(op, source, result, x, *flags):
    ir = f"""func.func @main(%x: tensor<{source}>) -> tensor<{result}> {{
      %y = tosa.{op} : (tensor<{source}>) -> tensor<{result}> loc("net.py":4:1)
      return %y : tensor<{result}>
    }}"""
    return compiled.run(ir, [x], *flags)[0][0]


x = np.arange(24, dtype="f4").reshape(2, 3, 4)
for source in "2x3x4xf32", "2x?x4xf32", "?x?x?xf32":
    for result in "2x1x4xf32", "?x1x4xf32", "2x?x4xf32", "?x?x?xf32":
        actual = run("reduce_sum %x {axis = 1 : i32}", source, result, x, "--format=f16")
        compiled.assert_same_bits(actual, x.sum(1, keepdims=True), (source, result))

CAST = """func.func @main(%x: tensor<2xf16>) -> tensor<2xf32> {
  %0 = tosa.cast %x : (tensor<2xf16>) -> tensor<2xbf16>
  %1 = tosa.cast %0 : (tensor<2xbf16>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}"""
assert compiled.run(CAST, [np.float16([257, 65504])])[0][0].tolist() == [256, 65536]

pixels = np.uint8([1, 200, 255])
assert run("cast %x", "3xui8", "3xf32", pixels).tolist() == [1, 200, 255]
for op, source, result in [
    ("cast %x", "3xf32", "3xui8"),
    ("cast %x", "3xui8", "3xi32"),
    ("clamp %x {min_val = 0 : ui8, max_val = 210 : ui8}", "3xui8", "3xui8"),
    ("reduce_max %x {axis = 0 : i32}", "3xui8", "1xui8"),
]:
    try:
        run(op, source, result, pixels)
    except compiled.Refused as error:
        assert "net.py:4:1" in str(error) and "unsigned integers for signed" in str(error), error
    else:
        raise AssertionError(f"{op} was accepted on {source}")

# One input overflows, and spoils only the outputs that it reaches.
rng = np.random.default_rng(0)
image, filters = np.float32(rng.integers(1, 5, (2, 3, 4, 2))), rng.integers(1, 5, (3, 3, 4, 2))
image[0, 1, 1, 0] = 1e5
stored = np.where(image > 65504, np.inf, image)
for top, bottom, left, right in (0, 0, 0, 0), (-1, 1, 2, -2):
    expected = np.zeros((2, 7 + 4, 13 + 4, 3), "f4")
    for row, column in np.ndindex(3, 4):
        window = expected[:, 2 + 2 * row :, 2 + 3 * column :][:, :3, :4]
        window += (stored[:, None, None, None, row, column] * filters).sum(-1).transpose(0, 2, 3, 1)
    expected = expected[:, 2 - top : 9 + bottom, 2 - left : 15 + right] + np.float32([1, 2, 3])
    result = "tensor<{}x{}x{}x{}xf32>".format(*expected.shape)
    types = "tensor<2x3x4x2xf32>", "tensor<3x3x4x2xf32>", "tensor<3xf32>"
    ir = f"""func.func @main(%x: {types[0]}, %f: {types[1]}, %b: {types[2]}) -> {result} {{
      %z = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
      %y = tosa.transpose_conv2d %x, %f, %b, %z, %z {{acc_type = f32, stride = array<i64: 2, 3>,
          out_pad = array<i64: {top}, {bottom}, {left}, {right}>}}
          : ({", ".join(types)}, tensor<1xf32>, tensor<1xf32>) -> {result}
      return %y : {result}
    }}"""
    [actual], _ = compiled.run(ir, [image, filters, np.float32([1, 2, 3])], "--format=f16")
    compiled.assert_same_bits(actual, expected)
