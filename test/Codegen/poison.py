# RUN: %python %s
"""What MLIR calls poison has a fixed value, and takes no check away."""

import compiled
import numpy as np

AMOUNTS = np.int32([0, 1, 31, 32, 33, 64, -1, -(2**31)])
x = np.int32([-5, 7] * 4)
for op, function in {
    "shli": lambda value, amount: value << amount,
    "shrsi": lambda value, amount: value >> amount,
    "shrui": lambda value, amount: value % 2**32 >> amount,
}.items():
    ir = f"""
        !t = tensor<8xi32>
        func.func @main(%x: !t, %amounts: !t) -> (!t, !t, !t) {{
          %known = arith.constant dense<{AMOUNTS.tolist()}> : !t
          %all = arith.constant dense<40> : !t
          %0 = arith.{op} %x, %amounts : !t
          %1 = arith.{op} %x, %known : !t
          %2 = arith.{op} %x, %all : !t
          return %0, %1, %2 : !t, !t, !t
        }}"""
    results, _ = compiled.run(ir, [x, AMOUNTS])
    for result, amounts in zip(results, [AMOUNTS, AMOUNTS, [40] * 8], strict=True):
        pairs = zip(x, amounts, strict=True)
        wide = [function(int(value), min(int(amount) % 2**32, 32)) for value, amount in pairs]
        compiled.assert_same_bits(result, np.int64(wide).astype("i4"))

INDEXED = """
    func.func @main(%x: tensor<8xi32>) -> i32 {{
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c7 = arith.constant 7 : index
      %c70 = arith.constant 70 : index
      %half = arith.constant 0x4000000000000000 : index
      %quarter = arith.constant 4 : index
      %i = {}
      %r = tensor.extract %x[%i] : tensor<8xi32>
      return %r : i32
    }}"""
for op, index in {
    "ub.poison : index": 0,
    "arith.shli %c7, %c70 : index": 0,
    "index.shl %c7, %c70": 0,
    "index.shrs %c7, %c70": 0,
    "index.shru %c7, %c70": 0,
    "arith.muli %half, %quarter overflow<nsw, nuw> : index": 0,
    "arith.divsi %c7, %c2 exact : index": 3,
    "arith.shrui %c7, %c1 exact : index": 3,
}.items():
    (value,), _ = compiled.run(INDEXED.format(op), [np.arange(10, 18, dtype="i4")])
    assert value == 10 + index, op

# Lifting branches to scf starts a loop's values as poison.
FLOATS = """
    !t = tensor<4xf32>
    func.func @main(%x: f32) -> (!t, !t) {
      %c0 = arith.constant 0 : index
      %scalar = ub.poison : f32
      %tensor = ub.poison : !t
      %splat = tensor.splat %scalar : !t
      %0 = tensor.insert %x into %splat[%c0] : !t
      %1 = tensor.insert %x into %tensor[%c0] : !t
      return %0, %1 : !t, !t
    }"""
for policy in {"proxy": {"f32": "bf16"}}, {"rules": [{"match": {}, "result": "f16"}]}:
    results, sites = compiled.run_with_sites(FLOATS, [np.float32(3)], policy=policy)
    for result in results:
        compiled.assert_same_bits(result, np.float32([3, 0, 0, 0]))
    assert not any(site["counts"][key] for site in sites for key in compiled.COUNTS[1:])
