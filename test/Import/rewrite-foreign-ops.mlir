// RUN: fmt-opt %s --split-input-file --fmt-make-signless --fmt-rewrite-foreign-ops \
// RUN:   --fmt-scalarize-bodies --fmt-erase-dead-ops \
// RUN:   | FileCheck %s --implicit-check-not=stablehlo. --implicit-check-not=chlo.

// A function stays one op, so that it is rounded once.
// CHECK-LABEL: @erfc
// CHECK:         linalg.generic
// CHECK-NEXT:    ^bb0(%[[X:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT:      %[[Y:.*]] = math.erfc %[[X]]
// CHECK-NEXT:      linalg.yield %[[Y]]
func.func @erfc(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = "chlo.erfc"(%x) : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// -----

// CHECK-LABEL: @lgamma
// CHECK:         linalg.generic {{.*}} attrs = {fmt.function}
// CHECK:           arith.extf %{{.*}} : f16 to f64
// CHECK:           %[[Y:.*]] = arith.truncf %{{.*}} : f64 to f16
// CHECK-NEXT:      linalg.yield %[[Y]]
func.func @lgamma(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = "chlo.lgamma"(%x) : (tensor<4xf16>) -> tensor<4xf16>
  return %0 : tensor<4xf16>
}

// -----

// The bounds are checked once for each window, and the combiner works on scalars.
// CHECK-LABEL: @scatter_add
// CHECK-SAME:    %[[TABLE:.*]]: tensor<5x3xf32>, %[[ROWS:.*]]: tensor<4x1xi32>, %[[UPDATES:.*]]: tensor<4x3xf32>
// CHECK:         scf.for %[[I:.*]] = {{.*}} iter_args(%{{.*}} = %[[TABLE]])
// CHECK:           tensor.extract %[[ROWS]][%[[I]],
// CHECK:           %[[ROW:.*]] = arith.index_cast
// CHECK:           scf.if
// CHECK:             scf.for %[[J:.*]] = {{.*}} iter_args(%[[STATE:.*]] =
// CHECK-NEXT:          %[[OLD:.*]] = tensor.extract %[[STATE]][%[[ROW]], %[[J]]]
// CHECK-NEXT:          %[[NEW:.*]] = tensor.extract %[[UPDATES]][%[[I]], %[[J]]]
// CHECK-NEXT:          %[[SUM:.*]] = arith.addf %[[OLD]], %[[NEW]] : f32
// CHECK-NEXT:          tensor.insert %[[SUM]] into %[[STATE]][%[[ROW]], %[[J]]]
// CHECK:         } {fmt.reduction}
func.func @scatter_add(%table: tensor<5x3xf32>, %rows: tensor<4x1xi32>, %updates: tensor<4x3xf32>) -> tensor<5x3xf32> {
  %0 = "stablehlo.scatter"(%table, %rows, %updates) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %sum = linalg.add ins(%old, %new : tensor<f32>, tensor<f32>) outs(%old : tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%sum) : (tensor<f32>) -> ()
  }) : (tensor<5x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<5x3xf32>
  return %0 : tensor<5x3xf32>
}

// -----

// Two operands at once, unsigned indices without an index vector, and no arithmetic.
// CHECK-LABEL: @scatter_pair
// CHECK-SAME:    tensor<2xi8> {fmt.unsigned}
// CHECK:         scf.for
// CHECK:           arith.index_castui %{{.*}} : i8 to index
// CHECK:           tensor.insert {{.*}} : tensor<300xf32>
// CHECK:           tensor.insert {{.*}} : tensor<300xi32>
// CHECK:         } {fmt.move}
func.func @scatter_pair(%a: tensor<300xf32>, %b: tensor<300xi32>, %at: tensor<2xui8>, %c: tensor<2xf32>, %d: tensor<2xi32>) -> (tensor<300xf32>, tensor<300xi32>) {
  %0:2 = "stablehlo.scatter"(%a, %b, %at, %c, %d) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a0: tensor<f32>, %b0: tensor<i32>, %c0: tensor<f32>, %d0: tensor<i32>):
    "stablehlo.return"(%c0, %d0) : (tensor<f32>, tensor<i32>) -> ()
  }) : (tensor<300xf32>, tensor<300xi32>, tensor<2xui8>, tensor<2xf32>, tensor<2xi32>) -> (tensor<300xf32>, tensor<300xi32>)
  return %0#0, %0#1 : tensor<300xf32>, tensor<300xi32>
}

// -----

// CHECK-LABEL: @control_flow
// CHECK:         scf.while
// CHECK:           scf.condition
// CHECK:           arith.cmpi eq
// CHECK:           scf.if
// CHECK:             math.sinh
// CHECK:           } else {
// CHECK:             math.cosh
func.func @control_flow(%go: tensor<i1>, %which: tensor<i32>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "stablehlo.while"(%x) ({
  ^bb0(%y: tensor<2xf32>):
    "stablehlo.return"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%y: tensor<2xf32>):
    %1 = "stablehlo.case"(%which) ({
      %2 = "chlo.sinh"(%y) : (tensor<2xf32>) -> tensor<2xf32>
      "stablehlo.return"(%2) : (tensor<2xf32>) -> ()
    }, {
      %2 = "chlo.cosh"(%y) : (tensor<2xf32>) -> tensor<2xf32>
      "stablehlo.return"(%2) : (tensor<2xf32>) -> ()
    }) : (tensor<i32>) -> tensor<2xf32>
    "stablehlo.return"(%1) : (tensor<2xf32>) -> ()
  }) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
