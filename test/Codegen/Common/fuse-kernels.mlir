// RUN: fmt-opt %s --split-input-file --fmt-fuse-kernels | FileCheck %s

#h = #fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>
#id = affine_map<(i) -> (i)>

// CHECK-LABEL: func @same_points
// CHECK:         fmt.kernel
// CHECK:           %[[ROUNDED:.*]] = fmt.round
// CHECK:           arith.negf %[[ROUNDED]]
// CHECK-NOT:     fmt.kernel
func.func @same_points(%x: tensor<8xf32>) -> tensor<8xf32> {
  %e0 = tensor.empty() : tensor<8xf32>
  %rounded = fmt.kernel outs(%e0 : tensor<8xf32>) at [#id] {
  ^bb0(%i: index):
    %0 = tensor.extract %x[%i] {fmt.once} : tensor<8xf32>
    %1 = fmt.round #h (%0) site 0 : f32 to f32
    fmt.yield %1 : f32
  } -> tensor<8xf32>
  %e1 = tensor.empty() : tensor<8xf32>
  %negated = fmt.kernel outs(%e1 : tensor<8xf32>) at [#id] {
  ^bb0(%i: index):
    %0 = tensor.extract %rounded[%i] {fmt.once} : tensor<8xf32>
    %1 = arith.negf %0 : f32
    fmt.yield %1 : f32
  } -> tensor<8xf32>
  return %negated : tensor<8xf32>
}

// -----

#h = #fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>
#id = affine_map<(i) -> (i)>

// Inside of its reader, the rounding would count four times.
// CHECK-LABEL: func @read_often
// CHECK:         %[[ROUNDED:.*]] = fmt.kernel
// CHECK:           fmt.round
// CHECK:         fmt.kernel
// CHECK:           tensor.extract %[[ROUNDED]]
func.func @read_often(%x: tensor<8xf32>) -> tensor<4x8xf32> {
  %e0 = tensor.empty() : tensor<8xf32>
  %rounded = fmt.kernel outs(%e0 : tensor<8xf32>) at [#id] {
  ^bb0(%i: index):
    %0 = tensor.extract %x[%i] {fmt.once} : tensor<8xf32>
    %1 = fmt.round #h (%0) site 0 : f32 to f32
    fmt.yield %1 : f32
  } -> tensor<8xf32>
  %e1 = tensor.empty() : tensor<4x8xf32>
  %rows = fmt.kernel outs(%e1 : tensor<4x8xf32>) at [affine_map<(i, j) -> (i, j)>] {
  ^bb0(%i: index, %j: index):
    %0 = tensor.extract %rounded[%j] : tensor<8xf32>
    fmt.yield %0 : f32
  } -> tensor<4x8xf32>
  return %rows : tensor<4x8xf32>
}
