# RUN: %python %s
"""Less usual ways to write loops, contractions and casts."""

import compiled
import numpy as np
import pytest

V = "tensor<4xf32>"
x = np.float32([2**-13, 1.0001, -3, 300])

FORALL = f"""
    func.func @main(%x: {V}) -> {V} {{
      %0 = scf.forall (%i) = (0) to (4) step (2) shared_outs(%out = %x) -> {V} {{
        %part = tensor.extract_slice %x[%i] [2] [1] : {V} to tensor<2xf32>
        %square = arith.mulf %part, %part : tensor<2xf32>
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %square into %out[%i] [2] [1] : tensor<2xf32> into {V}
        }}
      }}
      return %0 : {V}
    }}"""
compiled.assert_same_bits(compiled.run(FORALL, [x])[0][0], x * x)
for flag in ["--format=f16", "--proxy=f32=f16"]:
    [squares], counts = compiled.run(FORALL, [x], flag)
    assert squares.tolist() == [0, 1, 9, np.inf] and np.sum(counts, 0)[[1, 3]].tolist() == [1, 1]

CLAMP = f"""
    func.func @main(%x: {V}, %low: {V}, %high: {V}) -> {V} {{
      %0 = math.clampf %x to [%low, %high] : {V}
      return %0 : {V}
    }}"""
assert compiled.run(CLAMP, [x, x * 0 + 1, x * 0 + 2], "--format=f16")[0][0].tolist() == [1, 1, 1, 2]


def dot(step):
    negate = "%negated = arith.negf %product : f32" if "%negated" in step else ""
    return f"""
        func.func @main(%x: {V}, %start: tensor<f32>) -> tensor<f32> {{
          %0 = linalg.reduce ins(%x : {V}) outs(%start : tensor<f32>) dimensions = [0]
              (%a: f32, %sum: f32) {{
            %product = arith.mulf %a, %a : f32
            {negate}
            %next = {step} : f32
            linalg.yield %next : f32
          }}
          return %0 : tensor<f32>
        }}"""


terms = np.float32([1, 2, 3.001, 40])
for step, sign in [
    ("arith.subf %sum, %product", -1),
    ("arith.addf %negated, %sum", -1),
    ("arith.subf %sum, %negated", 1),
]:
    for accumulate in ["f16", {"unit": "h100", "format": "f16"}]:
        rule = {"match": {"op": "contraction"}, "inputs": "bf16", "accumulate": accumulate}
        arguments = [terms, np.float32(100)]
        [total], _ = compiled.run(dot(step), arguments, policy={"rules": [rule]})
        assert total == 100 + sign * 1614, (step, accumulate, total)

for mode, expected in [
    ("upward", [1 + 2**-10, -1]),
    ("downward", [1, -1 - 2**-10]),
    ("toward_zero", [1, -1]),
]:
    cast = f"""
        func.func @main(%x: tensor<2xf32>) -> tensor<2xf16> {{
          %0 = arith.truncf %x {mode} : tensor<2xf32> to tensor<2xf16>
          return %0 : tensor<2xf16>
        }}"""
    [rounded], _ = compiled.run(cast, [np.float32([1.0001, -1.0001])], "--proxy=f16=f16")
    assert rounded.tolist() == expected, (mode, rounded)

GATHER = f"""
    func.func @main(%x: {V}, %i: tensor<2x1xi32>) -> tensor<2xf32> {{
      %0 = tensor.gather %x[%i] gather_dims([0]) : ({V}, tensor<2x1xi32>) -> tensor<2xf32>
      return %0 : tensor<2xf32>
    }}"""
with pytest.raises(compiled.Refused, match=r":3:12: error: cannot compile 'tensor\.gather'"):
    compiled.run(GATHER, [x, np.int32([[0], [1]])])
