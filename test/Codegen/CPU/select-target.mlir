// RUN: fmt-opt %s --fmt-cpu-select-target="cpu=x86-64-v3 histogram" | FileCheck %s
// REQUIRES: x86

// CHECK: fmt.cpu = #fmt.cpu_target<lanes = 8, registers = 16, counters = true, histogram = true>
module {}
