//===- ModelWorkload.cpp - Trying formats on a model ----------------------===//

#include "fmt-mlir/Comparison/Compare.h"
#include "fmt-mlir/Lab/Sharing.h"
#include "fmt-mlir/Lab/Workload.h"
#include "fmt-mlir/Validation/Validate.h"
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
  /// Formats that run one program, which is compiled for the first that runs.
  struct Family {
    AnyFormat first;
    std::optional<Program> program;
  };

  Family *findFamily(const AnyFormat &format) const;
  Expected<Model> emulate(const AnyFormat &format) const;
  Expected<Trial> execute(const Program &program, const ProgramInfo &info,
                          ArrayRef<Tensor> arguments) const;
  Expected<Trial> runShared(Family &family, const AnyFormat &format) const;
  Expected<std::vector<Tensor>> bindWithScale(Signature signature,
                                              int power) const;
  Error unscale(MutableArrayRef<NamedTensor> results, int power) const;

  Model model;
  ModelSetup setup;
  mutable std::vector<Family> families;
};
} // namespace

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

ModelWorkload::Family *
ModelWorkload::findFamily(const AnyFormat &format) const {
  auto found = find_if(families, [&](const Family &family) {
    return getLayoutFor(family.first, format).has_value();
  });
  return found == families.end() ? nullptr : &*found;
}

Error ModelWorkload::addWarnings(const AnyFormat &format,
                                 Report &report) const {
  if (!findFamily(format))
    return Error::success();
  Expected<Model> emulated = emulate(format);
  if (!emulated)
    return emulated.takeError();
  report.warnings = emulated->getInfo().warnings;
  return Error::success();
}

Error ModelWorkload::prepare(ArrayRef<AnyFormat> formats) const {
  std::vector<Variant> variants;
  for (const AnyFormat &format : formats) {
    Expected<Policy> policy =
        substitute(setup.policy, getName(setup.subject), format);
    if (!policy)
      return policy.takeError();
    variants.push_back({format, std::move(*policy)});
  }
  auto plan = planSharing(
      variants, [&](const Policy &policy) { return model.emulate(policy); });
  if (!plan)
    return plan.takeError();
  families.clear();
  for (auto [index, first] : enumerate(*plan))
    if (first == index)
      families.push_back({formats[index], std::nullopt});
  return Error::success();
}

Expected<Trial> ModelWorkload::execute(const Program &program,
                                       const ProgramInfo &info,
                                       ArrayRef<Tensor> arguments) const {
  Expected<RunResult> run = program.run(arguments, options.run);
  if (!run)
    return run.takeError();
  Expected<Report> report = startReport(info, options.compile.cpu);
  if (!report)
    return report.takeError();
  report->counts = std::move(run->counts);
  return Trial{std::move(*report), std::move(run->results)};
}

Expected<Trial> ModelWorkload::runShared(Family &family,
                                         const AnyFormat &format) const {
  if (!family.program) {
    Expected<Model> emulated = emulate(family.first);
    if (!emulated)
      return emulated.takeError();
    CompileOptions compileOptions = options.compile;
    compileOptions.histogram = false;
    compileOptions.varyLayout = true;
    if (Error error = Program::compile(*emulated, compileOptions)
                          .moveInto(family.program))
      return error;
  }
  const Program &program = family.program.value();
  ProgramInfo info = describeShared(program.getInfo(), format);
  Expected<std::vector<Tensor>> arguments = setup.bind(info.signature);
  if (!arguments)
    return arguments.takeError();
  int32_t layout = getLayoutFor(family.first, format).value();
  arguments->push_back(Tensor::view<int32_t>(DType::I32, layout).reshape({}));
  return execute(program, info, *arguments);
}

Expected<Trial> ModelWorkload::run(const AnyFormat &format,
                                   const TrialOptions &trial) const {
  // Its own roundings have changed the values that a histogram would show.
  if (trial.histogram && model.isEmulated())
    return createStringError(
        "'" + model.getInfo().name +
        "' is emulated already; give the model as it was exported");
  if (!trial.histogram && !trial.scale)
    if (Family *family = findFamily(format))
      return runShared(*family, format);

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
  Expected<Trial> result = execute(*program, info, *arguments);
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
