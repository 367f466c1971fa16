// RUN: fmt-opt %s --fmt-lower-affine | FileCheck %s

// CHECK: scf.for %[[I:[^ ]*]] =
// CHECK:   arith.muli %[[I]]
// CHECK:   arith.addf
func.func @main(%x: tensor<8xf32>, %start: f32) -> f32 {
  %0 = affine.for %i = 0 to 4 iter_args(%sum = %start) -> f32 {
    %even = affine.apply affine_map<(i) -> (2 * i)>(%i)
    %term = tensor.extract %x[%even] : tensor<8xf32>
    %next = arith.addf %sum, %term : f32
    affine.yield %next : f32
  }
  return %0 : f32
}
