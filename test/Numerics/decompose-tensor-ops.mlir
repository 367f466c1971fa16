// RUN: fmt-opt %s --fmt-decompose-tensor-ops | FileCheck %s

// CHECK-LABEL: func @concat
// CHECK:         cf.assert {{.*}} "the sizes of the joined tensors disagree"
// CHECK:         tensor.insert_slice %arg0
// CHECK:         tensor.insert_slice %arg1
func.func @concat(%a: tensor<2x?xf32>, %b: tensor<3x?xf32>) -> tensor<5x?xf32> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<2x?xf32>, tensor<3x?xf32>) -> tensor<5x?xf32>
  return %0 : tensor<5x?xf32>
}

// CHECK-LABEL: func @splat
// CHECK:         %[[TWO:.*]] = arith.constant 2.000000e+00 : f32
// CHECK:         linalg.fill ins(%[[TWO]]
func.func @splat() -> tensor<64xf32> {
  %0 = arith.constant dense<2.0> : tensor<64xf32>
  return %0 : tensor<64xf32>
}

// CHECK-LABEL: func @concat_of_nothing
// CHECK:         %[[JOINED:.*]] = tensor.insert_slice %arg0
// CHECK-NOT:     tensor.insert_slice
// CHECK:         return %[[JOINED]]
func.func @concat_of_nothing(%a: tensor<2xf32>, %b: tensor<0xf32>) -> tensor<2xf32> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<2xf32>, tensor<0xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
