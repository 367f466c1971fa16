// RUN: fmt-opt %s --verify-diagnostics --split-input-file --fmt-to-upstream | FileCheck %s

#h = #fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>

// CHECK:       fmt.added_results = ["counts"]
// CHECK-LABEL: func @main(%arg0: f32) -> (f32, tensor<1x6xi64>)
// CHECK:         %[[X:.*]] = call @same(%arg0)
// CHECK:         arith.bitcast %[[X]] : f32 to i32
// CHECK-NOT:     fmt.
// CHECK:         tensor.from_elements
module attributes {fmt.sites = [{}]} {
  func.func @main(%x: f32) -> f32 {
    %0 = fmt.call @same(%x) : (f32) -> f32
    %1 = fmt.round #h (%0) site 0 : f32 to f32
    return %1 : f32
  }
  func.func private @same(%x: f32) -> f32 {
    return %x : f32
  }
}

// -----

!h = !fmt.float<#fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>>
func.func @main(%x: f32) {
  // expected-error @below {{cannot lower 'fmt.quantize' yet; run --fmt-numerics first}}
  %0 = fmt.quantize %x : f32 to !h
  return
}
