// RUN: fmt-opt %s --split-input-file --fmt-expand-roundings | FileCheck %s

!h = !fmt.float<#fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>>

// A product of two such values is exact in f32.
// CHECK-LABEL: func @product(%arg0: f32) -> f32
// CHECK-NEXT:    %[[EXACT:.*]] = arith.mulf %arg0, %arg0 : f32
// CHECK-NEXT:    %[[ROUNDED:.*]] = fmt.round #h_format(%[[EXACT]]) : f32 to f32
// CHECK-NEXT:    return %[[ROUNDED]]
func.func @product(%x: !h) -> !h {
  %0 = fmt.mul %x, %x : !h, !h to !h
  return %0 : !h
}

// -----

// CHECK:       fmt.added_arguments = ["seed", "call_number"]
// CHECK-LABEL: func @main(%arg0: f32, %arg1: i64, %arg2: i64) -> f32
// CHECK:         fmt.round #sr_format(%arg0, %{{.*}} : i32)
!sr = !fmt.float<#fmt.format<"sr", exponent = 5, mantissa = 2, bias = 15, rounding = stochastic>>
func.func @main(%x: f32) -> !sr {
  %0 = fmt.quantize %x : f32 to !sr
  return %0 : !sr
}
