// RUN: fmt-opt %s --fmt-repair-tosa | FileCheck %s

// CHECK-LABEL: func @same_width
// CHECK:         %[[WIDE:.*]] = tosa.cast %arg0 : (tensor<2xf16>) -> tensor<2xf32>
// CHECK:         tosa.cast %[[WIDE]] : (tensor<2xf32>) -> tensor<2xbf16>
func.func @same_width(%x: tensor<2xf16>) -> tensor<2xbf16> {
  %y = tosa.cast %x : (tensor<2xf16>) -> tensor<2xbf16>
  return %y : tensor<2xbf16>
}

// CHECK-LABEL: func @vague_result
// CHECK:         %[[Y:.*]] = tosa.abs %arg0 : (tensor<2xf32>) -> tensor<2xf32>
// CHECK:         tensor.cast %[[Y]] : tensor<2xf32> to tensor<?xf32>
func.func @vague_result(%x: tensor<2xf32>) -> tensor<?xf32> {
  %y = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
