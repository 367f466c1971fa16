// RUN: fmt-opt %s --fmt-make-signless | FileCheck %s

// CHECK:      func @main(%arg0: tensor<2xi8> {fmt.unsigned}, %arg1: tensor<2xi8>)
// CHECK-SAME:     -> (tensor<2xi8> {fmt.unsigned})
// CHECK-NEXT:   "foreign.op"(%arg0, %arg1) {fmt.unsigned_operands = array<i1: true, false>}
// CHECK-NEXT:   return
func.func @main(%x: tensor<2xui8>, %y: tensor<2xi8>) -> tensor<2xui8> {
  %0 = "foreign.op"(%x, %y) : (tensor<2xui8>, tensor<2xi8>) -> tensor<2xi8>
  %1 = builtin.unrealized_conversion_cast %0 : tensor<2xi8> to tensor<2xui8>
  return %1 : tensor<2xui8>
}
