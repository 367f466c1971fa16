// RUN: fmt-opt %s --fmt-gpu-expand-ops | FileCheck %s --implicit-check-not=arith.remf --implicit-check-not=numf

// CHECK-LABEL: func.func @remainder
// CHECK: scf.for
// CHECK: arith.remui
// CHECK: math.copysign
func.func @remainder(%x: f32, %y: f32) -> f32 {
  %rest = arith.remf %x, %y : f32
  return %rest : f32
}

// CHECK-LABEL: func.func @larger
// CHECK-DAG: arith.cmpf olt, %arg0, %arg1
// CHECK-DAG: arith.cmpf oeq, %arg0, %arg0
func.func @larger(%x: f64, %y: f64) -> f64 {
  %larger = arith.maxnumf %x, %y : f64
  return %larger : f64
}
