// RUN: fmt-opt %s --fmt-erase-dead-ops | FileCheck %s

// The chain goes. What is used is neither folded nor merged.
// CHECK:      func @main
// CHECK-NEXT:   arith.constant 1.0
// CHECK-NEXT:   arith.constant 1.0
// CHECK-NEXT:   arith.addf
// CHECK-NEXT:   return
func.func @main(%x: f32) -> f32 {
  %dead = math.exp %x : f32
  %also = math.log %dead : f32
  %a = arith.constant 1.0 : f32
  %b = arith.constant 1.0 : f32
  %sum = arith.addf %a, %b : f32
  return %sum : f32
}
