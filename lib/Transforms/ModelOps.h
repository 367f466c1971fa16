//===- ModelOps.h - The ops of a model, as a policy sees them ---*- C++ -*-===//
//
// A model op is an op of a function or of its control flow, with all that is
// nested in it: a linalg op with its body, or a loop nest that fmt-import made.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_MODELOPS_H
#define FMT_MLIR_LIB_TRANSFORMS_MODELOPS_H

#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Policy/Policy.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fmt {

struct ModelOp {
  OpClass opClass;
  /// Gives the name and the source line.
  Location loc;
  /// The op itself, the user of a constant, or the function of an argument.
  Operation *op;
  /// The argument or the constant.
  Value value = nullptr;
  /// The position of a returned value.
  unsigned index = 0;

  // The rest is what chooseRules finds.
  OpInfo info = {};
  /// The first rule that matches, or null.
  const Rule *rule = nullptr;
  /// What the rule rounds each input and the results to here; null for nothing.
  SmallVector<const AnyFormat *, 2> inputs = {};
  const AnyFormat *result = nullptr;
  /// The role of each input, if the op is linear or its rule asks.
  SmallVector<OperandRole, 2> roles = {};
  /// Whether the program rounds only again what its forward pass has rounded.
  bool repeatsForward = false;

  bool isKept() const { return rule && rule->keep; }
};

/// Lists the ops on floats in program order, after moving constants out of them
/// and splitting aggregate ops. An op that cannot be emulated is an error.
FailureOr<std::vector<ModelOp>> collectModelOps(ModuleOp module);

/// The edge that stands for an argument, or null.
EdgeOp getEdgeOf(BlockArgument argument);

/// The edge that `op` is, or that stands for it, or null.
EdgeOp getEdge(const ModelOp &op);

OpClass classify(Operation *op);

/// The entry function or, where several could be it, all of those.
SmallVector<func::FuncOp> getBoundaryFunctions(ModuleOp module);

/// Whether `op` evaluates one function, such as lgamma, in many steps.
bool isFunction(Operation *op);

/// Whether `op` is an exporter's, and not one that emulation added.
bool isModelsOwn(Operation *op);

/// Whether `op` only passes values between model ops.
bool isControlFlow(Operation *op);

/// Whether `operand` is where the reduction that owns it starts from.
bool isInitialValue(OpOperand &operand);

/// The uses in `op` of each float value that it reads, operands first.
SmallVector<SmallVector<OpOperand *, 1>> getInputs(Operation *op);

/// A linalg op that adds one term to its one result at each point.
struct Sum {
  /// The term is `lhs * rhs`, or `lhs` if there is no `rhs`.
  Value lhs, rhs;
  /// The ops that multiply and add, with any casts between them.
  SmallVector<Operation *> ops;
  /// Whether the term is taken away from the running sum.
  bool subtracts = false;
};
std::optional<Sum> matchSum(Operation *op);

/// The ops of a reduction that `accumulate` governs.
SmallVector<Operation *> getAccumulatingOps(Operation *op);

/// Replaces a named linalg op with a generic, whose body is free to change.
/// Any other op comes back as it is.
Operation *generalize(Operation *op);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_MODELOPS_H
