// RUN: fmt-opt %s --fmt-recover-scans | FileCheck %s

// CHECK-NOT: linalg.generic
// CHECK:     %[[SCAN:.*]] = scf.for
// CHECK:       arith.addf
// CHECK:     } {fmt.reduction, fmt.scan = 4 : i64}
// CHECK:     return %[[SCAN]]
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<4xf32>
  %padded = tensor.pad %x low[3] high[0] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : tensor<4xf32> to tensor<7xf32>
  %window = tensor.empty() : tensor<4xf32>
  %sums = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>,
                       affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%padded, %window : tensor<7xf32>, tensor<4xf32>) outs(%zeros : tensor<4xf32>) {
  ^bb0(%term: f32, %unused: f32, %sum: f32):
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<4xf32>
  return %sums : tensor<4xf32>
}
