// RUN: fmt-opt %s --fmt-load-resources | FileCheck %s

// CHECK: arith.constant dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>
func.func @main() -> tensor<2xf32> {
  %0 = arith.constant dense_resource<weights> : tensor<2xf32>
  return %0 : tensor<2xf32>
}
{-# dialect_resources: {builtin: {weights: "0x040000000000803F00000040"}} #-}
