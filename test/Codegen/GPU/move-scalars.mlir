// RUN: fmt-opt %s --split-input-file --verify-diagnostics --fmt-gpu-move-scalars | FileCheck %s

// A kernel loads what the GPU has computed, so nothing waits.
// CHECK-LABEL: func.func @scale(%arg0: memref<f32>, %arg1: memref<8xf32>)
// CHECK: scf.forall (%{{.*}}) in (1)
// CHECK: %[[SQUARE:.*]] = arith.mulf
// CHECK: memref.store %[[SQUARE]], %[[SLOT:.*]][]
// CHECK-NOT: fmt.read_back
// CHECK: fmt.kernel
// CHECK: memref.load %[[SLOT]][]
func.func @scale(%x: f32, %y: memref<8xf32>) {
  %square = arith.mulf %x, %x : f32
  fmt.kernel outs(%y : memref<8xf32>) at [affine_map<(i) -> (i)>] {
  ^bb0(%i: index):
    fmt.yield %square : f32
  }
  return
}

// -----

// CHECK-LABEL: func.func @size
// CHECK: scf.forall
// CHECK: arith.index_cast
// CHECK: %[[SIZE:.*]] = fmt.read_back
// CHECK: memref.alloc(%[[SIZE]])
func.func @size(%count: memref<i32>) -> memref<?xf32> {
  %value = memref.load %count[] : memref<i32>
  %size = arith.index_cast %value : i32 to index
  %buffer = memref.alloc(%size) : memref<?xf32>
  return %buffer : memref<?xf32>
}

// -----

func.func @vectors(%x: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0.0> : vector<4xf32>
  // expected-error @below {{cannot compile 'vector.store' for a GPU}}
  vector.store %zeros, %x[%c0] : memref<4xf32>, vector<4xf32>
  return
}
