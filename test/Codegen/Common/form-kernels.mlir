// RUN: fmt-opt %s --fmt-form-kernels | FileCheck %s

// The dimension of length 1 is gone.
// CHECK:      #[[MAP:.*]] = affine_map<(d0) -> (0, d0)>
// CHECK:      fmt.kernel outs(%{{.*}} : tensor<1x8xf32>) at [#[[MAP]]]
// CHECK-NEXT: ^bb0(%[[I:.*]]: index):
// CHECK:        %[[X:.*]] = tensor.extract %arg0[%c0, %[[I]]] {fmt.in_bounds, fmt.once}
// CHECK:        %[[Y:.*]] = arith.negf %[[X]]
// CHECK:        fmt.yield %[[Y]]
func.func @main(%x: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %0 = linalg.negf ins(%x : tensor<1x8xf32>) outs(%x : tensor<1x8xf32>) -> tensor<1x8xf32>
  return %0 : tensor<1x8xf32>
}
