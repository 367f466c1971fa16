// RUN: fmt-opt %s --fmt-numerics | not fmt-opt --fmt-import 2>&1 | FileCheck %s

// CHECK: error: this model has been through fmt-numerics already
func.func @main(%x: f32) -> f32 {
  %y = math.exp %x : f32
  return %y : f32
}
