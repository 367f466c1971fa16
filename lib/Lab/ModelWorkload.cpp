//===- ModelWorkload.cpp - Trying formats on a model ----------------------===//

#include "fmt-mlir/Comparison/Compare.h"
#include "fmt-mlir/Lab/Workload.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"
#include <cmath>

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

namespace {
class ModelWorkload : public Workload {
public:
  ModelWorkload(Model model, ModelSetup setup, const KernelOptions &options)
      : Workload(options), model(std::move(model)), setup(std::move(setup)) {}

  Expected<Trial> run(const AnyFormat &format,
                      const TrialOptions &trial) const override;
  Expected<std::vector<NamedTensor>> runReference() const override;
  Error prepare(ArrayRef<AnyFormat> formats) const override;
  Error addWarnings(const AnyFormat &format, Report &report) const override;

private:
  Expected<Model> emulate(const AnyFormat &format) const;
  Expected<Trial> execute(const Program &program, const ProgramInfo &info,
                          ArrayRef<Tensor> arguments, int biasShift) const;
  Expected<Trial> runShared(const AnyFormat &format, int biasShift) const;
  Expected<std::vector<Tensor>> bindWithScale(Signature signature,
                                              int power) const;
  Error unscale(MutableArrayRef<NamedTensor> results, int power) const;

  Model model;
  ModelSetup setup;
  /// A program for `sharedSpec` that also runs at higher biases.
  mutable std::optional<Program> shared;
  mutable FloatSpec sharedSpec;
};
} // namespace

/// Puts `format` wherever the policy has one called `name`, which must be so.
static Expected<Policy> substitute(Policy policy, StringRef name,
                                   const AnyFormat &format) {
  SmallVector<std::string> names;
  auto isSubject = [&](StringRef other) {
    if (!is_contained(names, other))
      names.push_back(other.str());
    return other == name;
  };
  auto visitAny = [&](AnyFormat &slot) {
    if (isSubject(getName(slot)))
      slot = format;
  };
  auto visit = [&](Format &slot) {
    if (isSubject(slot.name) && std::holds_alternative<Format>(format))
      slot = std::get<Format>(format);
  };
  auto visitOptional = [&](std::optional<Format> &slot) {
    if (slot)
      visit(*slot);
  };
  for (Proxy &proxy : policy.proxies)
    visit(proxy.format);
  for (Rule &rule : policy.rules) {
    for_each(rule.inputs, visitAny);
    if (rule.result)
      visitAny(*rule.result);
    visitOptional(rule.compute);
    if (rule.accumulate) {
      visit(rule.accumulate->format);
      visitOptional(rule.accumulate->product);
      visitOptional(rule.accumulate->outer);
    }
  }
  if (!is_contained(names, name))
    return createStringError(
        "the model would never round to '" + name +
        "', only to: " + (names.empty() ? "nothing" : join(names, ", ")) +
        "; name the format as the flags or the policy do");
  return policy;
}

Expected<std::unique_ptr<Workload>>
Workload::ofModel(Model model, ModelSetup setup, const KernelOptions &options) {
  if (Error error = checkComparable(setup.policy))
    return error;
  return std::make_unique<ModelWorkload>(std::move(model), std::move(setup),
                                         options);
}

Expected<std::vector<Tensor>> ModelWorkload::bindWithScale(Signature signature,
                                                           int power) const {
  std::vector<Port> &ports = signature.arguments;
  auto found = find_if(ports, [&](const Port &port) {
    return port.name == setup.scaleArgument;
  });
  if (found == ports.end())
    return createStringError(
        "the model has no argument '" + setup.scaleArgument +
        "'; name the one that takes the loss scale with --scale-argument");
  Port port = std::move(*found);
  ptrdiff_t position = found - ports.begin();
  ports.erase(found);

  double value = std::ldexp(1.0, power);
  Expected<Tensor> scale =
      Tensor::allocate(DType::F64, Shape(port.shape.size(), 1));
  if (!scale)
    return scale.takeError();
  std::memcpy(scale->getMutableData(), &value, sizeof(value));
  scale = bindArgument(port, *scale, {}, "the loss scale");
  if (!scale)
    return scale.takeError();
  Expected<std::vector<Tensor>> arguments = setup.bind(signature);
  if (arguments)
    arguments->insert(arguments->begin() + position, *scale);
  return arguments;
}

Error ModelWorkload::unscale(MutableArrayRef<NamedTensor> results,
                             int power) const {
  std::vector<bool> isUnscaled(results.size());
  for (const std::string &glob : setup.unscaledResults) {
    Expected<GlobPattern> pattern = GlobPattern::create(glob);
    if (!pattern)
      return createStringError("--unscaled " + glob + ": " +
                               toString(pattern.takeError()));
    bool isUsed = false;
    // A name such as `result[0]` is not its own glob.
    for (auto [index, result] : enumerate(results))
      if (result.name == glob || pattern->match(result.name))
        isUnscaled[index] = isUsed = true;
    if (!isUsed)
      return createStringError("--unscaled " + glob + " matches no result");
  }
  for (auto [index, result] : enumerate(results))
    if (!isUnscaled[index] && getInfo(result.tensor.getDType()).semantics)
      if (Error error = scaleBy(result.tensor, -power).moveInto(result.tensor))
        return error;
  return Error::success();
}

/// How far `base`'s bias must rise to give `format`, if scaling is exact there.
static std::optional<int> getBiasShift(FloatSpec base,
                                       const AnyFormat &format) {
  constexpr int kMaxExponent = 126;
  const auto *plain = std::get_if<Format>(&format);
  // Without an infinity, the maximum itself ends up in the model's constants.
  if (!plain || !base.hasInfinity() || base.getMaxExponent() > kMaxExponent ||
      !base.fitsIn(APFloat::IEEEsingle()) ||
      !plain->spec.fitsIn(APFloat::IEEEsingle()))
    return std::nullopt;
  int shift = plain->spec.bias - base.bias;
  base.bias += shift;
  if (base != plain->spec || shift < 0 || shift > kMaxExponent)
    return std::nullopt;
  return shift;
}

static bool onlyStoresIn(const Policy &policy, StringRef name) {
  auto isSubject = [&](const AnyFormat &slot) { return getName(slot) == name; };
  return policy.proxies.empty() && all_of(policy.rules, [&](const Rule &rule) {
           return !rule.compute && !rule.accumulate &&
                  all_of(rule.inputs, isSubject) &&
                  (!rule.result || isSubject(*rule.result));
         });
}

Expected<Model> ModelWorkload::emulate(const AnyFormat &format) const {
  Expected<Policy> policy =
      substitute(setup.policy, getName(setup.subject), format);
  if (!policy)
    return policy.takeError();
  Expected<Model> emulated = model.emulate(*policy);
  if (emulated && emulated->getInfo().sites.empty())
    return createStringError("nothing in '" + model.getInfo().name +
                             "' is rounded to '" + getName(format) +
                             "'; fmt-run --explain shows each op's rule");
  return emulated;
}

Error ModelWorkload::addWarnings(const AnyFormat &format,
                                 Report &report) const {
  if (!shared || !getBiasShift(sharedSpec, format))
    return Error::success();
  Expected<Model> emulated = emulate(format);
  if (!emulated)
    return emulated.takeError();
  report.warnings = emulated->getInfo().warnings;
  return Error::success();
}

Error ModelWorkload::prepare(ArrayRef<AnyFormat> formats) const {
  const auto *lowest = std::get_if<Format>(&formats.front());
  auto canShare = [&](const AnyFormat &format) {
    return getBiasShift(lowest->spec, format).has_value();
  };
  if (!lowest || count_if(formats, canShare) < 2 ||
      !onlyStoresIn(setup.policy, getName(setup.subject)))
    return Error::success();
  Expected<Model> emulated = emulate(*lowest);
  if (!emulated || emulated->getInfo().formats.size() != 1 ||
      !emulated->canShiftBias())
    return emulated.takeError();
  CompileOptions compileOptions = options.compile;
  compileOptions.histogram = false;
  compileOptions.shiftBias = true;
  sharedSpec = lowest->spec;
  return Program::compile(*emulated, compileOptions).moveInto(shared);
}

Expected<Trial> ModelWorkload::execute(const Program &program,
                                       const ProgramInfo &info,
                                       ArrayRef<Tensor> arguments,
                                       int biasShift) const {
  RunOptions runOptions = options.run;
  runOptions.biasShift = biasShift;
  Expected<RunResult> run = program.run(arguments, runOptions);
  if (!run)
    return run.takeError();
  Expected<Report> report = startReport(info, options.compile.cpu);
  if (!report)
    return report.takeError();
  report->counts = std::move(run->counts);
  return Trial{std::move(*report), std::move(run->results)};
}

Expected<Trial> ModelWorkload::runShared(const AnyFormat &format,
                                         int biasShift) const {
  ProgramInfo info = shared.value().getInfo();
  info.formats = {format};
  info.warnings.clear();
  for (SiteInfo &site : info.sites)
    site.format = getName(format);
  Expected<std::vector<Tensor>> arguments = setup.bind(info.signature);
  if (!arguments)
    return arguments.takeError();
  return execute(shared.value(), info, *arguments, biasShift);
}

Expected<Trial> ModelWorkload::run(const AnyFormat &format,
                                   const TrialOptions &trial) const {
  // Its own roundings have changed the values that a histogram would show.
  if (trial.histogram && model.isEmulated())
    return createStringError(
        "'" + model.getInfo().name +
        "' is emulated already; give the model as it was exported");
  if (shared && !trial.histogram && !trial.scale)
    if (std::optional<int> shift = getBiasShift(sharedSpec, format))
      return runShared(format, *shift);

  Expected<Model> emulated = emulate(format);
  if (!emulated)
    return emulated.takeError();
  const ProgramInfo &info = emulated->getInfo();
  Expected<std::vector<Tensor>> arguments =
      trial.scale ? bindWithScale(info.signature, *trial.scale)
                  : setup.bind(info.signature);
  if (!arguments)
    return arguments.takeError();
  CompileOptions compileOptions = options.compile;
  compileOptions.histogram = trial.histogram;
  Expected<Program> program = Program::compile(*emulated, compileOptions);
  if (!program)
    return program.takeError();
  Expected<Trial> result = execute(*program, info, *arguments, 0);
  if (result && trial.scale)
    if (Error error = unscale(result->results, *trial.scale))
      return error;
  return result;
}

Expected<std::vector<NamedTensor>> ModelWorkload::runReference() const {
  // A proxy changes the types that the inputs are read as.
  Expected<Model> emulated = model.emulate(setup.policy);
  if (!emulated)
    return emulated.takeError();
  Expected<std::vector<Tensor>> arguments =
      setup.bind(emulated->getInfo().signature);
  if (!arguments)
    return arguments.takeError();
  return runInF64(model, *arguments, options.compile, options.run);
}
