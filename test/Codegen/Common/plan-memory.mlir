// RUN: fmt-opt %s --split-input-file --fmt-plan-memory | FileCheck %s

// The third buffer takes the place of the first.
// CHECK:       fmt.arena_bytes = 768
// CHECK-LABEL: func @chain(%arg0: memref<16xf32>) {
// CHECK:         fmt.arena_buffer 0
// CHECK:         fmt.arena_buffer 384
// CHECK:         fmt.arena_buffer 0
// CHECK:         fmt.result_buffer 0 () as memref<16xf32>
func.func @chain(%x: memref<16xf32>) -> memref<16xf32> {
  %a = memref.alloc() : memref<16xf32>
  %b = memref.alloc() : memref<16xf32>
  %c = memref.alloc() : memref<16xf32>
  %y = memref.alloc() : memref<16xf32>
  memref.copy %x, %a : memref<16xf32> to memref<16xf32>
  memref.copy %a, %b : memref<16xf32> to memref<16xf32>
  memref.copy %b, %c : memref<16xf32> to memref<16xf32>
  memref.copy %c, %y : memref<16xf32> to memref<16xf32>
  return %y : memref<16xf32>
}

// -----

// CHECK-LABEL: func @dynamic
// CHECK:         %[[MOMENT:.*]] = fmt.mark_heap
// CHECK:         scf.for
// CHECK:           %[[BRIEF:.*]] = memref.alloc
// CHECK:           %[[NEXT:.*]] = memref.alloc
// CHECK:           memref.dealloc %[[BRIEF]]
// CHECK:           fmt.free_since %[[MOMENT]] keep(%[[NEXT]] :
func.func @dynamic(%x: memref<?xf32>, %n: index) {
  %0 = scf.for %i = %n to %n step %n iter_args(%last = %x) -> memref<?xf32> {
    %brief = memref.alloc(%n) : memref<?xf32>
    %next = memref.alloc(%n) : memref<?xf32>
    memref.copy %brief, %next : memref<?xf32> to memref<?xf32>
    scf.yield %next : memref<?xf32>
  }
  return
}
