// RUN: fmt-opt %s --fmt-inline-calls --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// An inlined op's name starts with its call's, and its own line stays innermost.
// CHECK-LABEL: func.func @main(
// CHECK-SAME:    %[[X:.*]]: f32 loc("x"))
// CHECK-NEXT:    %[[A:.*]] = math.exp %[[X]] : f32 loc("first/inner/exp"(callsite("lib.py":30:3 at callsite("lib.py":20:2 at "model.py":1:1))))
// CHECK-NEXT:    %[[B:.*]] = arith.negf %[[A]] : f32 loc("first"(callsite("lib.py":21:2 at "model.py":1:1)))
// CHECK-NEXT:    %[[C:.*]] = math.exp %[[B]] : f32 loc("second/exp"(callsite("lib.py":30:3 at "model.py":2:1)))
// An op without a line takes its call's.
// CHECK-NEXT:    %[[D:.*]] = math.absf %[[C]] : f32 loc("third/abs"("model.py":3:1))
// CHECK-NEXT:    return %[[D]]
// CHECK-NOT:   func.func
func.func @main(%x: f32 loc("x")) -> f32 {
  %0 = call @outer(%x) : (f32) -> f32 loc("first"("model.py":1:1))
  %1 = call @inner(%0) : (f32) -> f32 loc("second"("model.py":2:1))
  %2 = "stablehlo.composite"(%1) <{decomposition = @nowhere, name = "a.b"}> : (f32) -> f32 loc("third"("model.py":3:1))
  return %2 : f32
}

func.func private @outer(%x: f32) -> f32 {
  %0 = call @inner(%x) : (f32) -> f32 loc("inner"("lib.py":20:2))
  %1 = arith.negf %0 : f32 loc("lib.py":21:2)
  return %1 : f32
}

func.func private @inner(%x: f32) -> f32 {
  %0 = math.exp %x : f32 loc("exp"("lib.py":30:3))
  return %0 : f32
}

func.func private @nowhere(%x: f32) -> f32 {
  %0 = math.absf %x : f32 loc("abs")
  return %0 : f32
}
