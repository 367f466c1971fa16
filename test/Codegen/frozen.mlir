// RUN: fmt-opt %s --fmt-emulate=format=f16 --fmt-instrument --fmt-freeze-weights \
// RUN:   --fmt-cpu-select-target=cpu=x86-64-v3 --fmt-numerics --fmt-form-kernels \
// RUN:   --fmt-mark-prepared --fmt-fuse-kernels --fmt-cpu-pack-operands --fmt-narrow-prepared -o %t
// RUN: fmt-opt %t --fmt-split-prepared=preparation | FileCheck %s --check-prefix=ONCE
// RUN: fmt-opt %t --fmt-split-prepared | FileCheck %s --check-prefix=EACH

// Only 4 rows read %narrow, so it is kept as codes. 64 rows read %wide.
// Both are rounded as they are packed.

// ONCE:      func.func @main(%arg0: tensor<128x256xf32> {fmt.frozen,
// ONCE-SAME:   %arg2: tensor<4x128xf32>, %arg3: tensor<64x128xf32>,
// ONCE-SAME:   -> (tensor<16x128x16xi16>, tensor<16x128x16xf32>)
// ONCE:        fmt.kernel {{.*}} {fmt.prepared}
// ONCE:          fmt.round {{.*}} site 0
// ONCE:        fmt.kernel {{.*}} {fmt.prepared}
// ONCE:          fmt.round {{.*}} site 1
// ONCE-NOT:    fmt.kernel

// EACH:      func.func @main(
// EACH-SAME:   %[[CODES:arg6]]: tensor<16x128x16xi16>, %[[PANELS:arg7]]: tensor<16x128x16xf32>)
// EACH-NOT:    fmt.prepared
// EACH-NOT:    site {{[01]}} :
// EACH:        tensor.extract %[[CODES]]
// EACH:        arith.extui {{.*}} i16 to i32
// EACH:        tensor.extract %[[PANELS]]
func.func @main(%narrow: tensor<128x256xf32> {fmt.operand_role = "weight"},
                %wide: tensor<128x256xf32> {fmt.operand_role = "weight"},
                %few: tensor<4x128xf32>, %many: tensor<64x128xf32>,
                %y0: tensor<4x256xf32>, %z0: tensor<64x256xf32>)
    -> (tensor<4x256xf32>, tensor<64x256xf32>) {
  %y = linalg.matmul ins(%few, %narrow : tensor<4x128xf32>, tensor<128x256xf32>)
      outs(%y0 : tensor<4x256xf32>) -> tensor<4x256xf32>
  %z = linalg.matmul ins(%many, %wide : tensor<64x128xf32>, tensor<128x256xf32>)
      outs(%z0 : tensor<64x256xf32>) -> tensor<64x256xf32>
  return %y, %z : tensor<4x256xf32>, tensor<64x256xf32>
}
