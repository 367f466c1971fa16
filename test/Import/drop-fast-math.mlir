// RUN: fmt-opt %s --fmt-drop-fast-math | FileCheck %s

// CHECK: arith.addf %arg0, %arg0 : f32
// CHECK: math.exp %0 : f32
func.func @main(%x: f32) -> f32 {
  %0 = arith.addf %x, %x fastmath<fast> : f32
  %1 = math.exp %0 fastmath<afn> : f32
  return %1 : f32
}
