// RUN: fmt-opt %s --fmt-outline-kernels | FileCheck %s

#h = #fmt.format<"h", exponent = 5, mantissa = 10, bias = 15>
#id = affine_map<(i) -> (i)>

// Two kernels that differ in their buffers and sites share one function.
// CHECK:     fmt.launch @kernel0(%arg1, %arg0) sites [3]
// CHECK:     fmt.launch @kernel0(%arg0, %arg1) sites [7]
// CHECK:     fmt.kernel_func @kernel0 domain [8] sites 1
// CHECK:     ^bb0(%{{.*}}: index, %[[TO:.*]]: memref<?xf32>, %[[FROM:.*]]: memref<?xf32>)
// CHECK:       memref.load %[[FROM]]
// CHECK:       %[[ROUNDED:.*]] = fmt.round {{.*}} site 0
// CHECK:       memref.store %[[ROUNDED]], %[[TO]]
// CHECK-NOT: fmt.kernel
func.func @main(%a: memref<8xf32>, %b: memref<8xf32>) {
  fmt.kernel outs(%b : memref<8xf32>) at [#id] {
  ^bb0(%i: index):
    %0 = memref.load %a[%i] : memref<8xf32>
    %1 = fmt.round #h (%0) site 3 : f32 to f32
    fmt.yield %1 : f32
  }
  fmt.kernel outs(%a : memref<8xf32>) at [#id] {
  ^bb0(%i: index):
    %0 = memref.load %b[%i] : memref<8xf32>
    %1 = fmt.round #h (%0) site 7 : f32 to f32
    fmt.yield %1 : f32
  }
  return
}
