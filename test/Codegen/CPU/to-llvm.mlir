// RUN: fmt-opt %s --fmt-cpu-to-llvm | FileCheck %s

#cpu = #fmt.cpu_target<lanes = 8, registers = 16, counters = true, histogram = false>

// CHECK-NOT: fmt.cpu
// CHECK:     llvm.mlir.global internal constant @message1("it failed\00")
// CHECK:     llvm.func internal @fmt_entry
// CHECK:       llvm.cond_br
// CHECK:       llvm.mlir.addressof @message1
// CHECK:     llvm.mlir.global external constant @fmt_model
// CHECK:       llvm.mlir.addressof @fmt_entry
// CHECK:       llvm.mlir.constant(128 : i64)
module attributes {fmt.arena_bytes = 128, fmt.cpu = #cpu} {
  func.func @main(%context: !llvm.ptr) {
    %false = arith.constant false
    cf.assert %false, "it failed"
    return
  }
}
