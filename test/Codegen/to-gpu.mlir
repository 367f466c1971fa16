// RUN: fmt-opt %s --fmt-emulate=format=f16 --fmt-instrument --fmt-to-gpu=histogram | fmt-opt | FileCheck %s

// The host's code and the kernels are one module, which parses.
// CHECK: gpu.module @kernels
// CHECK: llvm.mlir.global internal @kernel0_bins
// CHECK: llvm.func @kernel0
// CHECK: nvvm.redux.sync add
// CHECK: llvm.mlir.global external constant @fmt_model
func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = arith.mulf %x, %x : tensor<64xf32>
  return %y : tensor<64xf32>
}
