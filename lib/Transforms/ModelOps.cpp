//===- ModelOps.cpp - The ops of a model, as a policy sees them -----------===//

#include "ModelOps.h"

#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Dialect/Names.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::fmt;

//===----------------------------------------------------------------------===//
// Single ops
//===----------------------------------------------------------------------===//

static bool isReduction(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured ? structured.getNumReductionLoops() != 0
                    : mark::Reduction::isOn(op);
}

bool fmt::isInitialValue(OpOperand &operand) {
  Operation *op = operand.getOwner();
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return hasFloats(operand.get().getType()) && isReduction(op) &&
         (!structured || structured.isDpsInit(&operand));
}

static bool readsElements(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (!hasFloats(operand.get().getType()) ||
      isa<tensor::DimOp, tensor::RankOp>(op))
    return false;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return !structured || structured.payloadUsesValueFromOperand(&operand);
}

SmallVector<SmallVector<OpOperand *, 1>> fmt::getInputs(Operation *op) {
  SmallVector<SmallVector<OpOperand *, 1>> inputs;
  for (OpOperand &operand : op->getOpOperands())
    if (readsElements(operand) && !isInitialValue(operand))
      inputs.push_back({&operand});
  llvm::MapVector<Value, SmallVector<OpOperand *, 1>> captured;
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    if (readsElements(*use))
      captured[use->get()].push_back(use);
  });
  llvm::append_range(inputs, llvm::make_second_range(captured));
  return inputs;
}

Operation *fmt::generalize(Operation *op) {
  auto named = dyn_cast<linalg::LinalgOp>(op);
  if (!named || isa<linalg::GenericOp>(op))
    return op;
  OpBuilder builder(op);
  auto generic = linalg::GenericOp::create(
      builder, op->getLoc(), op->getResultTypes(), named.getDpsInputs(),
      named.getDpsInits(), named.getIndexingMapsArray(),
      named.getIteratorTypesArray());
  if (FormatAttr promise = mark::Promise::get(op))
    mark::Promise::set(generic, promise);
  generic.getRegion().takeBody(op->getRegion(0));
  generic.getRegion().walk(
      [&](Operation *nested) { nested->setLoc(op->getLoc()); });
  op->replaceAllUsesWith(generic);
  op->erase();
  return generic;
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

std::optional<Sum> fmt::matchSum(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !isReduction(op) || op->getNumResults() != 1)
    return std::nullopt;
  Block *body = structured.getBlock();
  // The op behind any casts, if nothing else sees what they pass on.
  auto skipCasts = [&](Value value, SmallVectorImpl<Operation *> &path) {
    while (value.hasOneUse() && value.getParentBlock() == body) {
      Operation *source = value.getDefiningOp();
      if (source)
        path.push_back(source);
      if (!isa_and_present<arith::ExtFOp, arith::TruncFOp>(source))
        return value;
      value = source->getOperand(0);
    }
    return Value();
  };

  Sum sum;
  Value total = skipCasts(body->getTerminator()->getOperand(0), sum.ops);
  Operation *add = total ? total.getDefiningOp() : nullptr;
  auto isRunningSum = [&](unsigned index) {
    SmallVector<Operation *> casts;
    if (skipCasts(add->getOperand(index), casts) != body->getArguments().back())
      return false;
    sum.ops.append(casts);
    return true;
  };
  if (isa_and_present<math::FmaOp>(add) && isRunningSum(2))
    return Sum{add->getOperand(0), add->getOperand(1), sum.ops};
  if (!isa_and_present<arith::AddFOp, arith::SubFOp>(add))
    return std::nullopt;
  sum.subtracts = isa<arith::SubFOp>(add);
  if (isRunningSum(0))
    sum.lhs = add->getOperand(1);
  else if (!sum.subtracts && isRunningSum(1))
    sum.lhs = add->getOperand(0);
  else
    return std::nullopt;

  SmallVector<Operation *> path;
  Value term = skipCasts(sum.lhs, path);
  bool isNegated = false;
  for (; term && term.getDefiningOp<arith::NegFOp>(); isNegated = !isNegated)
    term = skipCasts(term.getDefiningOp()->getOperand(0), path);
  if (auto product = term ? term.getDefiningOp<arith::MulFOp>() : nullptr) {
    sum.lhs = product.getLhs();
    sum.rhs = product.getRhs();
    sum.ops.append(path);
    sum.subtracts ^= isNegated;
  }
  return sum;
}

SmallVector<Operation *> fmt::getAccumulatingOps(Operation *op) {
  if (std::optional<Sum> sum = matchSum(op))
    return sum->ops;
  SmallVector<Operation *> ops;
  if (!isReduction(op))
    return ops;
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  DenseSet<Value> running;
  if (structured)
    running.insert_range(structured.getRegionOutputArgs());
  op->walk([&](Operation *nested) {
    if (structured && llvm::none_of(nested->getOperands(), [&](Value operand) {
          return running.contains(operand);
        }))
      return;
    running.insert_range(nested->getResults());
    if (computesFloat(nested))
      ops.push_back(nested);
  });
  return ops;
}

OpClass fmt::classify(Operation *op) {
  if (!isReduction(op))
    return OpClass::Elementwise;
  std::optional<Sum> sum = matchSum(op);
  return sum && sum->rhs ? OpClass::Contraction : OpClass::Reduction;
}

//===----------------------------------------------------------------------===//
// Whole modules
//===----------------------------------------------------------------------===//

SmallVector<func::FuncOp> fmt::getBoundaryFunctions(ModuleOp module) {
  auto chosen = mark::Entry::get(module);
  auto entry =
      module.lookupSymbol<func::FuncOp>(chosen ? chosen.getValue() : "main");
  SmallVector<func::FuncOp> functions;
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.isExternal() &&
        (entry ? function == entry
               : function.isPublic() && function.symbolKnownUseEmpty(module)))
      functions.push_back(function);
  return functions;
}

static bool mentionsFloats(Type type) {
  return hasFloats(type) ||
         type.walk([](FloatType) { return WalkResult::interrupt(); })
             .wasInterrupted();
}

/// Why `op` cannot be emulated, or null if it can.
static const char *findObstacle(Operation *op, bool isNested) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  llvm::erase_if(types, std::not_fn(mentionsFloats));
  if (types.empty())
    return nullptr;
  for (Type type : types) {
    Type element = getElementTypeOrSelf(type);
    if (isa<BaseMemRefType>(type))
      return "it works on memrefs; emulate the model before bufferization";
    if (!isSupportedFloat(element) && !isa<FmtFloatType>(element))
      return "only real floats of at most 64 bits can be rounded";
  }
  if (auto call = dyn_cast<func::CallOp>(op)) {
    auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
        op, call.getCalleeAttr());
    if (!callee || callee.isExternal())
      return "the function that it calls has no body";
    return isNested ? "it is inside another op; run --fmt-import first"
                    : nullptr;
  }
  if (isa<scf::ForallOp>(op))
    return "its iterations have no order; run --fmt-import first";
  if (isa<linalg::LinalgOp, linalg::YieldOp, linalg::PackOp, linalg::UnPackOp,
          func::ReturnOp, ub::PoisonOp>(op) ||
      isa_and_present<arith::ArithDialect, cf::ControlFlowDialect, FmtDialect,
                      math::MathDialect, scf::SCFDialect,
                      tensor::TensorDialect>(op->getDialect()))
    return nullptr;
  return "it is not one of the linalg, tensor, arith, math, scf and func ops; "
         "lower it to those, unless --fmt-import does";
}

EdgeOp fmt::getEdgeOf(BlockArgument argument) {
  return argument.hasOneUse() ? dyn_cast<EdgeOp>(*argument.user_begin())
                              : nullptr;
}

EdgeOp fmt::getEdge(const ModelOp &op) {
  if (op.opClass == OpClass::Argument)
    return getEdgeOf(cast<BlockArgument>(op.value));
  return op.value ? nullptr : dyn_cast<EdgeOp>(op.op);
}

bool fmt::isFunction(Operation *op) {
  return isa<linalg::LinalgOp>(op) && mark::Function::isOn(op) &&
         op->getNumResults() == 1;
}

bool fmt::isModelsOwn(Operation *op) {
  return !mark::Emulated::isOn(op) &&
         (isa<EdgeOp>(op) || !isa_and_present<FmtDialect>(op->getDialect()));
}

bool fmt::isControlFlow(Operation *op) {
  return isa_and_present<cf::ControlFlowDialect, func::FuncDialect,
                         scf::SCFDialect>(op->getDialect()) &&
         !mark::Reduction::isOn(op) && !mark::Move::isOn(op);
}

static bool isFloatConstant(Operation *op) {
  return isa_and_present<arith::ConstantOp>(op) &&
         hasFloats(op->getResult(0).getType());
}

static LogicalResult decomposeSoftmaxes(ModuleOp module) {
  WalkResult result = module.walk([](linalg::SoftmaxOp op) -> WalkResult {
    if (!op.hasPureTensorSemantics())
      return success();
    OpBuilder builder(op);
    FailureOr<SmallVector<Value>> results = op.decomposeOperation(builder);
    if (failed(results))
      return op.emitError("cannot split this softmax into its steps");
    op->replaceAllUsesWith(ValueRange(*results));
    op.erase();
    return success();
  });
  return failure(result.wasInterrupted());
}

/// Checks `op` and all that is nested in it.
static LogicalResult checkSupported(Operation *op) {
  WalkResult result =
      op->walk<WalkOrder::PreOrder>([&](Operation *nested) -> WalkResult {
        if (const char *obstacle = findObstacle(nested, nested != op))
          return emitError(nested->getLoc())
                 << "cannot emulate '" << nested->getName()
                 << "': " << obstacle;
        return isControlFlow(op) ? WalkResult::skip() : WalkResult::advance();
      });
  return failure(result.wasInterrupted());
}

/// Returns `op`, or the op that replaces it.
static Operation *hoistConstants(Operation *op) {
  if (mark::Function::isOn(op))
    return op;
  SmallVector<Operation *> constants;
  op->walk([&](Operation *nested) {
    if (nested != op && isFloatConstant(nested))
      constants.push_back(nested);
  });
  if (!constants.empty())
    op = generalize(op);
  for (Operation *constant : constants)
    constant->moveBefore(op);
  return op;
}

static void addConstants(Operation *op, std::vector<ModelOp> &ops) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  if (!isControlFlow(op))
    getUsedValuesDefinedAbove(op->getRegions(), used);
  for (Value value : used)
    if (isFloatConstant(value.getDefiningOp()))
      ops.push_back({OpClass::Constant, op->getLoc(), op, value});
}

static bool isEdgeOfArgument(Operation *op) {
  auto edge = dyn_cast<EdgeOp>(op);
  auto argument = edge ? dyn_cast<BlockArgument>(edge.getInput()) : nullptr;
  return argument && getEdgeOf(argument) &&
         llvm::is_contained(
             getBoundaryFunctions(op->getParentOfType<ModuleOp>()),
             getOwner(argument));
}

static LogicalResult addOpsIn(Region &region, std::vector<ModelOp> &ops) {
  for (Operation &original : llvm::make_early_inc_range(region.getOps())) {
    Operation *op = &original;
    if (failed(checkSupported(op)))
      return failure();
    if (!isModelsOwn(op) || isEdgeOfArgument(op))
      continue;
    if (isControlFlow(op)) {
      addConstants(op, ops);
      for (Region &nested : op->getRegions())
        if (failed(addOpsIn(nested, ops)))
          return failure();
      continue;
    }
    op = hoistConstants(op);
    addConstants(op, ops);
    bool hasFloatWork =
        !getInputs(op).empty() || anyOp(op, [](Operation *nested) {
          return llvm::any_of(nested->getResultTypes(), hasFloats);
        });
    if (hasFloatWork &&
        !isa<arith::ConstantOp, tensor::EmptyOp, ub::PoisonOp>(op))
      ops.push_back({classify(op), op->getLoc(), op});
  }
  return success();
}

FailureOr<std::vector<ModelOp>> fmt::collectModelOps(ModuleOp module) {
  if (failed(decomposeSoftmaxes(module)))
    return failure();
  SmallVector<func::FuncOp> boundary = getBoundaryFunctions(module);
  std::vector<ModelOp> ops;
  for (auto function : module.getOps<func::FuncOp>()) {
    auto locate = [&](StringRef name, Location loc) -> Location {
      if (getLocationFile(loc).empty())
        loc = function.getLoc();
      return NameLoc::get(StringAttr::get(module.getContext(), name), loc);
    };
    bool isBoundary = llvm::is_contained(boundary, function);
    auto isPort = [&](Value value) {
      Type element = getElementTypeOrSelf(value);
      return isBoundary && !isa<BaseMemRefType>(value.getType()) &&
             (isSupportedFloat(element) || isa<FmtFloatType>(element));
    };
    for (BlockArgument argument : function.getArguments())
      if (isPort(argument))
        ops.push_back({OpClass::Argument,
                       locate(getArgumentName(argument), argument.getLoc()),
                       function, argument});
    if (failed(addOpsIn(function.getBody(), ops)))
      return failure();
    for (auto exit : function.getOps<func::ReturnOp>())
      for (unsigned index = 0; index < exit.getNumOperands(); ++index)
        if (isPort(exit.getOperand(index)))
          ops.push_back({OpClass::Return,
                         locate(getResultName(function, index), exit.getLoc()),
                         exit, nullptr, index});
  }
  return ops;
}
