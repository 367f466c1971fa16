// RUN: fmt-opt %s --verify-diagnostics --split-input-file --fmt-define-integers | FileCheck %s

// CHECK-LABEL: func @wraps
// CHECK:         arith.addi %arg0, %arg0 : i32
func.func @wraps(%x: i32) -> i32 {
  %0 = arith.addi %x, %x overflow<nsw> : i32
  return %0 : i32
}

// CHECK-LABEL: func @shifts
// CHECK:         %[[VALUE:.*]] = arith.select {{.*}}, %arg0
// CHECK:         %[[AMOUNT:.*]] = arith.minui %arg1, %c31
// CHECK:         arith.shli %[[VALUE]], %[[AMOUNT]]
func.func @shifts(%x: i32, %n: i32) -> i32 {
  %0 = arith.shli %x, %n : i32
  return %0 : i32
}

// CHECK-LABEL: func @saturates
// CHECK:         arith.fptosi %arg0 {fmt.in_bounds}
// CHECK-DAG:     arith.constant 127 : i8
// CHECK-DAG:     arith.constant -128 : i8
// CHECK:         %[[RESULT:.*]] = arith.select %{{.*}}, %c0_i8
// CHECK:         return %[[RESULT]]
func.func @saturates(%x: f32) -> i8 {
  %0 = arith.fptosi %x : f32 to i8
  return %0 : i8
}

// -----

func.func @tensors(%x: tensor<?xi32>) -> tensor<?xi32> {
  // expected-error @below {{this pass takes 'arith.shli' only on scalars; run --fmt-move-into-bodies first}}
  %0 = arith.shli %x, %x : tensor<?xi32>
  return %0 : tensor<?xi32>
}
