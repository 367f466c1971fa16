// RUN: fmt-opt %s --verify-diagnostics --split-input-file --fmt-verify-bias-shift | FileCheck %s

!h = !fmt.float<#fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>>
// CHECK-LABEL: func @storage_level
func.func @storage_level(%x: f32) -> f32 {
  %0 = fmt.quantize %x : f32 to !h
  %1 = fmt.dequantize %0 : !h to f32
  return %1 : f32
}

// -----

!h = !fmt.float<#fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>>
// expected-error @below {{shift-bias needs a model in f32 or f64 that is emulated at storage level}}
module {
  func.func @arithmetic(%x: f32) -> !h {
    %0 = fmt.add %x, %x : f32, f32 to !h
    return %0 : !h
  }
}
