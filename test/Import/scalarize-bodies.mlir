// RUN: fmt-opt %s --fmt-scalarize-bodies | FileCheck %s

// CHECK:     linalg.reduce
// CHECK:       (%[[TERM:.*]]: f32, %[[SUM:.*]]: f32)
// CHECK-NOT:   linalg.add
// CHECK:       %[[NEXT:.*]] = arith.addf %[[TERM]], %[[SUM]] : f32
// CHECK:       linalg.yield %[[NEXT]]
func.func @main(%x: tensor<4xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce ins(%x : tensor<4xf32>) outs(%init : tensor<f32>) dimensions = [0]
    (%term: f32, %sum: f32) {
      %a = tensor.from_elements %term : tensor<f32>
      %b = tensor.from_elements %sum : tensor<f32>
      %c = linalg.add ins(%a, %b : tensor<f32>, tensor<f32>) outs(%a : tensor<f32>) -> tensor<f32>
      %next = tensor.extract %c[] : tensor<f32>
      linalg.yield %next : f32
    }
  return %0 : tensor<f32>
}
