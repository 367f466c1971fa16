// RUN: fmt-opt %s --fmt-drop-positions | FileCheck %s

#row = affine_map<(i) -> (i)>
#scalar = affine_map<(i) -> ()>
#search = {indexing_maps = [#row, #scalar, #scalar], iterator_types = ["reduction"]}

// CHECK-LABEL: func.func @main
// CHECK:         outs(%{{[^,]*}} : tensor<f32>)
// CHECK-NEXT:    ^bb0
// CHECK-NEXT:      arith.maximumf
// CHECK-NEXT:      linalg.yield
// CHECK:         outs(%{{.*}} : tensor<f32>, tensor<i64>)
// CHECK:           arith.select
func.func @main(%x: tensor<64xf32>, %least: tensor<f32>, %zero: tensor<i64>) -> (tensor<f32>, tensor<i64>) {
  %value:2 = linalg.generic #search ins(%x : tensor<64xf32>) outs(%least, %zero : tensor<f32>, tensor<i64>) {
  ^bb0(%term: f32, %top: f32, %place: i64):
    %index = linalg.index 0 : index
    %here = arith.index_cast %index : index to i64
    %next = arith.maximumf %term, %top : f32
    %wins = arith.cmpf ogt, %term, %top : f32
    %where = arith.select %wins, %here, %place : i64
    linalg.yield %next, %where : f32, i64
  } -> (tensor<f32>, tensor<i64>)
  %position:2 = linalg.generic #search ins(%x : tensor<64xf32>) outs(%least, %zero : tensor<f32>, tensor<i64>) {
  ^bb0(%term: f32, %top: f32, %place: i64):
    %index = linalg.index 0 : index
    %here = arith.index_cast %index : index to i64
    %next = arith.maximumf %term, %top : f32
    %wins = arith.cmpf ogt, %term, %top : f32
    %where = arith.select %wins, %here, %place : i64
    linalg.yield %next, %where : f32, i64
  } -> (tensor<f32>, tensor<i64>)
  return %value#0, %position#1 : tensor<f32>, tensor<i64>
}
