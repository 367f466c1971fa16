// RUN: fmt-opt %s --fmt-order-sums | FileCheck %s

// CHECK-LABEL: func @down_columns
// CHECK:         linalg.generic {{.*}} iterator_types = ["parallel"]
// CHECK:           scf.for %[[ROW:.*]] = %c0 to %c100
// CHECK:             tensor.extract %arg0[%[[ROW]], %{{.*}}] {fmt.in_bounds, fmt.once}
// CHECK-NOT:     linalg.generic
func.func @down_columns(%x: tensor<100x8xf32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.reduce {arith.addf} ins(%x : tensor<100x8xf32>) outs(%init : tensor<8xf32>) dimensions = [0]
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func @along_rows
// CHECK:         %[[PARTS:.*]] = linalg.generic {{.*}} tensor<8x16xf32>
// CHECK:           arith.constant -0.0
// CHECK:         linalg.generic {{.*}} tensor<8xf32>
// CHECK:           scf.for %{{.*}} to %c16
// CHECK:             tensor.extract %[[PARTS]]
func.func @along_rows(%x: tensor<8x64xf32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.reduce {arith.addf} ins(%x : tensor<8x64xf32>) outs(%init : tensor<8xf32>) dimensions = [1]
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func @in_chunks
// CHECK:         linalg.generic {{.*}} tensor<32x8xf32>
// CHECK:           arith.constant 512 : index
// CHECK:         linalg.generic {{.*}} tensor<8xf32>
func.func @in_chunks(%x: tensor<16384x8xf32>, %init: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.reduce {arith.addf} ins(%x : tensor<16384x8xf32>) outs(%init : tensor<8xf32>) dimensions = [0]
  return %0 : tensor<8xf32>
}

// The operand knows the size that the result's type leaves open.
// CHECK-LABEL: func @in_chunks_to_any_size
// CHECK:         linalg.generic {{.*}} tensor<32x{{.}}xf32>
// CHECK:           arith.constant 512 : index
func.func @in_chunks_to_any_size(%x: tensor<16384x8xf32>, %init: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "parallel"]}
      ins(%x : tensor<16384x8xf32>) outs(%init : tensor<?xf32>) {
  ^bb0(%term: f32, %sum: f32):
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
