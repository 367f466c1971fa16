// RUN: fmt-opt %s --fmt-emulate='recipe=te-fp8-delayed histories' | FileCheck %s
// RUN: fmt-opt %s --fmt-emulate='recipe=te-fp8-delayed explain' -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXPLAIN
// RUN: fmt-opt %s --fmt-emulate=recipe=te-fp8-delayed -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STATELESS
// RUN: not fmt-opt %s --fmt-emulate=recipe=te-nvfp8 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// CHECK:       fmt.histories = [
// CHECK-SAME:    w:activation
// CHECK-SAME:    w:weight
// CHECK:       func.func @main({{.*}}, %{{.*}}: tensor<2xf32>) -> (tensor<4x4xf32>, tensor<2xf32> {fmt.name = "amax"})
// CHECK-COUNT-2: fmt.quantize {{.*}}role = "inputs"
// CHECK:         scf.for
// CHECK:           math.fma
// CHECK:         fmt.quantize {{.*}}role = "accumulate"
// The product of two activations is left as it is.
// CHECK:       linalg.matmul

// EXPLAIN: 1 linear
// EXPLAIN: none contraction
// STATELESS: warning: 'fp8-e4m3' scales by earlier calls, but none are kept here
// UNKNOWN: unknown recipe 'te-nvfp8'; did you mean 'te-nvfp4'?
func.func @main(%w: tensor<4x4xf32> loc("w"), %x: tensor<4x4xf32> loc("x")) -> tensor<4x4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
  %y = linalg.matmul ins(%x, %w : tensor<4x4xf32>, tensor<4x4xf32>)
      outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  %z = linalg.matmul ins(%y, %y : tensor<4x4xf32>, tensor<4x4xf32>)
      outs(%zeros : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %z : tensor<4x4xf32>
}
