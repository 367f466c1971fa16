// RUN: fmt-opt %s --verify-diagnostics --split-input-file --fmt-vary-layout | FileCheck %s

#random = #fmt.format<"random", exponent = 5, mantissa = 10, bias = 15, rounding = stochastic>

// The layout comes before the arguments that the runtime gives.
// CHECK: func.func @main(%[[X:.*]]: f32, %[[BITS:.*]]: i32, %[[LAYOUT:.*]]: i32, %{{.*}}: i64, %{{.*}}: i64)
// CHECK: fmt.round #random_format(%[[X]], %[[BITS]], %[[LAYOUT]] : i32, i32) varies : f32 to f32
module attributes {fmt.added_arguments = ["seed", "call_number"]} {
  func.func @main(%x: f32, %bits: i32, %seed: i64, %call: i64) -> f32 {
    %y = fmt.round #random (%x, %bits : i32) : f32 to f32
    return %y : f32
  }
}

// -----

#finite = #fmt.format<"finite", exponent = 2, mantissa = 1, bias = 1, specials = finite>

func.func @main(%x: f32) -> f32 {
  // expected-error @below {{the layout of 'finite' cannot vary}}
  %y = fmt.round #finite (%x) : f32 to f32
  return %y : f32
}
