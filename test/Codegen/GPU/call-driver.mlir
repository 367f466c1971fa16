// RUN: fmt-opt %s --split-input-file --fmt-to-gpu -o /dev/null \
// RUN:   --mlir-print-ir-after=fmt-gpu-call-driver 2>&1 | FileCheck %s

// CHECK-LABEL: func.func @main
// CHECK: %[[TABLE:.*]] = memref.get_global
// CHECK: llvm.call @fmtGetDeviceCopy
// CHECK: llvm.call @fmtLaunchOnDevice
// CHECK: llvm.call @fmtReadBack
// CHECK: llvm.call @fmtAllocateResult
// CHECK: llvm.call @fmtLaunchOnDevice
// CHECK-NOT: gpu.launch_func
func.func @main(%i: index, %x: f32) -> tensor<?xf32> {
  %sizes = arith.constant dense<[3, 5]> : tensor<2xindex>
  %size = tensor.extract %sizes[%i] : tensor<2xindex>
  %y = tensor.splat %x[%size] : tensor<?xf32>
  return %y : tensor<?xf32>
}
