// RUN: fmt-opt %s --split-input-file --fmt-to-gpu -o /dev/null \
// RUN:   --mlir-print-ir-after=fmt-gpu-flatten-kernels 2>&1 | FileCheck %s

// CHECK: fmt.launch {{.*}} sizes(%{{.*}})
// CHECK: fmt.kernel_func @kernel0 domain [?]
func.func @main(%x: tensor<?x5x7xf32>) -> tensor<?x5x7xf32> {
  %y = arith.mulf %x, %x : tensor<?x5x7xf32>
  return %y : tensor<?x5x7xf32>
}

// -----

// CHECK: fmt.kernel_func @kernel0 domain [8, 6, 6]
// CHECK: scf.for %{{.*}} = %{{.*}} to %c36
// CHECK-NOT: scf.for
// CHECK: math.fma
func.func @main(%x: tensor<1x4x8x8xf32>, %w: tensor<8x4x3x3xf32>, %y: tensor<1x8x6x6xf32>) -> tensor<1x8x6x6xf32> {
  %z = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x4x8x8xf32>, tensor<8x4x3x3xf32>)
      outs(%y : tensor<1x8x6x6xf32>) -> tensor<1x8x6x6xf32>
  return %z : tensor<1x8x6x6xf32>
}
