# RUN: %python %s
"""Elements of a tensor.empty that no op has written are zeros to a rounding."""

import compiled
import numpy as np

# The first result leaves NaNs in memory that the empty tensors then get.
MODEL = """
!all = tensor<256xf32>
func.func @main(%x: tensor<4xf32>, %nans: !all) -> (f32, tensor<4xf32>, !all) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %used = arith.addf %nans, %nans : !all
  %first = tensor.extract %used[%c0] : !all
  %cache = tensor.empty() : !all
  %written = tensor.insert_slice %x into %cache[0] [4] [1] : tensor<4xf32> into !all loc("write")
  %read = tensor.extract_slice %written[0] [4] [1] : !all to tensor<4xf32>
  %rows = tensor.empty() : !all
  %stack = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %rows) -> !all {
    %v = tensor.extract %x[%i] : tensor<4xf32>
    %u = tensor.insert %v into %t[%i] : !all loc("write")
    scf.yield %u : !all
  }
  return %first, %read, %stack : f32, tensor<4xf32>, !all
}"""
x, nans = np.float32([1, 2, -3, 4]), np.full(256, np.nan, "f4")
for format in "f16", "mxfp8_e4m3":
    for proxy in {}, {"f32": "bf16"}:
        policy = {"proxy": proxy, "rules": [{"match": {"name": "write"}, "result": format}]}
        (_, read, stack), sites = compiled.run_with_sites(MODEL, [x, nans], policy=policy)
        compiled.assert_same_bits(read, x)
        compiled.assert_same_bits(stack, np.pad(x, (0, 252)))
        counts = [site["counts"] for site in sites if site["name"] == "write"]
        assert counts and not any(each[key] for each in counts for key in compiled.COUNTS[1:])
