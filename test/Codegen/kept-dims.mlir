// RUN: fmt-opt %s --fmt-numerics --fmt-form-kernels --fmt-fuse-kernels | FileCheck %s

// A sum that keeps its dimension is a kernel like any other. Its copy is none.

// CHECK-LABEL: func.func @main
// CHECK-NOT:     linalg.generic
// CHECK:         fmt.kernel outs(%{{.*}} : tensor<4x1x16xf32>)
// CHECK:         %[[SUMS:.*]] = fmt.kernel outs(%{{.*}} : tensor<4x1xf32>)
// CHECK-NOT:     {{linalg.generic|fmt.kernel}}
// CHECK:         return %[[SUMS]], %[[SUMS]]
func.func @main(%x: tensor<4x64xf32>, %init: tensor<4x1xf32>) -> (tensor<4x1xf32>, tensor<4x1xf32>) {
  %sums = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4x64xf32>) outs(%init : tensor<4x1xf32>) {
  ^bb0(%term: f32, %sum: f32):
    %next = arith.addf %term, %sum : f32
    linalg.yield %next : f32
  } -> tensor<4x1xf32>
  %empty = tensor.empty() : tensor<4x1xf32>
  %copy = linalg.copy ins(%sums : tensor<4x1xf32>) outs(%empty : tensor<4x1xf32>) -> tensor<4x1xf32>
  return %sums, %copy : tensor<4x1xf32>, tensor<4x1xf32>
}
