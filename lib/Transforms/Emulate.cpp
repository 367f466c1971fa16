//===- Emulate.cpp - The passes that apply a policy -----------------------===//

#include "Emulator.h"
#include "Rules.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Support/Printable.h"
#include "fmt-mlir/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/Format.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_EMULATEPASS
#define GEN_PASS_DEF_CONVERTPROXYPASS
#include "fmt-mlir/Transforms/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;
using llvm::createStringError;
using llvm::Expected;

FailureOr<std::vector<Explanation>> fmt::explainPolicy(ModuleOp module,
                                                       const Policy &policy) {
  module.getContext()->loadDialect<linalg::LinalgDialect>();
  OwningOpRef<ModuleOp> copy = module.clone();
  FailureOr<std::vector<ModelOp>> ops = chooseRules(*copy, policy);
  if (failed(ops))
    return failure();
  std::vector<Explanation> explanations;
  for (const ModelOp &op : *ops) {
    // An edge has the rule of the op before it.
    if (op.opClass != OpClass::Argument && getEdge(op))
      continue;
    explanations.push_back(
        {getLocationName(op.loc).str(), getLocationLine(op.loc),
         op.info.product ? OpClass::Linear : op.opClass, std::nullopt});
    if (op.rule)
      explanations.back().rule = op.rule - policy.rules.data();
  }
  return explanations;
}

void fmt::printExplanations(raw_ostream &os,
                            ArrayRef<Explanation> explanations) {
  size_t width = StringRef("location").size();
  for (const Explanation &op : explanations)
    width = std::max(width, makePrintable(op.location).size());
  auto printRow = [&](StringRef rule, StringRef opClass, StringRef location,
                      StringRef name) {
    os << llvm::left_justify(rule, 6) << llvm::left_justify(opClass, 13)
       << llvm::left_justify(location.empty() ? "-" : location, width + 2)
       << (name.empty() ? "-" : name) << '\n';
  };
  printRow("rule", "op", "location", "name");
  for (const Explanation &op : explanations)
    printRow(op.rule ? std::to_string(*op.rule + 1) : "none",
             toKeyword(op.opClass), makePrintable(op.location),
             makePrintable(op.name));
}

static LogicalResult runPolicy(ModuleOp module, Expected<Policy> policy,
                               bool explain, const Offer *offer = nullptr) {
  DefaultFloatEnvironment environment;
  if (!policy)
    return emitError(UnknownLoc::get(module.getContext()))
           << llvm::toString(policy.takeError());
  if (!explain)
    return applyPolicy(module, *policy, offer);
  FailureOr<std::vector<Explanation>> explanations =
      explainPolicy(module, *policy);
  if (succeeded(explanations))
    printExplanations(llvm::errs(), *explanations);
  return explanations;
}

namespace {
class EmulatePass : public fmt::impl::EmulatePassBase<EmulatePass> {
public:
  using Base::Base;
  EmulatePass(Policy given, std::optional<Offer> offered)
      : given(std::move(given)), offered(std::move(offered)) {}

  void runOnOperation() override {
    llvm::Error error = readOffer();
    Expected<Policy> read = error ? std::move(error) : readPolicy();
    if (failed(runPolicy(getOperation(), std::move(read), explain,
                         offered ? &*offered : nullptr)))
      signalPassFailure();
  }

private:
  llvm::Error readOffer() {
    if (offer.empty())
      return llvm::Error::success();
    std::vector<AnyFormat> &formats = offered.emplace().formats;
    if (!llvm::equal(offer, ArrayRef<StringRef>("keep")))
      for (const std::string &text : offer)
        if (auto error = parseAnyFormat(text).moveInto(formats.emplace_back()))
          return error;
    return llvm::Error::success();
  }

  Expected<Policy> readPolicy() {
    if (given)
      return *given;
    if (format.empty() && ((policy.empty() && recipe.empty()) || everyStep))
      return createStringError(
          "fmt-emulate needs either 'format=F', with or without "
          "'every-step', or 'policy=FILE', or both");
    Expected<Policy> read = policy.empty() ? Policy() : loadPolicy(policy);
    if (!read)
      return read;
    read->passesHistories = histories;
    if (!recipe.empty())
      if (llvm::Error error = read->addRecipe(recipe))
        return error;
    if (!granularity.empty())
      if (llvm::Error error =
              parseKeyword<Granularity>("granularity", granularity)
                  .moveInto(read->granularity))
        return error;
    if (format.empty())
      return read;
    Expected<AnyFormat> parsed = parseAnyFormat(format);
    if (!parsed)
      return parsed.takeError();
    read->addFormat(*parsed, everyStep);
    return read;
  }

  std::optional<Policy> given;
  std::optional<Offer> offered;
};

class ConvertProxyPass
    : public fmt::impl::ConvertProxyPassBase<ConvertProxyPass> {
public:
  using Base::Base;

  void runOnOperation() override {
    if (failed(runPolicy(getOperation(), readPolicy(), explain)))
      signalPassFailure();
  }

private:
  Expected<Policy> readPolicy() {
    Expected<Policy> read = policy.empty() ? Policy() : loadPolicy(policy);
    if (!read)
      return read;
    auto lacksFormat = [](StringRef text) { return !text.contains('='); };
    if (llvm::count_if(proxy, lacksFormat) != std::ssize(format) ||
        (proxy.empty() && read->proxies.empty()))
      return createStringError("fmt-convert-proxy needs a format for each "
                               "proxy, as in 'proxy=f16 format=e6m9b31'");
    size_t nextFormat = 0;
    for (const std::string &text : proxy) {
      Expected<Proxy> parsed = parseProxy(
          lacksFormat(text) ? text + "=" + format[nextFormat++] : text);
      if (!parsed)
        return parsed.takeError();
      if (llvm::any_of(read->proxies, [&](const Proxy &other) {
            return other.type == parsed->type;
          }))
        return createStringError("the proxy type " + parsed->type +
                                 " has two formats");
      read->proxies.push_back(std::move(*parsed));
    }
    if (boundary.empty())
      return read;
    Expected<Boundary> chosen = parseKeyword<Boundary>("boundary", boundary);
    if (!chosen)
      return chosen.takeError();
    for (Proxy &each : read->proxies)
      each.boundary = *chosen;
    return read;
  }
};
} // namespace

void fmt::buildEmulationPipeline(OpPassManager &manager, const Policy &policy) {
  if (!policy.proxies.empty() || !policy.rules.empty())
    manager.addPass(std::make_unique<EmulatePass>(policy, std::nullopt));
  manager.addPass(createInstrumentPass());
}

void fmt::buildEmulationPipeline(OpPassManager &manager, const Policy &policy,
                                 const Offer &offer) {
  manager.addPass(std::make_unique<EmulatePass>(policy, offer));
  manager.addPass(createInstrumentPass());
}
