//===- ValuesWorkload.cpp - Trying formats on tensors ---------------------===//

#include "fmt-mlir/Driver/Rounder.h"
#include "fmt-mlir/Lab/Workload.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

namespace {
class ValuesWorkload : public Workload {
public:
  ValuesWorkload(StringRef name, std::vector<NamedTensor> tensors,
                 const KernelOptions &options)
      : Workload(options), name(name), tensors(std::move(tensors)) {}

  Expected<Trial> run(const AnyFormat &format,
                      const TrialOptions &trial) const override;

  Expected<std::vector<NamedTensor>> runReference() const override {
    return tensors;
  }

private:
  Expected<Trial> runInBlocks(const AnyFormat &format,
                              const TrialOptions &trial) const;

  std::string name;
  std::vector<NamedTensor> tensors;
};
} // namespace

Expected<std::unique_ptr<Workload>>
Workload::ofValues(StringRef name, ArrayRef<NamedTensor> tensors,
                   const KernelOptions &options) {
  // Beside floats, integers are tokens or indices, which no model rounds.
  bool hasFloats = any_of(tensors, [](const NamedTensor &named) {
    return getInfo(named.tensor.getDType()).semantics;
  });
  std::vector<NamedTensor> inputs;
  for (const NamedTensor &named : tensors) {
    const DTypeInfo &type = getInfo(named.tensor.getDType());
    if (hasFloats && !type.semantics)
      continue;
    DType input = !type.semantics            ? DType::I64
                  : type.dtype == DType::F64 ? DType::F64
                                             : DType::F32;
    Expected<Tensor> converted = named.tensor.convert(input);
    if (!converted)
      return createFileError(name, converted.takeError());
    if (converted->getNumElements())
      inputs.push_back(
          {named.name.empty() ? "values" : named.name, std::move(*converted)});
  }
  if (inputs.empty())
    return createStringError("'" + name +
                             "' is empty, and nothing follows from no values");
  return std::make_unique<ValuesWorkload>(name, std::move(inputs), options);
}

/// Only a model has blocks, so this makes one that returns its arguments.
Expected<Trial> ValuesWorkload::runInBlocks(const AnyFormat &format,
                                            const TrialOptions &trial) const {
  SmallVector<std::string> arguments, results, values, types;
  std::vector<Tensor> inputs;
  for (const NamedTensor &named : tensors) {
    std::string quoted;
    raw_string_ostream os(quoted);
    printEscapedString(named.name, os);
    values.push_back("%arg" + std::to_string(values.size()));
    types.push_back("tensor<" + named.tensor.spellType() + ">");
    arguments.push_back(
        formatv(R"({0}: {1} loc("{2}"))", values.back(), types.back(), quoted));
    results.push_back(
        formatv(R"({0} {{fmt.name = "{1}"})", types.back(), quoted));
    inputs.push_back(named.tensor);
  }
  Expected<Model> model = Model::parse(
      formatv("func.func @main({0}) -> ({1}) {{ return {2} : {3} }",
              join(arguments, ", "), join(results, ", "), join(values, ", "),
              join(types, ", "))
          .str(),
      name);
  if (!model)
    return model.takeError();
  ModelSetup setup{
      {}, format, [&](const Signature &) { return inputs; }, "", {}};
  Rule &rule = setup.policy.rules.emplace_back();
  rule.match.ops = {OpClass::Argument};
  rule.result = format;
  Expected<std::unique_ptr<Workload>> workload =
      ofModel(std::move(*model), std::move(setup), options);
  if (!workload)
    return workload.takeError();
  return (*workload)->run(format, trial);
}

Expected<Trial> ValuesWorkload::run(const AnyFormat &format,
                                    const TrialOptions &trial) const {
  const auto *plain = std::get_if<Format>(&format);
  if (!plain)
    return runInBlocks(format, trial);
  Trial result;
  Report &report = result.report;
  report.model = name;
  report.counts.emplace();
  if (Error error = gradeFormat(format, options.compile.cpu)
                        .moveInto(report.formats.emplace_back()))
    return error;

  RounderOptions rounderOptions{options.compile};
  rounderOptions.histogram = trial.histogram;
  RunOptions runOptions = options.run;
  int power = trial.scale.value_or(0);
  std::map<DType, std::optional<Rounder>> rounders;
  for (auto [tensorName, values] : tensors) {
    if (power)
      if (Error error = scaleBy(values, power).moveInto(values))
        return error;
    std::optional<Rounder> &rounder = rounders[values.getDType()];
    if (!rounder)
      if (Error error =
              Rounder::compile(*plain, values.getDType(), rounderOptions)
                  .moveInto(rounder))
        return error;
    Expected<RoundedValues> rounded = rounder->round(values, runOptions);
    if (!rounded)
      return rounded.takeError();
    ++runOptions.callNumber;
    if (power)
      if (Error error =
              scaleBy(rounded->values, -power).moveInto(rounded->values))
        return error;
    report.sites.push_back({tensorName, "", "", "", plain->name, tensorName});
    report.counts->push_back(std::move(rounded->counts));
    result.results.push_back({tensorName, std::move(rounded->values)});
  }
  return result;
}
