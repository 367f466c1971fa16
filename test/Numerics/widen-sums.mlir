// RUN: fmt-opt %s --fmt-widen-sums | FileCheck %s

module attributes {mhlo.num_partitions = 1 : i32} {
  // CHECK-LABEL: func @long
  // CHECK:         %[[SUM:.*]] = linalg.reduce {{.*}} tensor<33xf32>
  // CHECK:         arith.truncf %[[SUM]] : tensor<f32> to tensor<bf16>
  func.func @long(%x: tensor<33xbf16>, %init: tensor<bf16>) -> tensor<bf16> {
    %0 = linalg.reduce {arith.addf} ins(%x : tensor<33xbf16>) outs(%init : tensor<bf16>) dimensions = [0]
    return %0 : tensor<bf16>
  }

  // CHECK-LABEL: func @short
  // CHECK-NOT:     f32
  func.func @short(%x: tensor<32xbf16>, %init: tensor<bf16>) -> tensor<bf16> {
    %0 = linalg.reduce {arith.addf} ins(%x : tensor<32xbf16>) outs(%init : tensor<bf16>) dimensions = [0]
    return %0 : tensor<bf16>
  }
}
