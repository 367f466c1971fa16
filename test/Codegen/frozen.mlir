// RUN: fmt-opt %s --fmt-emulate=format=f16 --fmt-instrument --fmt-freeze-weights \
// RUN:   --fmt-cpu-select-target=cpu=x86-64-v3 --fmt-numerics --fmt-form-kernels \
// RUN:   --fmt-mark-prepared --fmt-fuse-kernels --fmt-cpu-pack-operands --fmt-narrow-prepared -o %t
// RUN: fmt-opt %t --fmt-split-prepared=preparation | FileCheck %s --check-prefix=ONCE
// RUN: fmt-opt %t --fmt-split-prepared | FileCheck %s --check-prefix=EACH

// One row reads %narrow once, so it is kept as codes. 64 rows read %wide.
// Both are rounded as they are packed.

// ONCE:      func.func @main(%arg0: tensor<256x128xf32> {fmt.frozen,
// ONCE-SAME:   %arg2: tensor<128xf32>, %arg3: tensor<64x128xf32>)
// ONCE-SAME:   -> (tensor<8x128x32xi16>, tensor<16x128x16xf32>)
// ONCE:        fmt.kernel {{.*}} {fmt.prepared}
// ONCE:          fmt.round {{.*}} site 0
// ONCE:        fmt.kernel {{.*}} {fmt.prepared}
// ONCE:          fmt.round {{.*}} site 1
// ONCE-NOT:    fmt.kernel

// EACH:      func.func @main(
// EACH-SAME:   %[[CODES:arg4]]: tensor<8x128x32xi16>, %[[PANELS:arg5]]: tensor<16x128x16xf32>)
// EACH-NOT:    fmt.prepared
// EACH-NOT:    site {{[01]}} :
// EACH:        tensor.extract %[[CODES]]
// EACH:        arith.extui {{.*}} i16 to i32
// EACH:        tensor.extract %[[PANELS]]
func.func @main(%narrow: tensor<256x128xf32> {fmt.operand_role = "weight"},
                %wide: tensor<128x256xf32> {fmt.operand_role = "weight"},
                %row: tensor<128xf32>, %rows: tensor<64x128xf32>)
    -> (tensor<256xf32>, tensor<64x256xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<256xf32>
  %more_zeros = arith.constant dense<0.0> : tensor<64x256xf32>
  %y = linalg.matvec ins(%narrow, %row : tensor<256x128xf32>, tensor<128xf32>)
      outs(%zeros : tensor<256xf32>) -> tensor<256xf32>
  %z = linalg.matmul ins(%rows, %wide : tensor<64x128xf32>, tensor<128x256xf32>)
      outs(%more_zeros : tensor<64x256xf32>) -> tensor<64x256xf32>
  return %y, %z : tensor<256xf32>, tensor<64x256xf32>
}
