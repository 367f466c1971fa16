// RUN: fmt-opt %s --fmt-insert-checks | FileCheck %s

// CHECK-LABEL: func @read
// CHECK:         %[[INSIDE:.*]] = arith.cmpi ult, %arg1, %c4
// CHECK:         cf.assert %[[INSIDE]], "an index is out of range"
// CHECK:         scf.if %[[INSIDE]]
// CHECK-NEXT:      tensor.extract
func.func @read(%x: tensor<4xf32>, %i: index) -> f32 {
  %0 = tensor.extract %x[%i] : tensor<4xf32>
  return %0 : f32
}

// CHECK-LABEL: func @known
// CHECK-NEXT:    tensor.extract
func.func @known(%x: tensor<4xf32>, %i: index) -> f32 {
  %0 = tensor.extract %x[%i] {fmt.in_bounds} : tensor<4xf32>
  return %0 : f32
}

// CHECK-LABEL: func @divide
// CHECK:         cf.assert {{.*}} "an integer is divided by zero"
// CHECK:         %[[SAFE:.*]] = arith.select {{.*}}, %arg1
// CHECK:         arith.divsi %arg0, %[[SAFE]]
func.func @divide(%a: i32, %b: i32) -> i32 {
  %0 = arith.divsi %a, %b : i32
  return %0 : i32
}
