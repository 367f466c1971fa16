// RUN: fmt-opt %s --split-input-file --fmt-gpu-parallelize-loops | FileCheck %s

// Each row of a scan goes its own way.
// CHECK-LABEL: func.func @scan
// CHECK: scf.forall (%[[ROW:.*]]) in (100)
// CHECK-NEXT: scf.for %[[COLUMN:.*]] = %c1 to %c8
// CHECK: memref.store %{{.*}}, %arg0[%[[ROW]], %[[COLUMN]]]
func.func @scan(%x: memref<100x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c1 {
    scf.for %j = %c1 to %c8 step %c1 {
      %k = arith.subi %j, %c1 : index
      %before = memref.load %x[%i, %k] : memref<100x8xf32>
      %term = memref.load %x[%i, %j] : memref<100x8xf32>
      %sum = arith.addf %before, %term : f32
      memref.store %sum, %x[%i, %j] : memref<100x8xf32>
    }
  }
  return
}

// -----

// CHECK-LABEL: func.func @scatter
// CHECK: %[[BITMAP:.*]] = memref.alloc() : memref<25x2xi64>
// CHECK: fmt.kernel outs(%[[BITMAP]]
// CHECK: scf.forall (%{{.*}}) in (100)
// CHECK-NOT: arith.addf
// CHECK: memref.atomic_rmw ori %{{.*}}, %[[BITMAP]]
// CHECK: scf.forall (%[[OWNER:.*]], %[[COLUMN:.*]]) in (25, 8)
// CHECK: memref.load %[[BITMAP]][%[[OWNER]],
// CHECK: math.cttz
// CHECK: memref.store %{{.*}}, %arg0[%{{.*}}, %[[COLUMN]]]
func.func @scatter(%table: memref<50x8xf32>, %rows: memref<100xindex>, %terms: memref<100x8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c1 {
    %row = memref.load %rows[%i] : memref<100xindex>
    scf.for %j = %c0 to %c8 step %c1 {
      %old = memref.load %table[%row, %j] : memref<50x8xf32>
      %term = memref.load %terms[%i, %j] : memref<100x8xf32>
      %sum = arith.addf %old, %term : f32
      memref.store %sum, %table[%row, %j] : memref<50x8xf32>
    }
  }
  return
}

// -----

// An update decides where the next one goes.
// CHECK-LABEL: func.func @chain
// CHECK-NOT: scf.forall
func.func @chain(%next: memref<100xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c100 step %c1 {
    %place = memref.load %next[%i] : memref<100xindex>
    memref.store %i, %next[%place] : memref<100xindex>
  }
  return
}

// -----

// The view reads what other iterations write.
// CHECK-LABEL: func.func @aliases
// CHECK-NOT: scf.forall
func.func @aliases(%x: memref<101xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c100 = arith.constant 100 : index
  %shifted = memref.subview %x[1] [100] [1] : memref<101xf32> to memref<100xf32, strided<[1], offset: 1>>
  scf.for %i = %c0 to %c100 step %c1 {
    %value = memref.load %x[%i] : memref<101xf32>
    memref.store %value, %shifted[%i] : memref<100xf32, strided<[1], offset: 1>>
  }
  return
}
