// RUN: fmt-opt %s --fmt-lower-tosa | FileCheck %s

// Upstream would fold this sum before emulation could see it.
// CHECK-LABEL: func @constants
// CHECK:         arith.constant dense<1.000000e-01>
// CHECK:         linalg.generic
// CHECK:           arith.addf
func.func @constants() -> tensor<2xf32> {
  %a = "tosa.const"() {values = dense<0.1> : tensor<2xf32>} : () -> tensor<2xf32>
  %b = tosa.add %a, %a : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %b : tensor<2xf32>
}

// CHECK-LABEL: func @maximum
// CHECK:         arith.constant 0xFF800000 : f32
// CHECK:         linalg.reduce
func.func @maximum(%x: tensor<8xf32>) -> tensor<1xf32> {
  %y = tosa.reduce_max %x {axis = 0 : i32} : (tensor<8xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}
