// RUN: fmt-opt %s --split-input-file --fmt-gpu-match-nans | FileCheck %s

#f16 = #fmt.format<"f16", exponent = 5, mantissa = 10, bias = 15>

// Only the quotient reaches the result without a rounding.
// CHECK-LABEL: func.func @rounded
// CHECK-NEXT: %[[SUM:.*]] = arith.addf
// CHECK-NEXT: fmt.round {{.*}}(%[[SUM]])
// CHECK-NEXT: %[[QUOTIENT:.*]] = arith.divf
// CHECK: arith.constant -2147483648 : i32
// CHECK: %[[IS_NUMBER:.*]] = arith.cmpf oeq, %[[QUOTIENT]], %[[QUOTIENT]]
// CHECK: %[[RESULT:.*]] = arith.select %[[IS_NUMBER]], %[[QUOTIENT]], %
// CHECK: return %[[RESULT]]
func.func @rounded(%x: f32) -> f32 {
  %sum = arith.addf %x, %x : f32
  %rounded = fmt.round #f16(%sum) : f32 to f32
  %quotient = arith.divf %rounded, %x : f32
  return %quotient : f32
}

// -----

// CHECK-LABEL: func.func @bits
// CHECK-NEXT: %[[SUM:.*]] = arith.addf
// CHECK-NEXT: arith.bitcast %[[SUM]] {fmt.any_nan}
// CHECK: %[[CHOSEN:.*]] = arith.select %{{.*}} : f32
// CHECK-NEXT: arith.bitcast %[[CHOSEN]] : f32 to i32
func.func @bits(%x: f32) -> (i32, i32) {
  %sum = arith.addf %x, %x : f32
  %hidden = arith.bitcast %sum {fmt.any_nan} : f32 to i32
  %product = arith.mulf %x, %x : f32
  %shown = arith.bitcast %product : f32 to i32
  return %hidden, %shown : i32, i32
}

// -----

// CHECK-LABEL: func.func @loop
// CHECK: %[[QUICK:.*]] = scf.for
// CHECK-NOT: arith.select
// CHECK: scf.if
// CHECK-NEXT: scf.yield %[[QUICK]]
// CHECK-NEXT: else
// CHECK-NEXT: scf.for
// CHECK: arith.select
func.func @loop(%x: tensor<8xf32>, %empty: tensor<f32>) -> tensor<f32> {
  %y = fmt.kernel outs(%empty : tensor<f32>) at [affine_map<() -> ()>] {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %zero = arith.constant 0.0 : f32
    %sum = scf.for %i = %c0 to %c8 step %c1 iter_args(%before = %zero) -> f32 {
      %term = tensor.extract %x[%i] : tensor<8xf32>
      %after = arith.addf %before, %term : f32
      scf.yield %after : f32
    }
    fmt.yield %sum : f32
  } -> tensor<f32>
  return %y : tensor<f32>
}
