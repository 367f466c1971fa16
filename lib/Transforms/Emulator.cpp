//===- Emulator.cpp - Applies a policy to a model -------------------------===//

#include "Emulator.h"

#include "Chooser.h"
#include "Linears.h"
#include "OpEmulator.h"
#include "Proxies.h"
#include "Rules.h"
#include "Scalars.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

static void warnAboutUnusedRules(ModuleOp module, const Policy &policy,
                                 ArrayRef<ModelOp> ops) {
  for (const Rule &rule : policy.rules) {
    // A recipe also serves a model that computes no gradients.
    const Match &match = rule.match;
    if (llvm::any_of(ops,
                     [&](const ModelOp &op) { return op.rule == &rule; }) ||
        (!match.products.empty() &&
         !llvm::is_contained(match.products, LinearProduct::Forward)))
      continue;
    bool isShadowed = llvm::any_of(
        ops, [&](const ModelOp &op) { return rule.match.matches(op.info); });
    InFlightDiagnostic warning = emitWarning(module.getLoc());
    if (!rule.location.empty())
      warning << "the rule at " << rule.location << " matches "
              << (isShadowed ? "only ops that earlier rules take" : "no op")
              << (isShadowed || match.products.empty()
                      ? ""
                      : ", as the model has no such linear layer: a product "
                        "with a weight, which is no convolution");
    else
      warning << "the model has no op that the format applies to";
  }
}

/// Erases the conversions that their users have looked through.
static void eraseUnusedConversions(ModuleOp module) {
  module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    bool isConversion =
        isa<DequantizeOp, arith::ConstantOp, tensor::EmptyOp>(op) ||
        mark::Exact::isOn(op) || mark::Bypassed::isOn(op) ||
        (mark::Emulated::isOn(op) && isMemoryEffectFree(op));
    mark::Bypassed::remove(op);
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

/// Also tells the op's scalar operations their formats.
static ProxyUse prepare(const ModelOp &op, const Policy &policy) {
  MLIRContext *context = op.op->getContext();
  if (EdgeOp edge = getEdge(op); edge && edge.getStored()) {
    const Proxy *proxy = findProxy(policy.proxies, *edge.getStored());
    return {false, {proxy ? FormatAttr::get(context, proxy->format) : nullptr}};
  }
  if (op.value)
    return {false, {getFormatOf(op.value.getType())}};
  if (op.opClass == OpClass::Return)
    return {false, {getFormatOf(op.op->getOperand(op.index).getType())}};
  if (isa<EdgeOp>(op.op))
    return {false, {nullptr}};

  ProxyUse use{computesOnProxy(op.op),
               llvm::map_to_vector<1>(op.op->getResultTypes(), getFormatOf)};
  bool hasCompute = op.rule && op.rule->compute;
  if (!isFunction(op.op) && (use.computes || hasCompute))
    setComputeTargets(op.op, hasCompute
                                 ? FormatAttr::get(context, *op.rule->compute)
                                 : nullptr);
  if (op.isKept())
    clearComputeTargets(op.op);
  return use;
}

/// The first edge that the results of `op` reach.
static EdgeOp findEdge(Operation *op, bool onlyThroughMoves) {
  SetVector<Operation *> reached;
  reached.insert(op);
  for (size_t next = 0; next < reached.size(); ++next) {
    Operation *step = reached[next];
    if (auto edge = dyn_cast<EdgeOp>(step))
      return edge;
    if (onlyThroughMoves && (classify(step) != OpClass::Elementwise ||
                             anyOp(step, [](Operation *inner) {
                               return computesFloat(inner) &&
                                      !isa<arith::TruncFOp>(inner);
                             })))
      continue;
    for (Value result : step->getResults())
      if (hasFloats(result.getType()))
        for (Operation *user : result.getUsers())
          reached.insert(op->getBlock()->findAncestorOpInBlock(*user));
  }
  return nullptr;
}

static bool formsBlocks(const ModelOp &op) {
  return isBlock(op.result) || llvm::any_of(op.inputs, isBlock);
}

/// Whether emulation may change `op` itself, and not only round around it.
static bool mayRewrite(const ModelOp &op, const ProxyUse &proxy) {
  auto isNarrow = [](Type type) {
    auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
    return element && element.getWidth() < 32;
  };
  return proxy.computes ||
         (op.rule && (op.rule->compute || op.rule->accumulate)) ||
         (op.result && llvm::any_of(op.op->getResultTypes(), isNarrow));
}

namespace {
class Emulator {
public:
  /// `chooser` builds the choices of `offer`. They and `histories` may be null.
  Emulator(ModuleOp module, const Policy &policy, ArrayRef<ModelOp> ops,
           const Offer *offer, Chooser *chooser, Histories *histories);

  LogicalResult run();

private:
  LogicalResult emulate(size_t index);
  LogicalResult emulateOp(const ModelOp &op, const ProxyUse &proxy);
  void emulateWideConstant(const ModelOp &op, OpEmulator &emulator);
  /// Whether a call chooses to keep `op` or not, or its inputs' formats.
  bool mayKeep(const ModelOp &op) const {
    return offer && offer->formats.empty() && !op.isKept() &&
           chooser->reaches(op);
  }
  bool offersFormats(const ModelOp &op) const {
    return offer && !offer->formats.empty() && op.rule == policy.rules.data() &&
           chooser->reaches(op);
  }

  const Policy &policy;
  ArrayRef<ModelOp> ops;
  const Offer *offer;
  Chooser *chooser;
  /// One for each of `ops`.
  std::vector<ProxyUse> proxyUses;
  EmulationState state;
  Rule keepRule;
  /// The first op of each function, and the index of each edge in `ops`.
  DenseMap<Operation *, Operation *> firstOps;
  DenseMap<Operation *, size_t> edges;
};
} // namespace

Emulator::Emulator(ModuleOp module, const Policy &policy, ArrayRef<ModelOp> ops,
                   const Offer *offer, Chooser *chooser, Histories *histories)
    : policy(policy), ops(ops), offer(offer), chooser(chooser) {
  keepRule.keep = true;
  state.histories = histories;
  for (auto [index, op] : llvm::enumerate(ops)) {
    proxyUses.push_back(prepare(op, policy));
    if (op.opClass == OpClass::Argument)
      firstOps.try_emplace(op.op, &op.op->getRegion(0).front().front());
    else if (getEdge(op))
      edges[op.op] = index;
  }
  state.hasCarriers = offer || llvm::any_of(ops, std::mem_fn(&ModelOp::isKept));
  if (state.hasCarriers && !policy.proxies.empty())
    replaceWithCarriers(module);
}

/// A Python number is not rounded, but a mask must fit where it is stored.
void Emulator::emulateWideConstant(const ModelOp &op, OpEmulator &emulator) {
  auto constant = op.value.getDefiningOp<arith::ConstantOp>();
  // No mask is smaller than the largest value of f16.
  auto isSmall = [](double x) { return std::isnan(x) || std::abs(x) < 65504; };
  if (edges.empty() || allElements(constant, isSmall))
    return;
  bool isInfinite = Sources(constant).areNonFiniteConstants();
  EdgeOp edge = findEdge(op.op, /*onlyThroughMoves=*/isInfinite);
  if (!edge || ops[edges.at(edge)].isKept())
    return;
  size_t index = edges.at(edge);
  FormatAttr format = proxyUses[index].formats.front();
  if (const auto *plain = std::get_if<Format>(ops[index].result))
    format = FormatAttr::get(edge.getContext(), *plain);
  if (!format)
    return;
  if (mayKeep(ops[index]))
    emulator.offerToKeep(*chooser, ops[index]);
  emulator.emulateWideMask(format, edge.getStored().value_or(nullptr));
}

LogicalResult Emulator::emulateOp(const ModelOp &op, const ProxyUse &proxy) {
  FailureOr<std::vector<ModelOp>> copies = std::vector{op};
  if (offersFormats(op)) {
    copies = chooser->offerFormats(op, offer->formats, state.warned);
  } else if (mayKeep(op) && (formsBlocks(op) || mayRewrite(op, proxy))) {
    bool isCheap = op.opClass == OpClass::Elementwise && !formsBlocks(op);
    Operation *kept = chooser->addKeptCopy(op, /*runsBoth=*/isCheap);
    clearComputeTargets(kept);
    copies->push_back({op.opClass, op.loc, kept});
    copies->back().rule = &keepRule;
  } else if (mayKeep(op)) {
    OpEmulator emulator(op, proxy, state);
    emulator.offerToKeep(*chooser, op);
    return emulator.emulateOp();
  }
  return success(succeeded(copies) &&
                 llvm::all_of(*copies, [&](const ModelOp &copy) {
                   return succeeded(OpEmulator(copy, proxy, state).emulateOp());
                 }));
}

LogicalResult Emulator::emulate(size_t index) {
  const ModelOp &op = ops[index];
  if (!op.value && op.opClass != OpClass::Return && !isa<EdgeOp>(op.op))
    return emulateOp(op, proxyUses[index]);
  OpEmulator emulator(op, proxyUses[index], state);
  if (mayKeep(op))
    emulator.offerToKeep(*chooser, op);
  switch (op.opClass) {
  case OpClass::Argument:
    return emulator.emulateArgument(firstOps.at(op.op));
  case OpClass::Constant:
    if (op.result || proxyUses[index].formats.front())
      return emulator.emulateConstant();
    emulateWideConstant(op, emulator);
    return success();
  case OpClass::Return:
    return emulator.emulateReturn();
  default:
    return emulator.emulateEdge();
  }
}

LogicalResult Emulator::run() {
  for (auto [index, op] : llvm::enumerate(ops)) {
    if (op.value && failed(emulate(index)))
      return failure();
    if (const auto *format = std::get_if<Format>(op.result);
        format && !op.value && op.opClass != OpClass::Return && !mayKeep(op))
      mark::Promise::set(op.op, FormatAttr::get(op.op->getContext(), *format));
  }
  for (auto [index, op] : llvm::enumerate(ops))
    if (!op.value && failed(emulate(index)))
      return failure();
  return success();
}

/// The function that takes the choices of `offer`.
static FailureOr<func::FuncOp>
findChoosingEntry(ModuleOp module, const Policy &policy, const Offer &offer) {
  FailureOr<func::FuncOp> entry = getEntryFunction(module);
  if (failed(entry))
    return failure();
  auto refuse = [&](StringRef cause) -> LogicalResult {
    return emitError(module.getLoc()) << "cannot offer choices: " << cause;
  };
  if (anyOp(module, llvm::IsaPred<RoundingOpInterface>) ||
      mark::Choices::isOn(module))
    return refuse("the model is emulated already; give it as it was exported");
  if (anyOp(*entry, llvm::IsaPred<func::CallOp>))
    return refuse("the model has calls; run --fmt-import first");
  if (offer.formats.empty())
    return entry;
  const Rule *first = policy.rules.empty() ? nullptr : &policy.rules.front();
  if (!first || first->inputs.empty() || first->compute || first->accumulate ||
      first->result)
    return refuse("formats need a first rule that has only 'inputs'");
  for (const AnyFormat &format : offer.formats)
    if (const auto *blocks = std::get_if<BlockFormat>(&format);
        blocks && !blocks->hadamard.empty())
      return refuse("a Hadamard transform is for both inputs or for neither");
  return entry;
}

/// As chooseRules, once the linear layers that form blocks multiply matrices.
static FailureOr<std::vector<ModelOp>> prepareOps(ModuleOp module,
                                                  const Policy &policy) {
  FailureOr<std::vector<ModelOp>> ops = chooseRules(module, policy);
  if (failed(ops))
    return failure();
  bool hasChanged = false;
  for (const ModelOp &op : *ops)
    if (op.info.product && op.rule && op.rule->match.asksForLinear() &&
        llvm::any_of(op.inputs, isBlock))
      hasChanged |= flattenProduct(op.op);
  return hasChanged ? chooseRules(module, policy) : std::move(ops);
}

LogicalResult fmt::applyPolicy(ModuleOp module, const Policy &policy,
                               const Offer *offer) {
  if (mark::AddedResults::isOn(module))
    return emitError(
        module.getLoc(),
        "this model is emulated and lowered already, so the arithmetic of its "
        "roundings would be rounded too; give the model from before fmt-lower");
  FailureOr<func::FuncOp> entry = func::FuncOp();
  if (offer)
    entry = findChoosingEntry(module, policy, *offer);
  else if (policy.passesHistories)
    entry = getEntryFunction(module);
  if (failed(entry))
    return failure();
  size_t earlier = countRoundings(module);
  if (failed(replaceProxyTypes(module, policy.proxies)))
    return failure();
  FailureOr<std::vector<ModelOp>> ops = prepareOps(module, policy);
  if (failed(ops))
    return failure();
  warnAboutUnusedRules(module, policy, *ops);
  auto chooser = offer ? std::make_unique<Chooser>(*entry) : nullptr;
  auto histories = policy.passesHistories && !offer
                       ? std::make_unique<Histories>(*entry)
                       : nullptr;
  if (failed(
          Emulator(module, policy, *ops, offer, chooser.get(), histories.get())
              .run()))
    return failure();
  if (chooser)
    chooser->finish();
  if (histories)
    histories->finish();

  finishSignatures(module);
  exposeOperandFormats(module);
  eraseUnusedConversions(module);
  if (earlier != 0 && countRoundings(module) > earlier)
    emitWarning(module.getLoc())
        << "this model is emulated already in another way, so values are "
           "rounded and counted for both; give the model as it was exported";
  return success();
}
