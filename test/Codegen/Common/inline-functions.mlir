// RUN: fmt-opt %s --fmt-inline-functions | FileCheck %s

// CHECK:      func @main
// CHECK-NEXT:   %[[Y:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT:   return %[[Y]]
// CHECK-NOT:  @square
func.func @main(%x: f32) -> f32 {
  %y = fmt.call @square(%x) : (f32) -> f32
  return %y : f32
}
func.func private @square(%x: f32) -> f32 {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}
