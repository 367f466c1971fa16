// RUN: fmt-opt %s --verify-diagnostics --fmt-drop-callbacks | FileCheck %s

// CHECK-LABEL: func @main(%arg0: tensor<2xf32>) -> tensor<2xf32>
// CHECK-NOT:     custom_call
// CHECK:         return %arg0 :
func.func @main(%token: !stablehlo.token, %x: tensor<2xf32>) -> (!stablehlo.token, tensor<2xf32>) {
  // expected-warning @below {{this callback is skipped}}
  %next = "stablehlo.custom_call"(%token, %x) {call_target_name = "xla_ffi_python_cpu_callback"}
      : (!stablehlo.token, tensor<2xf32>) -> !stablehlo.token
  return %next, %x : !stablehlo.token, tensor<2xf32>
}
