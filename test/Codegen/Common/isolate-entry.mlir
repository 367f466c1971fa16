// RUN: fmt-opt %s --fmt-isolate-entry | FileCheck %s

// CHECK:      module {
// CHECK-NEXT:   func.func @main(%arg0: f32)
// CHECK-NEXT:     arith.negf
// CHECK-NOT:    func.func
module attributes {fmt.entry = "chosen"} {
  func.func @chosen(%x: f32) -> f32 {
    %0 = call @negate(%x) : (f32) -> f32
    return %0 : f32
  }
  func.func @negate(%x: f32) -> f32 {
    %0 = arith.negf %x : f32
    return %0 : f32
  }
}
