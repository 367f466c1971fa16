// RUN: fmt-opt %s --fmt-remove-edges | FileCheck %s

// CHECK:      %[[STORED:.*]] = arith.truncf %arg0 : tensor<2xf32> to tensor<2xf16>
// CHECK-NEXT: %[[WIDE:.*]] = arith.extf %[[STORED]]
// CHECK-NEXT: return %[[WIDE]]
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = fmt.edge %x : tensor<2xf32> to tensor<2xf32>
  %1 = fmt.edge %0 as f16 : tensor<2xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}
