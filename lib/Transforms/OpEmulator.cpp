//===- OpEmulator.cpp - Applies a rule to one model op --------------------===//

#include "OpEmulator.h"

#include "MasterWeights.h"
#include "Proxies.h"
#include "Scalars.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fmt;

using Uses = SmallVector<OpOperand *, 1>;

static Uses getUses(Value value) {
  return Uses(llvm::make_pointer_range(value.getUses()));
}

static void setUses(ArrayRef<OpOperand *> uses, Value value) {
  for (OpOperand *use : uses)
    use->set(value);
}

/// Whether an earlier run has put `format` between a value and its `uses`.
static bool areRounded(ArrayRef<OpOperand *> uses, const AnyFormat &format) {
  const auto *plain = std::get_if<Format>(&format);
  return !uses.empty() && llvm::all_of(uses, [&](OpOperand *use) {
    if (!plain)
      return mark::Emulated::isOn(use->getOwner());
    auto quantize = dyn_cast<QuantizeOp>(use->getOwner());
    return quantize && plain->spec.hasValuesOf(quantize.getFormat().getSpec());
  });
}

static const Rule &getRule(const ModelOp &model) {
  static const Rule noRule;
  return model.rule ? *model.rule : noRule;
}

OpEmulator::OpEmulator(const ModelOp &model, const ProxyUse &proxy,
                       EmulationState &state)
    : model(model), rule(getRule(model)), proxy(proxy), state(state),
      op(model.op), next(op->getNextNode()),
      rounder(model.loc, model.opClass, state.warned) {}

void OpEmulator::offerToKeep(Chooser &with, const ModelOp &owner) {
  chooser = &with;
  keptWith = &owner;
  rounder.assumeNotKept(chooser->findKeepPoint(owner));
}

Value OpEmulator::choose(Value kept, Value rounded) {
  if (!chooser || skipDequantize(kept) == skipDequantize(rounded))
    return rounded;
  Type element = getCarrier(getElementTypeOrSelf(rounded));
  Value chosen =
      chooser->select(rounder, *keptWith, rounder.convert(kept, element),
                      rounder.convert(rounded, element));
  rounder.assumeNotKept(chooser->findKeepPoint(*keptWith));
  return chosen;
}

/// Applies `result` and then `stored`, which may be null, and gives the type
/// `element` that the `uses` expect.
FailureOr<Value> OpEmulator::roundResult(Value value, Type element,
                                         FormatAttr stored,
                                         ArrayRef<OpOperand *> uses) {
  FailureOr<Value> rounded = value;
  if (model.result && hasFloats(element) && !areRounded(uses, *model.result))
    rounded = rounder.round(value, *model.result, "result");
  if (failed(rounded))
    return failure();
  if (const auto *format = std::get_if<Format>(model.result))
    rounder.checkFits(rounder.getAttr(*format), element);
  if (stored && !rule.keep)
    rounded = rounder.convert(*rounded, FmtFloatType::get(stored));
  return rounder.convert(*rounded,
                         state.hasCarriers ? getCarrier(element) : element);
}

//===----------------------------------------------------------------------===//
// Ports, edges and constants
//===----------------------------------------------------------------------===//

/// Gives `edge` the rounded `value`, so that it only marks.
LogicalResult OpEmulator::roundAtEdge(EdgeOp edge, Value value) {
  Type element = getElementTypeOrSelf(edge.getType());
  Type stored = edge.getStored().value_or(nullptr);
  FormatAttr format = proxy.formats.front();
  rounder.setStoredType(stored);
  FailureOr<Value> rounded = roundResult(
      value, stored && !format && !rule.keep ? stored : element, format);
  if (failed(rounded))
    return failure();
  edge.getInputMutable().set(choose(value, rounder.convert(*rounded, element)));
  edge.removeStoredAttr();
  mark::Promise::remove(edge);
  return success();
}

LogicalResult OpEmulator::emulateEdge() {
  rounder.setInsertionPoint(op);
  return roundAtEdge(cast<EdgeOp>(op), op->getOperand(0));
}

LogicalResult OpEmulator::emulateArgument(Operation *first) {
  auto argument = cast<BlockArgument>(model.value);
  Type element = getElementTypeOrSelf(argument);
  Uses uses = getUses(argument);
  EdgeOp edge = getEdgeOf(argument);
  rounder.setInsertionPoint(first);
  Value opened = openArgument(rounder, argument);
  if (edge)
    return roundAtEdge(edge, opened);
  FailureOr<Value> rounded =
      roundResult(opened, element, proxy.formats.front(), uses);
  if (succeeded(rounded))
    setUses(uses, choose(opened, *rounded));
  return rounded;
}

void OpEmulator::replaceConstant(Value replacement) {
  bool ownsRegions = !isControlFlow(op);
  Value(model.value).replaceUsesWithIf(replacement, [&](OpOperand &use) {
    return use.getOwner() == op ||
           (ownsRegions && op->isAncestor(use.getOwner()));
  });
}

LogicalResult OpEmulator::emulateConstant() {
  auto constant = model.value.getDefiningOp<arith::ConstantOp>();
  Type element = getElementTypeOrSelf(constant.getType());
  FormatAttr own = proxy.formats.front();
  if (own) {
    checkProxyConstant(model.loc, constant);
    rounder.setStoredType(getElementTypeOrSelf(constant.getValue().getType()));
  }
  const auto *plain = std::get_if<Format>(model.result);
  FormatAttr format = plain ? rounder.getAttr(*plain) : own;
  // Users share a rounding, but each forms its own blocks.
  bool isShared = !rule.keep && (plain || !model.result);
  if (isShared)
    rounder.checkConstant(constant, format);
  isShared &= !chooser;

  Value &rounded = state.constants[{constant, isShared ? format : nullptr}];
  if (!rounded || !isShared) {
    rounder.setInsertionPointAfter(constant);
    Value opened = openConstant(rounder, constant);
    FailureOr<Value> value = roundResult(opened, element, own);
    if (failed(value))
      return failure();
    rounded = choose(opened, *value);
  }
  replaceConstant(rounded);
  return success();
}

void OpEmulator::emulateWideMask(FormatAttr format, Type type) {
  Value constant = model.value;
  Sources sources(constant);
  rounder.setStoredType(type);
  rounder.setInsertionPointAfterValue(constant);
  Value fitted = sources.areNonFiniteConstants()
                     ? rounder.round(constant, format, "result")
                     : rounder.clampMasks(constant, sources, format);
  replaceConstant(choose(
      constant, rounder.convert(fitted, getElementTypeOrSelf(constant))));
}

LogicalResult OpEmulator::emulateReturn() {
  OpOperand &returned = op->getOpOperand(model.index);
  FormatAttr stored = proxy.formats.front();
  Type element =
      stored ? FmtFloatType::get(stored) : getElementTypeOrSelf(returned.get());
  rounder.setInsertionPoint(op);
  FailureOr<Value> value = returned.get();
  if (!model.inputs.empty() && model.inputs.front())
    value = rounder.round(*value, *model.inputs.front(), "inputs");
  if (succeeded(value) && model.result)
    value = rounder.round(*value, *model.result, "result");
  if (failed(value))
    return failure();
  if (chooser)
    value =
        choose(returned.get(),
               rounder.convert(*value, getElementTypeOrSelf(returned.get())));
  closeResult(rounder, returned, *value, element);
  return success();
}

//===----------------------------------------------------------------------===//
// Other ops
//===----------------------------------------------------------------------===//

FailureOr<Blocks> OpEmulator::formInputBlocks(size_t index, OpOperand &use,
                                              Value input) {
  const auto &format = std::get<BlockFormat>(*model.inputs[index]);
  BlockRequest request{"inputs", getBlockDim(model.opClass, use)};
  request.wantsElements = takesElements(model, op, use, format);
  auto exchange = [&](function_ref<Value()> findAmax) {
    // A layer's weight and activation get one scale for both passes.
    const OpInfo &info = model.info;
    OperandRole role = model.roles[index];
    bool repeats =
        info.product && role != OperandRole::Gradient &&
        (model.repeatsForward || info.product != LinearProduct::Forward);
    std::string name =
        info.product
            ? info.weight + ":" + toKeyword(role).str()
            : llvm::formatv("{0}@{1}:{2}", info.names.front(), info.line, index)
                  .str();
    return state.histories->exchange(rounder, {name, format.history, !repeats},
                                     findAmax);
  };
  if (format.history && state.histories) {
    if (!state.histories->reaches(op))
      return rounder.emitError()
             << "'" << format.name
             << "' keeps a history for each op, so that cannot be in a loop or "
                "a branch; unroll it, or scale by the tensor's own amax";
    request.exchangeAmax = exchange;
  }
  return formBlocks(rounder, input, format, request);
}

/// A transform of one factor alone would change the product.
static LogicalResult checkTransforms(const ModelOp &model) {
  auto getSigns = [](const AnyFormat *format) {
    const auto *blocks = std::get_if<BlockFormat>(format);
    return blocks ? StringRef(blocks->hadamard) : "";
  };
  auto signs = llvm::map_to_vector(model.inputs, getSigns);
  if (llvm::all_of(signs, std::mem_fn(&StringRef::empty)) ||
      (model.opClass == OpClass::Contraction && llvm::all_equal(signs)))
    return success();
  return emitError(model.loc)
         << "the rule at " << model.rule->location
         << " gives an input a Hadamard transform, which cancels only if both "
            "factors of a contraction have the same";
}

/// Adds to `scaled` the inputs whose scales are left to the op's accumulator.
LogicalResult OpEmulator::roundInputs(SmallVectorImpl<ScaledInput> &scaled) {
  if (failed(checkTransforms(model)))
    return failure();
  if (size_t listed = rule.getNumListedInputs();
      listed && model.inputs.size() > listed)
    return rounder.emitError()
           << "this op has " << model.inputs.size()
           << " float inputs, but the rule at " << rule.location << " lists "
           << listed << " formats; give one format, or one for each input";

  rounder.setInsertionPoint(op);
  size_t next = 0;
  for (auto [uses, format] : llvm::zip(getInputs(op), model.inputs)) {
    size_t index = next++;
    if (!format)
      continue;
    Value input = uses.front()->get(), rounded = input;
    if (rule.masterWeights && model.roles[index] == OperandRole::Weight)
      rounded = getMasterWeight(rounder, input);
    if (const auto *plain = std::get_if<Format>(format)) {
      rounded = rounder.round(rounded, rounder.getAttr(*plain), "inputs");
    } else {
      FailureOr<Blocks> blocks = formInputBlocks(index, *uses.front(), rounded);
      if (failed(blocks))
        return failure();
      rounded = blocks->values;
      if (blocks->scales)
        scaled.push_back(
            {uses.front(), &std::get<BlockFormat>(*format), *blocks->scales});
      mark::Emulated::set(op);
    }
    setUses(uses,
            choose(input, rounder.convert(rounded, getElementTypeOrSelf(input),
                                          "inputs")));
  }
  return success();
}

/// Whether the op's own type is the format of its `result`, and so would lose
/// values before the site can count them. In f32 the op gives the same bits,
/// except that a sum is rounded once, as the frameworks do.
bool OpEmulator::hidesLosses() const {
  const auto *format = std::get_if<Format>(model.result);
  auto type = op->getNumResults() == 1
                  ? dyn_cast<FloatType>(getElementTypeOrSelf(op->getResult(0)))
                  : nullptr;
  if (!format || !type || type.getWidth() >= 32 || rule.compute ||
      rule.accumulate ||
      FloatSpec::get(type.getFloatSemantics()) != format->spec)
    return false;
  if (matchSum(op))
    return true;
  Operation *last = op;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    if (structured.getNumReductionLoops() != 0 ||
        !llvm::hasSingleElement(structured.getBlock()->without_terminator()))
      return false;
    last = &structured.getBlock()->front();
  }
  if (auto cast = dyn_cast<arith::TruncFOp>(last))
    return !cast.getRoundingmode() &&
           getElementTypeOrSelf(cast.getIn()).isF32();
  return computesFloat(last) &&
         !isa<arith::SIToFPOp, arith::UIToFPOp, math::FmaOp>(last);
}

FailureOr<SmallVector<Value>> OpEmulator::computeFunction() {
  bool hasProxy = proxy.computes;
  FormatAttr format =
      rule.compute ? rounder.getAttr(*rule.compute) : proxy.formats.front();
  if (rule.keep)
    format = nullptr;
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
    mark::Emulated::set(op);
  }
  if ((format || hasProxy) && !readsNarrowBits)
    widenTypes(rounder, op, [&](Type type) -> Type {
      return hasFloats(type) ? rounder.getF64Type() : type;
    });

  SmallVector<ScaledInput> scaled;
  SmallVector<Value> results(op->getResults());
  if (failed(roundInputs(scaled)) ||
      failed(rewriteScalars(rounder, op, results)))
    return failure();
  mark::Promise::remove(op);
  rounder.setInsertionPoint(next);
  if (format && hasFloats(results.front().getType()))
    results.front() = rounder.round(results.front(), format, "compute");
  return results;
}

FailureOr<SmallVector<Value>> OpEmulator::computeSteps() {
  SmallVector<Operation *> accumulating = getAccumulatingOps(op);
  bool accumulates = rule.accumulate && !accumulating.empty();
  // Elements are summed in f32, whatever type the model has.
  bool widens = !proxy.computes &&
                (hidesLosses() || (accumulates && rule.accumulate->rescale));
  // A proxy's sums run in its carrier, unless the rule says otherwise.
  if (!rule.compute || accumulates)
    for (Operation *step : accumulating)
      setTarget(step, nullptr, "");
  bool rewrites = proxy.computes || widens || accumulates || holdsTarget(op);
  if (rewrites) {
    op = generalize(op);
    mark::Emulated::set(op);
  }
  if (proxy.computes)
    widenTypes(rounder, op, getCarrier);
  if (widens)
    widenTypes(rounder, op, [&](Type type) -> Type {
      return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32
                 ? rounder.getF32Type()
                 : type;
    });

  SmallVector<ScaledInput> scaled;
  if (failed(roundInputs(scaled)))
    return failure();
  if (accumulates || llvm::any_of(accumulating, hasTarget)) {
    FailureOr<Operation *> ordered = accumulate(rounder, op, model, scaled);
    if (failed(ordered))
      return failure();
    op = *ordered;
  }

  mark::Promise::remove(op);
  SmallVector<Value> results(op->getResults());
  if (rewrites && failed(rewriteScalars(rounder, op, results)))
    return failure();
  return results;
}

LogicalResult OpEmulator::emulateOp() {
  if (!proxy.computes && rule.empty())
    return success();
  SmallVector<Uses> uses = llvm::map_to_vector(op->getResults(), getUses);
  SmallVector<Type> types(op->getResultTypes());
  bool isStructured = isa<linalg::LinalgOp>(op);
  FailureOr<SmallVector<Value>> results =
      isFunction(op) ? computeFunction() : computeSteps();
  if (failed(results))
    return failure();

  rounder.setInsertionPoint(next);
  for (auto [result, type, stored, resultUses] :
       llvm::zip(*results, types, proxy.formats, uses)) {
    // An op that only moves a kept value passes it on.
    FailureOr<Value> rounded =
        roundResult(result, getElementTypeOrSelf(type),
                    proxy.computes ? stored : nullptr, resultUses);
    if (failed(rounded))
      return failure();
    setUses(resultUses, choose(result, *rounded));
  }
  if (proxy.computes && isStructured && !state.hasCarriers)
    absorbConversions(rounder, cast<linalg::GenericOp>(op));
  return success();
}
