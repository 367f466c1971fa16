// RUN: fmt-opt %s --fmt-repair-unsigned-products | FileCheck %s

// CHECK: ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8, %{{.*}}: i32):
// CHECK:   arith.extui %[[A]]
// CHECK:   arith.extsi %[[B]]
module attributes {mhlo.num_partitions = 1 : i32} {
  func.func @main(%a: tensor<4xi8> {fmt.unsigned}, %b: tensor<4xi8>, %c: tensor<i32>) -> tensor<i32> {
    %0 = linalg.dot ins(%a, %b : tensor<4xi8>, tensor<4xi8>) outs(%c : tensor<i32>) -> tensor<i32>
    return %0 : tensor<i32>
  }
}
