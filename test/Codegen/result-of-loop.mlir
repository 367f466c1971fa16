// RUN: fmt-opt %s --fmt-plan-memory | FileCheck %s

// A loop that updates one buffer does so in the result. One that swaps two
// buffers needs a copy.

// CHECK:     %[[UPDATED:.*]] = fmt.result_buffer 0
// CHECK:     scf.for {{.*}} iter_args(%{{.*}} = %[[UPDATED]],
// CHECK:     %[[COPY:.*]] = fmt.result_buffer 1
// CHECK:     fmt.kernel outs(%[[COPY]]
// CHECK-NOT: fmt.kernel
func.func @main(%n: index, %x: f32, %writes: i1) -> (memref<8xf32>, memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<8xf32>
  %b = memref.alloc() : memref<8xf32>
  %c = memref.alloc() : memref<8xf32>
  %0:3 = scf.for %i = %c0 to %n step %c1 iter_args(%kept = %a, %left = %b, %right = %c)
      -> (memref<8xf32>, memref<8xf32>, memref<8xf32>) {
    %1 = scf.if %writes -> memref<8xf32> {
      memref.store %x, %kept[%i] : memref<8xf32>
      scf.yield %kept : memref<8xf32>
    } else {
      scf.yield %kept : memref<8xf32>
    }
    scf.yield %1, %right, %left : memref<8xf32>, memref<8xf32>, memref<8xf32>
  }
  return %0#0, %0#1 : memref<8xf32>, memref<8xf32>
}
