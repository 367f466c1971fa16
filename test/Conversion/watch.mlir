// RUN: fmt-opt %s --fmt-instrument --fmt-watch | FileCheck %s --check-prefix=ALARM --implicit-check-not=fmt.tally
// RUN: fmt-opt %s --fmt-instrument --fmt-watch=origins | FileCheck %s --check-prefix=ORIGINS
// RUN: not fmt-opt %s --fmt-watch 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: fmt-watch runs once, after fmt-instrument

// The alarm looks only at the last step of an op, and not at integers' arithmetic.
// ALARM: fmt.watches = [{location = "", name = "",
// ALARM: arith.divf
// ALARM: fmt.tally {{.*}} site 0 column 0
// ALARM: arith.addf
// ALARM: fmt.tally {{.*}} site 0 column 0

// ORIGINS: fmt.watches = [{location = "net.py:2:1", name = "inverse", {{.*}}}, {location = "net.py:3:1", name = "sum", {{[^}]*}}}]
// ORIGINS: math.exp
// ORIGINS: fmt.tally {{.*}} site 0 column 0
// ORIGINS: fmt.tally {{.*}} site 0 column 1
// ORIGINS: arith.divf
// ORIGINS-DAG: fmt.tally {{.*}} site 0 column 2
// ORIGINS-DAG: fmt.tally {{.*}} site 0 column 3
// The terms of a sum are read again, for the worst class among them.
// ORIGINS: iterator_types = ["reduction"]
// ORIGINS: iterator_types = ["reduction"]{{.*}} outs({{.*}} : tensor<i32>)
// ORIGINS: fmt.tally {{.*}} site 1 column 0

#inverse = loc("inverse"("net.py":2:1))
#sum = loc("sum"("net.py":3:1))
func.func @main(%x: tensor<4xf32>, %start: tensor<f32>, %n: i32) -> (tensor<f32>, i32) {
  %0 = math.exp %x : tensor<4xf32> loc(#inverse)
  %1 = arith.divf %x, %0 : tensor<4xf32> loc(#inverse)
  %2 = linalg.reduce ins(%1 : tensor<4xf32>) outs(%start : tensor<f32>) dimensions = [0]
    (%term: f32, %running: f32) {
      %next = arith.addf %term, %running : f32
      linalg.yield %next : f32
    } loc(#sum)
  %3 = arith.sitofp %n : i32 to f32
  %4 = math.log %3 : f32
  %bucket = arith.fptosi %4 : f32 to i32
  return %2, %bucket : tensor<f32>, i32
}
