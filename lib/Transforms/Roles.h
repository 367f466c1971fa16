//===- Roles.h - Weights, activations and gradients -------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_ROLES_H
#define FMT_MLIR_LIB_TRANSFORMS_ROLES_H

#include "fmt-mlir/Policy/Policy.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::fmt {

/// Tells what the values of a model are to it, before any is rounded.
class Roles {
public:
  explicit Roles(ModuleOp module);

  bool isWeight(Value argument) const { return weights.contains(argument); }

  /// Whether the model is a backward pass, which takes gradients.
  bool takesGradients() const { return !gradients.empty(); }

  /// What `value` is moved or cast from. Of several, the first.
  static Value getOrigin(Value value);

  /// The role of each of the `inputs` of one op.
  SmallVector<OperandRole> get(ArrayRef<Value> inputs, const OpInfo &op) const;

private:
  OperandRole get(Value value, Direction pass) const;

  DenseSet<Value> weights;
  /// All that depends on an argument that is marked as a gradient. Without
  /// such marks, a gradient is what the backward pass computes.
  DenseSet<Value> gradients;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_ROLES_H
