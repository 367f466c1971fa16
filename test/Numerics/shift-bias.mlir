// RUN: fmt-opt %s --fmt-shift-bias | FileCheck %s

#h = #fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>

// CHECK:       fmt.added_arguments = ["bias_shift"]
// CHECK-LABEL: func @main(%arg0: f32, %arg1: i32) -> f32
// CHECK:         %[[UP:.*]] = arith.bitcast
// CHECK:         %[[DOWN:.*]] = arith.bitcast
// CHECK:         arith.mulf %arg0, %[[UP]]
// CHECK:         %[[ROUNDED:.*]] = fmt.round
// CHECK:         %[[RESULT:.*]] = arith.mulf %[[ROUNDED]], %[[DOWN]]
// CHECK:         return %[[RESULT]]
func.func @main(%x: f32) -> f32 {
  %0 = fmt.round #h (%x) : f32 to f32
  return %0 : f32
}
