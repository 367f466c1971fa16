// RUN: fmt-opt %s --fmt-expand-functions | FileCheck %s

// CHECK-LABEL: func @main
// CHECK:         fmt.call @fmt_exp_f32(%arg0)
// CHECK:         fmt.call @fmt_exp_f32(%0)
// CHECK:         fmt.call @fmt_exp_f64(%arg1)
// CHECK:         fmt.call @fmt_exp_f64_narrow(%arg1)
// CHECK:         fmt.call @fmt_powf_f32_f32_to3(
// CHECK-COUNT-2: fmt.call @fmt_sin_f32(
// CHECK:         vector.from_elements
func.func @main(%x: f32, %y: f64, %v: vector<2xf32>) {
  %0 = math.exp %x : f32
  %1 = math.exp %0 : f32
  %2 = math.exp %y : f64
  %3 = math.exp %y {fmt.narrow} : f64
  %three = arith.constant 3.0 : f32
  %4 = math.powf %x, %three : f32
  %5 = math.sin %v : vector<2xf32>
  return
}

// Each is defined once, and f32 is computed in f64.
// CHECK-LABEL: func private @fmt_exp_f32(
// CHECK-NEXT:    arith.extf %arg0 : f32 to f64
// CHECK-NOT:     math.exp
// CHECK:         arith.truncf
// CHECK-NEXT:    return
// CHECK-NOT:   @fmt_exp_f32
