//===- Emulator.cpp - Applies a policy to a model -------------------------===//

#include "Emulator.h"

#include "Accumulate.h"
#include "Blocks.h"
#include "ModelOps.h"
#include "Proxies.h"
#include "Scalars.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Transforms/Names.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

using Uses = SmallVector<OpOperand *, 1>;

/// The rounding of a constant to a format.
using ConstantRoundings = DenseMap<std::pair<Value, FormatAttr>, Value>;

static Uses getUses(Value value) {
  return Uses(llvm::make_pointer_range(value.getUses()));
}

static void setUses(ArrayRef<OpOperand *> uses, Value value) {
  for (OpOperand *use : uses)
    use->set(value);
}

static const Format *getPlain(const std::optional<AnyFormat> &format) {
  return format ? std::get_if<Format>(&*format) : nullptr;
}

/// Whether an earlier run has put `format` between a value and its `uses`.
static bool areRounded(ArrayRef<OpOperand *> uses, const AnyFormat &format) {
  const auto *plain = std::get_if<Format>(&format);
  return !uses.empty() && llvm::all_of(uses, [&](OpOperand *use) {
    if (!plain)
      return use->getOwner()->hasAttr(kEmulatedAttrName);
    auto quantize = dyn_cast<QuantizeOp>(use->getOwner());
    return quantize && plain->spec.hasValuesOf(quantize.getFormat().getSpec());
  });
}

namespace {
/// Applies a rule to one model op.
class OpEmulator {
public:
  OpEmulator(const ModelOp &model, const Rule &rule, Warned &warned)
      : model(model), rule(rule), op(model.op), next(op->getNextNode()),
        rounder(model.loc, model.opClass, warned) {}

  /// Builds before `first`, which was the function's first op.
  LogicalResult emulateArgument(Operation *first);
  LogicalResult emulateConstant(ConstantRoundings &earlier);
  LogicalResult emulateReturn();
  LogicalResult emulateOp();

private:
  FailureOr<Value> roundResult(Value value, Type element,
                               ArrayRef<OpOperand *> uses = {});
  LogicalResult roundInputs(SmallVectorImpl<Value> &scales);
  /// These two rewrite the op, and give its results in any float types.
  FailureOr<SmallVector<Value>> computeFunction(bool hasProxy);
  FailureOr<SmallVector<Value>> computeSteps(bool hasProxy);

  const ModelOp &model;
  const Rule &rule;
  /// The op, or what has replaced it, and the one that followed it.
  Operation *op, *next;
  Rounder rounder;
};
} // namespace

/// Applies `result`, and gives the type `element` that the `uses` expect.
FailureOr<Value> OpEmulator::roundResult(Value value, Type element,
                                         ArrayRef<OpOperand *> uses) {
  FailureOr<Value> rounded = value;
  if (rule.result && hasFloats(element) && !areRounded(uses, *rule.result))
    rounded = rounder.round(value, *rule.result, "result");
  if (failed(rounded))
    return failure();
  if (const Format *format = getPlain(rule.result))
    rounder.checkFits(rounder.getAttr(*format), element);
  return rounder.convert(*rounded, element);
}

LogicalResult OpEmulator::emulateArgument(Operation *first) {
  auto argument = cast<BlockArgument>(model.value);
  Type element = getElementTypeOrSelf(argument);
  Uses uses = getUses(argument);
  rounder.setInsertionPoint(first);
  FailureOr<Value> rounded =
      roundResult(openArgument(rounder, argument), element, uses);
  if (succeeded(rounded))
    setUses(uses, *rounded);
  return rounded;
}

LogicalResult OpEmulator::emulateConstant(ConstantRoundings &earlier) {
  auto constant = model.value.getDefiningOp<arith::ConstantOp>();
  Type element = getElementTypeOrSelf(constant.getType());
  FormatAttr own = getFormatOf(element);
  if (!own && !rule.result)
    return success();
  if (own)
    checkProxyConstant(model.loc, constant);
  const Format *plain = getPlain(rule.result);
  FormatAttr format = plain ? rounder.getAttr(*plain) : own;
  if (plain || !rule.result)
    rounder.checkConstant(constant, format);

  // Users share a rounding, but each forms its own blocks.
  bool formsBlocks = rule.result && !plain;
  Value &rounded = earlier[{constant, formsBlocks ? nullptr : format}];
  if (!rounded || formsBlocks) {
    rounder.setInsertionPointAfter(constant);
    FailureOr<Value> value =
        roundResult(openConstant(rounder, constant), element);
    if (failed(value))
      return failure();
    rounded = *value;
  }
  bool ownsRegions = !isControlFlow(op);
  constant.getResult().replaceUsesWithIf(rounded, [&](OpOperand &use) {
    return use.getOwner() == op ||
           (ownsRegions && op->isAncestor(use.getOwner()));
  });
  return success();
}

LogicalResult OpEmulator::emulateReturn() {
  OpOperand &returned = op->getOpOperand(model.index);
  Type element = getElementTypeOrSelf(returned.get());
  rounder.setInsertionPoint(op);
  FailureOr<Value> value = returned.get();
  if (const AnyFormat *format = rule.getInput(model.index))
    value = rounder.round(*value, *format, "inputs");
  if (succeeded(value) && rule.result)
    value = rounder.round(*value, *rule.result, "result");
  if (failed(value))
    return failure();
  closeResult(rounder, returned, *value, element);
  return success();
}

/// Adds to `scales` those that a matrix unit leaves to be applied to its sum.
LogicalResult OpEmulator::roundInputs(SmallVectorImpl<Value> &scales) {
  if (rule.inputs.empty())
    return success();
  SmallVector<Uses> inputs = getInputs(op);
  if (rule.inputs.size() > 1 && inputs.size() > rule.inputs.size())
    return rounder.emitError()
           << "this op has " << inputs.size()
           << " float inputs, but the rule at " << rule.location << " lists "
           << rule.inputs.size()
           << " formats; give one format, or one for each input";

  rounder.setInsertionPoint(op);
  for (auto [index, uses] : llvm::enumerate(inputs)) {
    Value input = uses.front()->get(), rounded;
    const AnyFormat &format = *rule.getInput(index);
    if (const auto *plain = std::get_if<Format>(&format)) {
      rounded = rounder.round(input, rounder.getAttr(*plain), "inputs");
    } else {
      const auto &blockFormat = std::get<BlockFormat>(format);
      FailureOr<Blocks> blocks = formBlocks(
          rounder, input, blockFormat, "inputs",
          model.opClass == OpClass::Contraction ? getBlockDim(*uses.front())
                                                : std::nullopt);
      if (failed(blocks))
        return failure();
      rounded = blocks->values;
      if (blocks->elements && rule.accumulate &&
          takesElements(*rule.accumulate, op, *uses.front())) {
        rounded = blocks->elements;
        scales.push_back(blocks->scale);
      }
      op->setAttr(kEmulatedAttrName, rounder.getUnitAttr());
    }
    setUses(uses,
            rounder.convert(rounded, getElementTypeOrSelf(input), "inputs"));
  }
  return success();
}

FailureOr<SmallVector<Value>> OpEmulator::computeFunction(bool hasProxy) {
  FormatAttr format = rule.compute ? rounder.getAttr(*rule.compute)
                                   : getFormatOf(op->getResult(0).getType());
  bool readsNarrowBits = anyOp(op, [](Operation *step) {
    return isa<arith::BitcastOp>(step) &&
           !step->getOperand(0).getType().isInteger(64) &&
           !step->getResult(0).getType().isInteger(64);
  });
  if (hasProxy && readsNarrowBits)
    return rounder.emitError()
           << "this function depends on the bits of its type, so that cannot "
              "be a proxy; cast its operands to another type first";
  op->walk([&](arith::ConstantOp constant) {
    if (getFormatOf(constant.getType()))
      checkProxyConstant(model.loc, constant);
  });
  if (format || hasProxy) {
    op = generalize(op);
    op->setAttr(kEmulatedAttrName, rounder.getUnitAttr());
  }
  if ((format || hasProxy) && !readsNarrowBits)
    widenTypes(rounder, op, [&](Type type) -> Type {
      return hasFloats(type) ? rounder.getF64Type() : type;
    });

  SmallVector<Value> scales, results(op->getResults());
  if (failed(roundInputs(scales)) ||
      failed(rewriteScalars(rounder, op, results)))
    return failure();
  op->removeAttr(kPromiseAttrName);
  rounder.setInsertionPoint(next);
  if (format && hasFloats(results.front().getType()))
    results.front() = rounder.round(results.front(), format, "compute");
  return results;
}

FailureOr<SmallVector<Value>> OpEmulator::computeSteps(bool hasProxy) {
  SmallVector<Operation *> accumulating = getAccumulatingOps(op);
  bool accumulates = rule.accumulate && !accumulating.empty();
  if (hasProxy || rule.compute)
    setComputeTargets(op,
                      rule.compute ? rounder.getAttr(*rule.compute) : nullptr);
  // A proxy's sums run in its carrier, unless the rule says otherwise.
  if (!rule.compute || accumulates)
    for (Operation *step : accumulating)
      setTarget(step, nullptr, "");
  bool rewrites = hasProxy || accumulates || holdsTarget(op);
  if (rewrites) {
    op = generalize(op);
    op->setAttr(kEmulatedAttrName, rounder.getUnitAttr());
  }
  if (hasProxy)
    widenTypes(rounder, op, getCarrier);

  SmallVector<Value> scales;
  if (failed(roundInputs(scales)))
    return failure();
  if (accumulates || llvm::any_of(accumulating, hasTarget)) {
    FailureOr<Operation *> ordered = accumulate(rounder, op, rule, scales);
    if (failed(ordered))
      return failure();
    op = *ordered;
  }

  op->removeAttr(kPromiseAttrName);
  SmallVector<Value> results(op->getResults());
  if (rewrites && failed(rewriteScalars(rounder, op, results)))
    return failure();
  return results;
}

LogicalResult OpEmulator::emulateOp() {
  bool hasProxy = computesOnProxy(op);
  if (!hasProxy && rule.empty())
    return success();
  SmallVector<Uses> uses = llvm::map_to_vector(op->getResults(), getUses);
  SmallVector<Type> types(op->getResultTypes());
  bool isStructured = isa<linalg::LinalgOp>(op);
  FailureOr<SmallVector<Value>> results =
      isStructured && op->hasAttr(kFunctionAttrName) && types.size() == 1
          ? computeFunction(hasProxy)
          : computeSteps(hasProxy);
  if (failed(results))
    return failure();

  rounder.setInsertionPoint(next);
  for (auto [result, type, resultUses] : llvm::zip(*results, types, uses)) {
    FailureOr<Value> rounded =
        roundResult(result, getElementTypeOrSelf(type), resultUses);
    if (failed(rounded))
      return failure();
    setUses(resultUses, *rounded);
  }
  if (hasProxy && isStructured)
    absorbConversions(rounder, cast<linalg::GenericOp>(op));
  return success();
}

static void warnAboutUnusedRules(ModuleOp module, const Policy &policy,
                                 ArrayRef<ModelOp> ops) {
  for (const Rule &rule : policy.rules) {
    if (llvm::any_of(ops, [&](const ModelOp &op) { return op.rule == &rule; }))
      continue;
    bool isShadowed = llvm::any_of(ops, [&](const ModelOp &op) {
      return rule.match.matches(op.opClass, getLocationName(op.loc),
                                getLocationFile(op.loc));
    });
    InFlightDiagnostic warning = emitWarning(module.getLoc());
    if (!rule.location.empty())
      warning << "the rule at " << rule.location << " matches "
              << (isShadowed ? "only ops that earlier rules take" : "no op");
    else
      warning << "the model has no op that the format applies to";
  }
}

/// Erases the conversions that their users have looked through.
static void eraseUnusedConversions(ModuleOp module) {
  module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    bool isConversion =
        isa<DequantizeOp, arith::ConstantOp, tensor::EmptyOp>(op) ||
        op->hasAttr(kExactAttrName) ||
        (op->hasAttr(kEmulatedAttrName) && isMemoryEffectFree(op));
    if (isConversion && op->use_empty())
      op->erase();
  });
}

static size_t countRoundings(ModuleOp module) {
  size_t count = 0;
  module.walk(
      [&](RoundingOpInterface op) { count += op.getPurposeAttr() != nullptr; });
  return count;
}

LogicalResult fmt::applyPolicy(ModuleOp module, const Policy &policy) {
  if (module->hasAttr(kAddedResultsAttrName))
    return emitError(
        module.getLoc(),
        "this model is emulated and lowered already, so the arithmetic of its "
        "roundings would be rounded too; give the model from before fmt-lower");
  size_t earlier = countRoundings(module);
  if (failed(replaceProxyTypes(module, policy.proxies)))
    return failure();
  FailureOr<std::vector<ModelOp>> ops = collectModelOps(module, policy);
  if (failed(ops))
    return failure();
  warnAboutUnusedRules(module, policy, *ops);

  const Rule noRule;
  Warned warned;
  ConstantRoundings constants;
  DenseMap<Operation *, Operation *> firstOps;
  auto emulate = [&](const ModelOp &op) {
    OpEmulator emulator(op, op.rule ? *op.rule : noRule, warned);
    if (op.opClass == OpClass::Argument)
      return emulator.emulateArgument(
          firstOps.try_emplace(op.op, &op.op->getRegion(0).front().front())
              .first->second);
    if (op.opClass == OpClass::Constant)
      return emulator.emulateConstant(constants);
    if (op.opClass == OpClass::Return)
      return emulator.emulateReturn();
    return emulator.emulateOp();
  };

  for (const ModelOp &op : *ops) {
    if (op.value && failed(emulate(op)))
      return failure();
    if (const Format *format = op.rule ? getPlain(op.rule->result) : nullptr;
        format && !op.value && op.opClass != OpClass::Return)
      op.op->setAttr(kPromiseAttrName,
                     FormatAttr::get(module.getContext(), *format));
  }
  for (const ModelOp &op : *ops)
    if (!op.value && failed(emulate(op)))
      return failure();

  finishSignatures(module);
  exposeOperandFormats(module);
  eraseUnusedConversions(module);
  if (earlier != 0 && countRoundings(module) > earlier)
    emitWarning(module.getLoc())
        << "this model is emulated already in another way, so values are "
           "rounded and counted for both; give the model as it was exported";
  return success();
}
