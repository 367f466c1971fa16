// RUN: fmt-opt %s --split-input-file --verify-diagnostics --fmt-emulate=format=f16 \
// RUN:   --fmt-instrument --fmt-split-gradient=keep=forward | FileCheck %s --check-prefix=FORWARD
// RUN: fmt-opt %s --split-input-file --verify-diagnostics --fmt-emulate=format=f16 \
// RUN:   --fmt-instrument --fmt-split-gradient=keep=backward | FileCheck %s --check-prefix=BACKWARD

// Each site is in one pass, with the number that it had. What only the gradient
// needs waits for the backward pass.

// FORWARD-LABEL: func @main(%arg0: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
// FORWARD-NEXT:    %[[X:.*]] = fmt.quantize %arg0 site 0
// FORWARD-NEXT:    fmt.dequantize %[[X]]
// FORWARD-NEXT:    math.sin
// FORWARD-NEXT:    fmt.quantize {{.*}} site 2
// FORWARD-NEXT:    %[[Y:.*]] = fmt.dequantize
// FORWARD-NEXT:    %[[SAVED:.*]] = fmt.dequantize %[[X]]
// FORWARD-NEXT:    return %[[Y]], %[[SAVED]]

// BACKWARD-LABEL: func @main
// BACKWARD-SAME:    %arg2: tensor<4xf32>) -> (tensor<4xf32> {fmt.operand_role = "gradient"})
// BACKWARD-NEXT:    %[[X:.*]] = fmt.quantize %arg2 {fmt.exact}
// BACKWARD-NEXT:    %[[VALUE:.*]] = fmt.dequantize %[[X]]
// BACKWARD-NEXT:    fmt.quantize %arg1 site 1
// BACKWARD-NEXT:    fmt.dequantize
// BACKWARD-NEXT:    math.cos %[[VALUE]]
// BACKWARD-NEXT:    site 3
// BACKWARD-NEXT:    fmt.dequantize
// BACKWARD-NEXT:    arith.mulf
// BACKWARD-NEXT:    site 4
func.func @main(%x: tensor<4xf32>, %dy: tensor<4xf32> {fmt.operand_role = "gradient"})
    -> (tensor<4xf32>, tensor<4xf32> {fmt.operand_role = "gradient"}) {
  %y = math.sin %x : tensor<4xf32>
  %slope = math.cos %x : tensor<4xf32>
  %dx = arith.mulf %dy, %slope : tensor<4xf32>
  return %y, %dx : tensor<4xf32>, tensor<4xf32>
}

// -----

// expected-error @+1 {{result 0 needs a gradient, so give it the fmt.operand_role 'gradient'}}
func.func @main(%dy: f32 {fmt.operand_role = "gradient"}) -> f32 {
  return %dy : f32
}

// -----

// expected-error @+1 {{cannot split a function that branches or is called}}
func.func @main(%x: f32) -> f32 {
  cf.br ^next
^next:
  return %x : f32
}
