// RUN: fmt-opt %s --fmt-zero-unwritten | FileCheck %s

// Only the use that leaves elements unwritten gets zeros.
// CHECK:     %[[EMPTY:.*]] = tensor.empty()
// CHECK:     %[[ZEROS:.*]] = linalg.fill {{.*}} outs(%[[EMPTY]]
// CHECK:     %[[ZERO:.*]] = arith.constant 0.0
// CHECK:     tensor.insert %[[ZERO]] into %[[ZEROS]]
// CHECK:     linalg.exp {{.*}} outs(%[[EMPTY]]
func.func @main(%i: index) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %poison = ub.poison : f32
  %part = tensor.insert %poison into %empty[%i] : tensor<4xf32>
  %whole = linalg.exp ins(%part : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %whole : tensor<4xf32>
}
