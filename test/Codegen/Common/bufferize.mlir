// RUN: fmt-opt %s --fmt-bufferize | FileCheck %s

#id = affine_map<(i) -> (i)>

// CHECK:      func @main(%arg0: memref<8xf32>, %arg1: f32) -> (memref<8xf32>, memref<f32>)
// CHECK:        %[[Y:.*]] = memref.alloc() {{.*}} : memref<8xf32>
// CHECK-NEXT:   fmt.kernel outs(%[[Y]] : memref<8xf32>)
// CHECK:          memref.load %arg0
// CHECK:        return %[[Y]],
func.func @main(%x: tensor<8xf32>, %scalar: f32) -> (tensor<8xf32>, f32) {
  %empty = tensor.empty() : tensor<8xf32>
  %y = fmt.kernel outs(%empty : tensor<8xf32>) at [#id] {
  ^bb0(%i: index):
    %0 = tensor.extract %x[%i] : tensor<8xf32>
    fmt.yield %0 : f32
  } -> tensor<8xf32>
  return %y, %scalar : tensor<8xf32>, f32
}
