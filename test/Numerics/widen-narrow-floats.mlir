// RUN: fmt-opt %s --fmt-widen-narrow-floats | FileCheck %s
// RUN: fmt-opt %s --fmt-widen-narrow-floats=pass-codes | FileCheck %s --check-prefix=CODES

// CHECK-LABEL: func @main(%arg0: bf16) -> bf16
// CHECK-NEXT:    %[[CODE:.*]] = arith.bitcast %arg0 : bf16 to i16
// CHECK-NEXT:    fmt.bitcast %[[CODE]]
// CHECK:         %[[SUM:.*]] = arith.addf {{.*}} : f32
// CHECK-NEXT:    fmt.quantize %[[SUM]] : f32 to !fmt.float<#bf16_format>
// CHECK:         arith.bitcast %{{.*}} : i16 to bf16
// CODES-LABEL: func @main(%arg0: i16) -> i16
// CODES-NEXT:    fmt.bitcast %arg0
func.func @main(%x: bf16) -> bf16 {
  %0 = arith.addf %x, %x : bf16
  return %0 : bf16
}

// Buffers and callees keep their types.
// CHECK-LABEL: func private @boundaries
// CHECK:         %[[X:.*]] = memref.load %arg0[] : memref<f4E2M1FN>
// CHECK-NEXT:    %[[BITS:.*]] = arith.bitcast %[[X]] : f4E2M1FN to i4
// CHECK-NEXT:    arith.extui %[[BITS]] : i4 to i8
// CHECK:         arith.mulf {{.*}} : f32
// CHECK:         %[[Y:.*]] = arith.bitcast %{{.*}} : i4 to f4E2M1FN
// CHECK-NEXT:    call @take(%[[Y]])
func.func private @boundaries(%buffer: memref<f4E2M1FN>) {
  %x = memref.load %buffer[] : memref<f4E2M1FN>
  %y = arith.mulf %x, %x : f4E2M1FN
  call @take(%y) : (f4E2M1FN) -> ()
  return
}
func.func private @take(f4E2M1FN)
