//===- FloatOps.h - What an op does with floats -----------------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_FLOATOPS_H
#define FMT_MLIR_DIALECT_FLOATOPS_H

#include "mlir/IR/Operation.h"

namespace mlir::fmt {

/// Whether `test` holds for `root` or an op in it.
bool anyOp(Operation *root, function_ref<bool(Operation *)> test);

/// Whether the elements of `type` are builtin floats or `!fmt.float`.
bool hasFloats(Type type);

/// Whether each float that `op` gives is an operand's, apart from its sign.
bool onlyChooses(Operation *op);

/// Whether `op` itself is arithmetic that can give a new float.
bool computesFloat(Operation *op);

/// The op that has `value` as a result, or as an argument of one of its blocks.
Operation *getOwner(Value value);

/// Whether `op` is a cast that returns a rounded value to the model's type.
bool isAddedCast(Operation *op);

/// A value with the same elements, perhaps in another order or type, or null.
Value getSameElements(Value value);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_FLOATOPS_H
