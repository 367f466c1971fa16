// RUN: fmt-opt %s --fmt-cpu-vectorize | FileCheck %s

#h = #fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>
#cpu = #fmt.cpu_target<lanes = 8, registers = 16, counters = true, histogram = false>

// CHECK:       func.func @main
// CHECK:         llvm.mlir.addressof @kernel0
// CHECK:         llvm.call @fmtLaunch
// CHECK-LABEL: llvm.func internal @kernel0
// CHECK-SAME:      fmt.schedule = "4096 in 128x8 lanes"
// CHECK:         llvm.load {{.*}} -> vector<8xf32>
// CHECK:         math.ctpop
// CHECK:         llvm.store {{.*}} : vector<8xf32>
module attributes {fmt.cpu = #cpu} {
  func.func @main(%context: !llvm.ptr) {
    %x = memref.alloca() : memref<4096xf32>
    %y = memref.alloca() : memref<4096xf32>
    fmt.launch @kernel0(%x, %y) sites [5] : memref<4096xf32>, memref<4096xf32>
    return
  }
  fmt.kernel_func @kernel0 domain [4096] sites 1 {
  ^bb0(%i: index, %x: memref<?xf32>, %y: memref<?xf32>):
    %0 = memref.load %x[%i] : memref<?xf32>
    %1 = fmt.round #h (%0) site 0 : f32 to f32
    memref.store %1, %y[%i] : memref<?xf32>
  }
}
