// RUN: fmt-opt %s --split-input-file --fmt-emulate=format=f16 --fmt-instrument --fmt-to-gpu -o /dev/null \
// RUN:   --mlir-print-ir-after=fmt-gpu-count 2>&1 | FileCheck %s

// CHECK-LABEL: gpu.func @kernel0
// CHECK-NOT: llvm.atomicrmw
// CHECK: func.call @round
// CHECK-NOT: fmt.round
// CHECK: gpu.subgroup_reduce add
// CHECK: gpu.barrier
// CHECK-COUNT-1: llvm.atomicrmw add
// CHECK-NOT: llvm.atomicrmw
// CHECK: func.func private @round(%{{.*}}: vector<4xf32>) -> (vector<4xf32>, i32, i32)
func.func @main(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %y = arith.mulf %x, %x : tensor<4096xf32>
  return %y : tensor<4096xf32>
}

// -----

// CHECK: fmt.failures = ["model.py:3:4: an index is out of range"]
// CHECK: llvm.cmpxchg
func.func @main(%x: tensor<8xf32>, %i: index) -> f32 {
  %y = tensor.extract %x[%i] : tensor<8xf32> loc("model.py":3:4)
  return %y : f32
}
