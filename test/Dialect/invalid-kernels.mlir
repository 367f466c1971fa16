// RUN: fmt-opt %s --split-input-file --verify-diagnostics

func.func @main(%y: memref<4x8xf32>, %x: f32) {
  // expected-error @below {{expected output 0 to have one element for each point}}
  fmt.kernel outs(%y : memref<4x8xf32>) at [affine_map<(i) -> (i, 0)>] {
  ^bb0(%i: index):
    fmt.yield %x : f32
  }
  return
}

// -----

func.func @main(%y: memref<4xf32>, %x: f64) {
  // expected-error @below {{expected its body to yield an element of each output}}
  fmt.kernel outs(%y : memref<4xf32>) at [affine_map<(i) -> (i)>] {
  ^bb0(%i: index):
    fmt.yield %x : f64
  }
  return
}

// -----

func.func @main(%y: memref<4xf32>, %x: f32) {
  fmt.kernel outs(%y : memref<4xf32>) at [affine_map<(i) -> (i)>] {
  ^bb0(%i: index):
    // expected-error @below {{cannot be in a kernel}}
    memref.store %x, %y[%i] : memref<4xf32>
    fmt.yield %x : f32
  }
  return
}

// -----

func.func @main(%y: memref<4xf32>, %x: f32) {
  // expected-error @below {{has no dimension 1 for its lanes}}
  fmt.kernel outs(%y : memref<4xf32>) at [affine_map<(i) -> (i)>]
      lanes <dim = 1, vectors = 1, outermost = false> {
  ^bb0(%i: index):
    fmt.yield %x : f32
  }
  return
}

// -----

fmt.kernel_func @fill domain [?] sites 0 {
^bb0(%i: index, %x: f32, %y: memref<?xf32>):
  memref.store %x, %y[%i] : memref<?xf32>
}
func.func @main(%x: f32, %y: memref<4xf32>) {
  // expected-error @below {{expected 1 sizes and 0 sites}}
  fmt.launch @fill(%x, %y) sites [] : f32, memref<4xf32>
  return
}

// -----

fmt.kernel_func @count domain [4] sites 1 {
^bb0(%i: index, %x: i32, %y: memref<?xi32>):
  // expected-error @below {{counts at site 1, but its kernel has 1}}
  fmt.tally %x site 1 column 0 : i32
  memref.store %x, %y[%i] : memref<?xi32>
}

// -----

func.func @main() {
  // expected-error @below {{cannot be seen as 'memref<5xf32>'}}
  %0 = fmt.result_buffer 0 () as memref<5xf32> : memref<4xf32>
  return
}

// -----

func.func @main(%x: f32) {
  // expected-error @below {{there is none named @absent}}
  %0 = fmt.call @absent(%x) : (f32) -> f32
  return
}
