// RUN: fmt-opt %s --split-input-file --verify-diagnostics --fmt-to-cpu

// expected-error @below {{can take and give integers, floats and ranked tensors of them, but not 'tensor<4xcomplex<f32>>'}}
func.func @main(%x: tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>> {
  return %x : tensor<4xcomplex<f32>>
}

// -----

// expected-error @below {{the entry function must have one block; write branches with scf}}
func.func @main(%x: f32) -> f32 {
  cf.br ^next
^next:
  return %x : f32
}

// -----

func.func @main(%x: f32) -> f32 {
  // expected-error @below {{cannot compile 'complex.create' on 'f32', 'f32'}}
  %z = complex.create %x, %x : complex<f32>
  %y = complex.abs %z : complex<f32>
  return %y : f32
}

// -----

func.func @main(%x: tensor<4xf32>, %c: i1) -> tensor<4xf32> {
  %u = tensor.cast %x : tensor<4xf32> to tensor<*xf32>
  // expected-error @below {{on a tensor without a rank; give its type one}}
  %v = arith.select %c, %u, %u : tensor<*xf32>
  %y = tensor.cast %v : tensor<*xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}
