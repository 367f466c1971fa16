// RUN: fmt-opt %s --fmt-drop-counts | FileCheck %s

#h = #fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>

// CHECK:      fmt.round #h_format(%arg0) : f32 to f32
// CHECK-NEXT: return
func.func @main(%x: f32, %cut: i32) -> f32 {
  %0 = fmt.round #h (%x) site 0 : f32 to f32
  fmt.tally %cut site 0 column 6 : i32
  return %0 : f32
}
