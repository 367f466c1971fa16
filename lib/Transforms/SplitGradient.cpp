//===- SplitGradient.cpp - Keep the forward or the backward pass ----------===//

#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Transforms/Passes.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_SPLITGRADIENTPASS
#include "fmt-mlir/Transforms/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

using OpSet = DenseSet<Operation *>;

static bool isGradient(DictionaryAttr port) {
  StringAttr role = mark::OperandRole::get(port);
  return role && role == toKeyword(OperandRole::Gradient);
}

/// The operands of `op`, and what its regions take from outside.
static SetVector<Value> getUsedValues(Operation *op) {
  SetVector<Value> used(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

/// Adds to `ops` each op of `body` that they need, as far as `follows` allows.
static void addProducers(Block &body, OpSet &ops,
                         function_ref<bool(Operation *)> follows = nullptr) {
  for (Operation &op : llvm::reverse(body))
    if (ops.contains(&op))
      for (Value used : getUsedValues(&op))
        if (Operation *producer = used.getDefiningOp();
            producer && (!follows || follows(producer)))
          ops.insert(producer);
}

static int64_t countElements(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && type.hasStaticShape() ? type.getNumElements() : 1;
}

/// Whether `op` is better run again than saved: it makes no new float, and what
/// it reads takes no more memory than what it gives.
static bool isCheapToRepeat(Operation *op) {
  auto makesFloats = [](Operation *inner) {
    return computesFloat(inner) ||
           (isa<RoundingOpInterface>(inner) && !mark::Exact::isOn(inner));
  };
  if (op->getNumResults() != 1 || !isMemoryEffectFree(op) ||
      isa<RegionBranchOpInterface>(op) || anyOp(op, makesFloats))
    return false;
  SetVector<Value> read = getUsedValues(op);
  if (auto structured = dyn_cast<DestinationStyleOpInterface>(op))
    read.set_subtract(structured.getDpsInits());
  int64_t elements = 0;
  for (Value value : read)
    if (isa<ShapedType>(value.getType()))
      elements += countElements(value);
  return elements <= countElements(op->getResult(0));
}

namespace {
/// A function's ops, by the pass that runs them. Only cheap ones are in both.
class Split {
public:
  explicit Split(func::FuncOp function)
      : function(function), body(function.front()),
        exit(cast<func::ReturnOp>(body.getTerminator())) {}

  LogicalResult analyze();
  LogicalResult keepForward();
  LogicalResult keepBackward();

private:
  /// The ops that read the gradient of a result, directly or not.
  OpSet findDependents() const;
  /// Erases the results that `ops` do not give, and all other ops.
  LogicalResult keepOnly(const OpSet &ops, const BitVector &otherResults);

  func::FuncOp function;
  Block &body;
  func::ReturnOp exit;
  BitVector gradientArguments, gradientResults;
  OpSet forward, backward;
  /// What the backward pass takes from the forward pass.
  SetVector<Value> saved;
};
} // namespace

OpSet Split::findDependents() const {
  OpSet dependents;
  auto isDependent = [&](Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    return argument ? gradientArguments[argument.getArgNumber()]
                    : dependents.contains(value.getDefiningOp());
  };
  for (Operation &op : body.without_terminator())
    if (llvm::any_of(getUsedValues(&op), isDependent))
      dependents.insert(&op);
  return dependents;
}

LogicalResult Split::analyze() {
  for (unsigned index = 0; index < function.getNumArguments(); ++index)
    gradientArguments.push_back(isGradient(function.getArgAttrDict(index)));
  for (unsigned index = 0; index < function.getNumResults(); ++index)
    gradientResults.push_back(isGradient(function.getResultAttrDict(index)));

  OpSet dependents = findDependents(), neededLater = dependents;
  for (auto [index, result] : llvm::enumerate(exit.getOperands())) {
    Operation *producer = result.getDefiningOp();
    bool isLate =
        producer
            ? dependents.contains(producer)
            : gradientArguments[cast<BlockArgument>(result).getArgNumber()];
    if (isLate && !gradientResults[index])
      return emitError(result.getLoc())
             << "result " << index
             << " needs a gradient, so give it the fmt.operand_role 'gradient'";
    if (producer)
      (gradientResults[index] ? neededLater : forward).insert(producer);
  }
  addProducers(body, neededLater);
  // A rounding that no result needs still counts.
  for (Operation &op : body.without_terminator())
    if (!neededLater.contains(&op))
      forward.insert(&op);
  addProducers(body, forward);

  auto runsLater = [&](Operation *op) {
    return op && (!forward.contains(op) || isCheapToRepeat(op));
  };
  for (Operation &op : body.without_terminator())
    if (!forward.contains(&op))
      backward.insert(&op);
  for (unsigned index : gradientResults.set_bits())
    if (Operation *op = exit.getOperand(index).getDefiningOp(); runsLater(op))
      backward.insert(op);
  addProducers(body, backward, runsLater);

  auto saveIfEarlier = [&](Value value) {
    if (Operation *op = value.getDefiningOp(); op && !backward.contains(op))
      saved.insert(value);
  };
  for (Operation &op : body)
    if (backward.contains(&op))
      llvm::for_each(getUsedValues(&op), saveIfEarlier);
  for (unsigned index : gradientResults.set_bits())
    saveIfEarlier(exit.getOperand(index));
  return success();
}

LogicalResult Split::keepOnly(const OpSet &ops, const BitVector &otherResults) {
  exit->eraseOperands(otherResults);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (&op != exit && !ops.contains(&op))
      op.erase();
  return function.eraseResults(otherResults);
}

/// A port has a builtin type, so a `!fmt.float` crosses in its carrier.
static Type getPortType(Value value) {
  FormatAttr format = getFormatOf(value.getType());
  return format ? withElementType(value.getType(), format.getCarrierType())
                : value.getType();
}

LogicalResult Split::keepForward() {
  if (failed(keepOnly(forward, gradientResults)))
    return failure();
  OpBuilder builder(exit);
  for (Value value : saved) {
    if (Type type = getPortType(value); type != value.getType())
      value = DequantizeOp::create(builder, value.getLoc(), type, value);
    exit.getOperandsMutable().append(value);
    if (failed(function.insertResult(function.getNumResults(), value.getType(),
                                     /*resultAttrs=*/nullptr)))
      return failure();
  }
  return function.eraseArguments(gradientArguments);
}

LogicalResult Split::keepBackward() {
  auto builder = OpBuilder::atBlockBegin(&body);
  for (Value value : saved) {
    if (failed(function.insertArgument(function.getNumArguments(),
                                       getPortType(value),
                                       /*argAttrs=*/nullptr, value.getLoc())))
      return failure();
    Value arrived = body.getArguments().back();
    if (FormatAttr format = getFormatOf(value.getType())) {
      auto retyped =
          QuantizeOp::create(builder, value.getLoc(), arrived, format);
      mark::Exact::set(retyped);
      backward.insert(retyped);
      arrived = retyped;
    }
    value.replaceAllUsesWith(arrived);
  }
  return keepOnly(backward, BitVector(gradientResults).flip());
}

namespace {
struct SplitGradientPass : fmt::impl::SplitGradientPassBase<SplitGradientPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getEntryFunction(getOperation());
    if (failed(entry))
      return signalPassFailure();
    if (!entry->getBody().hasOneBlock() ||
        !isa<func::ReturnOp>(entry->front().getTerminator()) ||
        !entry->symbolKnownUseEmpty(getOperation())) {
      entry->emitError("cannot split a function that branches or is called");
      return signalPassFailure();
    }
    Split split(*entry);
    if (failed(split.analyze()) ||
        failed(keep == Direction::Forward ? split.keepForward()
                                          : split.keepBackward()))
      signalPassFailure();
  }
};
} // namespace
