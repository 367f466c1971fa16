// DEFINE: %{check} = FileCheck %s --implicit-check-not=fmt.quantize --check-prefix
// RUN: fmt-opt %s --fmt-emulate=format=bf16 | %{check}=OP
// RUN: fmt-opt %s --fmt-emulate=format=f16 --fmt-emulate=format=f16 | %{check}=OP
// RUN: fmt-opt %s --fmt-emulate="format=bf16 granularity=primitive" | %{check}=PRIMITIVE
// RUN: fmt-opt %s --fmt-convert-proxy=proxy=f16=e6m9b31 | %{check}=PROXY
// RUN: echo '{proxy: {f16: e6m9b31}, rules: [{match: {module: norm}, keep: true}]}' > %t.yaml
// RUN: fmt-opt %s --fmt-emulate=policy=%t.yaml | %{check}=KEPT
// RUN: fmt-opt %s --fmt-remove-edges | FileCheck %s --check-prefix=NATIVE --implicit-check-not=fmt.edge
// RUN: fmt-opt %s --fmt-lower | not grep fmt.edge

// A format rounds at the edges. The number and the inner product stay wide.
// OP:      fmt.quantize %arg0 for <op = "argument"
// OP:      %[[SUM:.*]] = arith.addf
// OP-NEXT: fmt.quantize %[[SUM]] for <op = "elementwise", role = "result">

// PRIMITIVE: fmt.quantize %arg0
// PRIMITIVE: fmt.quantize {{.*}} "constant"
// PRIMITIVE: arith.mulf
// PRIMITIVE: fmt.quantize
// PRIMITIVE: arith.addf
// PRIMITIVE: fmt.quantize

// A proxy rounds the edges of its type, and the argument from its own type.
// PROXY:      fmt.quantize %arg0 {{.*}} : f64 to !fmt.float<#e6m9b31_format>
// PROXY:      %[[SUM:.*]] = arith.addf {{.*}} : f32
// PROXY-NEXT: fmt.quantize %[[SUM]]

// KEPT:      fmt.quantize %arg0
// KEPT:      %[[SUM:.*]] = arith.addf
// KEPT-NEXT: fmt.edge %[[SUM]] : f32 to f32

// NATIVE: arith.truncf %arg0 : f64 to f16
// NATIVE: arith.truncf {{.*}} : f32 to f16

#norm = loc("forward/norm/addcmul"("net.py":3:0))
func.func @main(%x: f64 {fmt.operand_role = "activation"} loc("x")) -> f32 {
  %0 = fmt.edge %x as f16 : f64 to f32
  %tenth = arith.constant 0.1 : f32
  %1 = arith.mulf %0, %tenth : f32 loc(#norm)
  %2 = arith.addf %0, %1 : f32 loc(#norm)
  %3 = fmt.edge %2 as f16 : f32 to f32 loc(#norm)
  return %3 : f32
}
