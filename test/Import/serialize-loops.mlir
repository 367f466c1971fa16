// RUN: fmt-opt %s --fmt-serialize-loops | FileCheck %s

// CHECK:      scf.for %[[I:.*]] = {{.*}} iter_args(%[[ALL:.*]] = %arg1)
// CHECK-NEXT:   %[[NEXT:.*]] = tensor.insert_slice %arg0 into %[[ALL]][%[[I]]] [1] [1]
// CHECK-NEXT:   scf.yield %[[NEXT]]
func.func @main(%x: tensor<1xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = scf.forall (%i) in (4) shared_outs(%all = %init) -> tensor<4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %all[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %0 : tensor<4xf32>
}
