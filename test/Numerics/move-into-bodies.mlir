// RUN: fmt-opt %s --fmt-move-into-bodies | FileCheck %s

// CHECK-LABEL: func @elementwise
// CHECK:         linalg.generic
// CHECK:           arith.mulf %{{.*}}, %{{[a-z_0-9]*}} : f32
func.func @elementwise(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.mulf %x, %x fastmath<fast> : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func @contraction
// CHECK:         linalg.generic
// CHECK-NEXT:    ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[SUM:.*]]: f32)
// CHECK-NEXT:      math.fma %[[A]], %[[B]], %[[SUM]]
func.func @contraction(%x: tensor<4xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.dot ins(%x, %x : tensor<4xf32>, tensor<4xf32>) outs(%init : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
