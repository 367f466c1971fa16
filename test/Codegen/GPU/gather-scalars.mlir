// RUN: fmt-opt %s --fmt-gpu-gather-scalars | FileCheck %s

#f16 = #fmt.format<"f16", exponent = 5, mantissa = 10, bias = 15>

// CHECK-LABEL: func.func @main
// CHECK: %[[SLOT:.*]] = memref.alloc
// CHECK: %[[ROUNDED:.*]] = fmt.round {{.*}} site 0
// CHECK: memref.store %[[ROUNDED]], %[[SLOT]]
// CHECK: memref.load %arg0
// CHECK-NEXT: fmt.round {{.*}} site 1
// CHECK-NOT: fmt.kernel
func.func @main(%x: memref<f32>) {
  %value = memref.load %x[] : memref<f32>
  %late = fmt.round #f16(%value) site 1 : f32 to f32
  %slot = memref.alloc() : memref<f32>
  fmt.kernel outs(%slot : memref<f32>) at [affine_map<() -> ()>] {
    %tenth = arith.constant 0.1 : f32
    %rounded = fmt.round #f16(%tenth) site 0 : f32 to f32
    fmt.yield %rounded : f32
  }
  return
}
