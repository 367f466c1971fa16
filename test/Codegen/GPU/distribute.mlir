// RUN: fmt-opt %s --split-input-file --fmt-emulate=format=f16 --fmt-instrument --fmt-to-gpu -o /dev/null \
// RUN:   --mlir-print-ir-after=fmt-gpu-distribute 2>&1 | FileCheck %s

// CHECK: gpu.launch_func @kernels::@kernel0
// CHECK: gpu.func @kernel0({{.*}}fmt.schedule = "256 threads along dimension 0, 4 wide"
// CHECK: llvm.load {{.*}} invariant {alignment = 16 : i64} : !llvm.ptr -> vector<4xf32>
// CHECK: fmt.round {{.*}} site 0 : vector<4xf32>
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<4xf32>
func.func @main(%x: tensor<1024x1024xf32>) -> tensor<1024x1024xf32> {
  %y = arith.mulf %x, %x : tensor<1024x1024xf32>
  return %y : tensor<1024x1024xf32>
}

// -----

// CHECK: fmt.schedule = "tiles of 128x128, 8x8 in a thread"
// CHECK: scf.for
// CHECK: gpu.barrier
// CHECK: llvm.store {{.*}} !llvm.ptr<3>
// CHECK: gpu.barrier
// CHECK: llvm.load {{.*}} !llvm.ptr -> vector<4xf32>
// CHECK: llvm.load {{.*}} !llvm.ptr<3> -> vector<4xf32>
// CHECK-COUNT-512: math.fma
// CHECK-NOT: math.fma
// CHECK: gpu.return
func.func @main(%a: tensor<2048x64xf32>, %b: tensor<64x2048xf32>) -> tensor<2048x2048xf32> {
  %zeros = arith.constant dense<0.0> : tensor<2048x2048xf32>
  %c = linalg.matmul ins(%a, %b : tensor<2048x64xf32>, tensor<64x2048xf32>)
      outs(%zeros : tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
  return %c : tensor<2048x2048xf32>
}

// -----

// CHECK: fmt.schedule = "{{.*}}, in patches across dimension
func.func @main(%x: tensor<64x128xf32>) -> tensor<128x64xf32> {
  %empty = tensor.empty() : tensor<128x64xf32>
  %y = linalg.transpose ins(%x : tensor<64x128xf32>) outs(%empty : tensor<128x64xf32>) permutation = [1, 0]
  return %y : tensor<128x64xf32>
}
