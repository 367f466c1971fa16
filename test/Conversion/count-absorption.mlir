// RUN: fmt-opt %s --fmt-emulate=format=f16 --fmt-instrument --fmt-count-absorption | FileCheck %s --check-prefixes=CHECK,STORED --implicit-check-not=fmt.tally
// RUN: fmt-opt %s --fmt-emulate="format=f16 every-step" --fmt-instrument --fmt-count-absorption | FileCheck %s --check-prefixes=CHECK,EXACT --implicit-check-not=fmt.tally
// RUN: not fmt-opt %s --fmt-count-absorption 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: fmt-count-absorption runs after fmt-instrument

// Each term is rounded alone, at no site.
// STORED: arith.subf
// STORED: fmt.quantize {{.*}} site 2
// STORED: arith.negf
// EXACT: fmt.sub {{.*}} site 2
// CHECK: fmt.quantize {{.*}} {fmt.uncounted}
// CHECK: fmt.tally {{.*}} site 2 column 6
// CHECK: site 3
func.func @main(%w: tensor<4xf32>, %step: tensor<4xf32>) -> tensor<4xf32> {
  %new = arith.subf %w, %step : tensor<4xf32>
  %square = arith.mulf %new, %new : tensor<4xf32>
  return %square : tensor<4xf32>
}
