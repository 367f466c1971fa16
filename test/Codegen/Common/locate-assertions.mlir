// RUN: fmt-opt %s --fmt-locate-assertions | FileCheck %s

// CHECK: cf.assert %arg0, "model.py:12:4: too large"
// CHECK: cf.assert %arg0, "an assertion failed"
func.func @main(%holds: i1) {
  cf.assert %holds, "too large" loc("model.py":12:4)
  cf.assert %holds, "" loc(unknown)
  return
}
