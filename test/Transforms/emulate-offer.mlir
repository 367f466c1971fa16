// RUN: fmt-opt %s --fmt-emulate="format=f16 offer=keep" | FileCheck %s --check-prefix=KEEP
// RUN: fmt-opt %s --fmt-emulate="format=f16 every-step offer=keep" | FileCheck %s --check-prefix=STEPS
// RUN: fmt-opt %s --fmt-emulate="format=nvfp4 offer=f16,bf16" | FileCheck %s --check-prefix=FORMATS
// RUN: not fmt-opt %s --fmt-emulate="format=f16 offer=bf16" 2>&1 | FileCheck %s --check-prefix=RULE
// RUN: fmt-opt %s --fmt-emulate=format=f16 | not fmt-opt --fmt-emulate="format=f16 offer=keep" 2>&1 | FileCheck %s --check-prefix=TWICE
// RULE: error: cannot offer choices: formats need a first rule that has only 'inputs'
// TWICE: error: cannot offer choices: the model is emulated already

// Only the roundings are chosen. An input may have been kept, so it is rounded again.
// KEEP: fmt.choices = [
// KEEP: func.func @main(%[[X:.*]]: tensor<2x4xf32>, %{{.*}}, %{{.*}}, %[[CHOICES:.*]]: tensor<6xi32>)
// KEEP: fmt.quantize %[[X]]
// KEEP: %[[ROUNDED:.*]] = fmt.dequantize
// KEEP: tensor.extract %[[CHOICES]]
// KEEP: %[[CHOSEN:.*]] = arith.select %{{.*}}, %[[X]], %[[ROUNDED]]
// KEEP: fmt.quantize %[[CHOSEN]] for <op = "elementwise", role = "inputs">
// KEEP-NOT: scf.index_switch

// A cheap op runs in both forms, and a sum in one.
// STEPS: math.sqrt
// STEPS: fmt.sqrt
// STEPS: arith.select
// STEPS: scf.index_switch
// STEPS: case 1
// STEPS: fmt.fma
// STEPS: default
// STEPS-NEXT: linalg.matmul

// The product goes into the branches of its larger input.
// FORMATS: tensor<2xi32>
// FORMATS: scf.index_switch {{.*}} -> tensor<2x4xf32>
// FORMATS-COUNT-2: fmt.quantize
// FORMATS: scf.index_switch {{.*}} -> tensor<2x8xf32>
// FORMATS: case 1
// FORMATS: fmt.quantize %arg1 {{.*}}#f16
// FORMATS: linalg.matmul
// FORMATS: case 2
// FORMATS: fmt.quantize %arg1 {{.*}}#bf16
// FORMATS: linalg.matmul
// FORMATS: default
// FORMATS-NEXT: linalg.matmul
func.func @main(%x: tensor<2x4xf32>, %w: tensor<4x8xf32>, %b: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %root = math.sqrt %x : tensor<2x4xf32>
  %y = linalg.matmul ins(%root, %w : tensor<2x4xf32>, tensor<4x8xf32>) outs(%b : tensor<2x8xf32>) -> tensor<2x8xf32>
  return %y : tensor<2x8xf32>
}
