# RUN: %python %s
"""The ops that fmt-to-cpu first rewrites as other ops."""

import compiled
import numpy as np

IR = """
    !x = tensor<5x6xf32>
    !tiles = tensor<3x2x2x3xf32>
    func.func @main(%x: !x) -> (!tiles, !x, tensor<5x6xi32>, !x) {
      %zero = arith.constant 0.0 : f32
      %empty = tensor.empty() : !x
      %tiles = tensor.empty() : !tiles
      %0 = linalg.pack %x padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [2, 3]
          into %tiles : !x -> !tiles
      %1 = linalg.unpack %0 inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %empty : !tiles -> !x
      %2 = tensor.bitcast %x : !x to tensor<5x6xi32>
      %3 = linalg.softmax dimension(1) ins(%x : !x) outs(%empty : !x) -> !x
      return %0, %1, %2, %3 : !tiles, !x, tensor<5x6xi32>, !x
    }"""
x = np.random.default_rng(0).normal(size=(5, 6)).astype("f4")
(tiles, back, bits, shares), _ = compiled.run(IR, [x])
compiled.assert_same_bits(tiles, np.pad(x, [(0, 1), (0, 0)]).reshape(3, 2, 2, 3).swapaxes(1, 2))
compiled.assert_same_bits(back, x)
compiled.assert_same_bits(bits, x.view("i4"))
np.testing.assert_allclose(shares, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-6)
compiled.run(IR, [x], "--format=f16", "--compare")

CHOICE = """
    !row = tensor<?xf32>
    func.func @main(%x: tensor<5x6xf32>, %a: !row, %b: !row, %first: i1, %at: index) -> (!row, f32) {
      %0 = arith.select %first, %a, %b : !row
      %i, %j = affine.delinearize_index %at into (5, 6) : index, index
      %1 = tensor.extract %x[%i, %j] : tensor<5x6xf32>
      return %0, %1 : !row, f32
    }"""
for first in True, False:
    (chosen, element), _ = compiled.run(CHOICE, [x, x[0], x[1, :2], first, 16])
    compiled.assert_same_bits(chosen, x[0] if first else x[1, :2])
    assert element == x.flat[16]
