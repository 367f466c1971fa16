// RUN: fmt-opt %s --split-input-file --fmt-to-gpu -o /dev/null \
// RUN:   --mlir-print-ir-after=fmt-gpu-to-nvvm 2>&1 | FileCheck %s

// CHECK: gpu.module @kernels
// CHECK-NOT: __nv_
// CHECK: llvm.func @kernel0({{.*}}nvvm.kernel
// CHECK: nvvm.read.ptx.sreg.tid.x
// CHECK: llvm.intr.sqrt
// CHECK: llvm.intr.fma
// CHECK-NOT: __nv_
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %root = math.sqrt %x : tensor<8xf32>
  %y = math.fma %root, %x, %x : tensor<8xf32>
  return %y : tensor<8xf32>
}
