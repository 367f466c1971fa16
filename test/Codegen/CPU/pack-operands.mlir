// RUN: fmt-opt %s --verify-diagnostics --split-input-file --fmt-cpu-pack-operands | FileCheck %s

#cpu = #fmt.cpu_target<lanes = 8, registers = 16, counters = true, histogram = false>

// The rows of %b are far apart, and each is read for 64 points.
// CHECK:      %[[PANELS:.*]] = fmt.kernel outs(%{{.*}} : tensor<4x32x16xf32>)
// CHECK:        tensor.extract %arg1
// CHECK:      fmt.kernel {{.*}} lanes <dim = 1, vectors = 2, outermost = false>
// CHECK:        scf.for %[[K:[a-z0-9]*]] =
// CHECK:          %[[PANEL:.*]] = arith.divui {{.*}} {fmt.in_tile}
// CHECK:          %[[LANE:.*]] = arith.remui {{.*}} {fmt.in_tile}
// CHECK:          tensor.extract %[[PANELS]][%[[PANEL]], %[[K]], %[[LANE]]]
module attributes {fmt.cpu = #cpu} {
  func.func @main(%a: tensor<64x32xf32>, %b: tensor<32x64xf32>) -> tensor<64x64xf32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %zero = arith.constant 0.0 : f32
    %empty = tensor.empty() : tensor<64x64xf32>
    %c = fmt.kernel outs(%empty : tensor<64x64xf32>) at [affine_map<(i, j) -> (i, j)>] {
    ^bb0(%i: index, %j: index):
      %total = scf.for %k = %c0 to %c32 step %c1 iter_args(%sum = %zero) -> f32 {
        %x = tensor.extract %a[%i, %k] : tensor<64x32xf32>
        %y = tensor.extract %b[%k, %j] : tensor<32x64xf32>
        %next = math.fma %x, %y, %sum : f32
        scf.yield %next : f32
      }
      fmt.yield %total : f32
    } -> tensor<64x64xf32>
    return %c : tensor<64x64xf32>
  }
}

// -----

// expected-error @below {{no CPU is chosen; run --fmt-cpu-select-target first}}
module {}
