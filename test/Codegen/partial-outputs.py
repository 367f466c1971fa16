# RUN: %python %s
"""What an op does not write of its output keeps the initial values."""

import compiled
import numpy as np

X, START = np.float32([1, 2, 3, 4]), np.arange(10, 26, dtype="f4").reshape(4, 4)
AT = np.arange(4)

for index, places in (
    ("1, i", (1, AT)),
    ("i, i", (AT, AT)),
    ("3 - i, i floordiv 2", (3 - AT, AT // 2)),
):
    ir = f"""
    func.func @main(%x: tensor<4xf32>, %start: tensor<4x4xf32>) -> tensor<4x4xf32> {{
      %r = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ({index})>],
          iterator_types = ["parallel"]}} ins(%x : tensor<4xf32>) outs(%start : tensor<4x4xf32>) {{
      ^bb0(%new: f32, %old: f32):
        linalg.yield %new : f32
      }} -> tensor<4x4xf32>
      return %r : tensor<4x4xf32>
    }}"""
    expected = START.copy()
    expected[places] = X
    for flags in [], ["--format=f16"]:
        [actual], _ = compiled.run(ir, [X, START], *flags)
        compiled.assert_same_bits(actual, expected)
