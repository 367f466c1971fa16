//===- Roles.cpp - Weights, activations and gradients ---------------------===//

#include "Roles.h"

#include "ModelOps.h"
#include "Sources.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Dialect/Names.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fmt;

/// `params` of `params['mlp']['w']`: the variable that a leaf belongs to.
static std::string getRootName(BlockArgument argument) {
  std::string name = getArgumentName(argument);
  return name.substr(0, name.find_first_of("[."));
}

Roles::Roles(ModuleOp module) {
  for (func::FuncOp function : getBoundaryFunctions(module)) {
    auto getMark = [&](BlockArgument argument) -> std::optional<OperandRole> {
      StringAttr role =
          mark::OperandRole::getOnArgument(function, argument.getArgNumber());
      return role ? fromKeyword<OperandRole>(role) : std::nullopt;
    };
    bool hasMarks = llvm::any_of(function.getArguments(), getMark);
    for (BlockArgument argument : function.getArguments()) {
      if (hasMarks
              ? getMark(argument) == OperandRole::Weight
              : getRootName(argument) == getRootName(function.getArgument(0)))
        weights.insert(argument);
      if (getMark(argument) == OperandRole::Gradient)
        gradients.insert(argument);
    }
    auto readsGradient = [&](Operation *op) {
      return llvm::any_of(op->getOperands(), [&](Value operand) {
        return hasFloats(operand.getType()) && gradients.contains(operand);
      });
    };
    for (Operation &op : function.getOps())
      if (!gradients.empty() && anyOp(&op, readsGradient))
        gradients.insert_range(op.getResults());
  }
}

/// Whether an index is read from a tensor, as an embedding's is.
static bool dependsOnData(Value index) {
  Operation *op = index.getDefiningOp();
  if (!op)
    return isa<linalg::LinalgOp>(getOwner(index));
  return isa<tensor::ExtractOp>(op) ||
         (!isa<tensor::DimOp>(op) &&
          llvm::any_of(op->getOperands(), dependsOnData));
}

/// The values that `value` is moved or cast from, if it is.
static std::optional<SmallVector<Value>> getMovedValues(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::TruncFOp, EdgeOp, QuantizeOp>(op))
    return SmallVector<Value>{op->getOperand(0)};
  return getEarlierValues(value);
}

Value Roles::getOrigin(Value value) {
  // A loop's values lead back to themselves.
  for (DenseSet<Value> seen; seen.insert(value).second;)
    if (auto earlier = getMovedValues(value); earlier && !earlier->empty())
      value = earlier->front();
  return value;
}

static Direction getPass(Value value) {
  Operation *op = getOwner(value);
  if (auto structured = op->getParentOfType<linalg::LinalgOp>())
    op = structured;
  return Scope::ofOp(getLocationName(op->getLoc())).pass;
}

OperandRole Roles::get(Value value, Direction pass) const {
  if (gradients.contains(value))
    return OperandRole::Gradient;
  bool isWeight = true, isUniform = true;
  SetVector<Value> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next) {
    Value source = reached[next];
    if (auto read = source.getDefiningOp<tensor::ExtractOp>())
      isWeight &= llvm::none_of(read.getIndices(), dependsOnData);
    if (std::optional<SmallVector<Value>> earlier = getMovedValues(source)) {
      reached.insert_range(*earlier);
      continue;
    }
    isWeight &= weights.contains(source);
    auto constant = source.getDefiningOp<arith::ConstantOp>();
    DenseFPElementsAttr elements = constant ? getElements(constant) : nullptr;
    isUniform &= elements && elements.isSplat();
    if (gradients.empty() && !constant &&
        getPass(source) == Direction::Backward)
      return OperandRole::Gradient;
  }
  // The gradient of a sum is all ones.
  if (isUniform)
    return gradients.empty() && pass == Direction::Backward
               ? OperandRole::Gradient
               : OperandRole::Activation;
  return isWeight ? OperandRole::Weight : OperandRole::Activation;
}

SmallVector<OperandRole> Roles::get(ArrayRef<Value> inputs,
                                    const OpInfo &op) const {
  SmallVector<OperandRole> roles = llvm::map_to_vector(
      inputs, [&](Value input) { return get(input, op.pass); });
  // JAX puts the gradient first, even one that the caller of vjp passed in.
  if (gradients.empty() && op.pass == Direction::Backward &&
      op.opClass == OpClass::Contraction && !roles.empty() &&
      !llvm::is_contained(roles, OperandRole::Gradient))
    roles.front() = OperandRole::Gradient;
  return roles;
}
