// RUN: fmt-opt %s --fmt-cpu-emit-entry | FileCheck %s

#h = #fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>
#cpu = #fmt.cpu_target<lanes = 8, registers = 16, counters = true, histogram = false>

// CHECK:     %[[STATE:.*]] = llvm.call @fmtGetThreadState
// CHECK:     scf.for
// CHECK:       llvm.call @fmtPoll(%[[STATE]])
// CHECK-NOT:   fmt.round
// CHECK:       math.ctpop
// CHECK-NOT:   fmt.round
module attributes {fmt.cpu = #cpu} {
  func.func @main(%context: !llvm.ptr) {
    %c1 = arith.constant 1 : index
    %many = arith.constant 1000000 : index
    %x = arith.constant 0.1 : f32
    scf.for %i = %c1 to %many step %c1 {
      %0 = fmt.round #h (%x) site 0 : f32 to f32
    }
    return
  }
}
