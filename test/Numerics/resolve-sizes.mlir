// RUN: fmt-opt %s --fmt-resolve-sizes | FileCheck %s

// CHECK-NOT: tensor.dim
// CHECK:     return %arg0
func.func @main(%n: index, %x: f32) -> index {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %size = tensor.dim %full, %c0 : tensor<?xf32>
  return %size : index
}
