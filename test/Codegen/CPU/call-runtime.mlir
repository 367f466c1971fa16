// RUN: fmt-opt %s --fmt-cpu-call-runtime | FileCheck %s

// CHECK: func.func @main(%[[CONTEXT:.*]]: !llvm.ptr) {
// CHECK:   llvm.call @fmtCheckCall(%[[CONTEXT]]
// CHECK:   llvm.call @fmtGetArguments(%[[CONTEXT]])
// CHECK:   llvm.call @fmtGetSeed(%[[CONTEXT]])
// CHECK:   %[[ARENA:.*]] = llvm.call @fmtGetArena(%[[CONTEXT]])
// CHECK:   llvm.getelementptr %[[ARENA]][%c64_i64]
// CHECK:   llvm.call @fmtAllocateResult(%[[CONTEXT]]
// CHECK:   %[[HEAP:.*]] = llvm.call @fmtAllocate(%[[CONTEXT]]
// CHECK:   cf.assert {{.*}}call-runtime.mlir:{{.*}}: there is not enough memory
// CHECK:   llvm.call @fmtFree(%[[CONTEXT]], %[[HEAP]])
module attributes {fmt.added_arguments = ["seed"], fmt.arena_bytes = 128} {
  func.func @main(%n: index, %seed: i64) {
    %0 = fmt.arena_buffer 64 : memref<4xf32>
    %1 = fmt.result_buffer 0 () as memref<4xf32> : memref<4xf32>
    %2 = memref.alloc(%n) : memref<?xf32>
    memref.dealloc %2 : memref<?xf32>
    return
  }
}
