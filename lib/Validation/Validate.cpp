//===- Validate.cpp - Grades, from evidence -------------------------------===//

#include "fmt-mlir/Validation/Validate.h"
#include "fmt-mlir/Format/TestValues.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Validation/Oracle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <cmath>
#include <unordered_set>

using namespace mlir::fmt;
using namespace llvm;

bool mlir::fmt::isSameValue(double lhs, double rhs) {
  return bit_cast<uint64_t>(lhs) == bit_cast<uint64_t>(rhs) ||
         (std::isnan(lhs) && std::isnan(rhs));
}

void Comparison::add(double input, double expected, double actual) {
  ++compared;
  if (isSameValue(expected, actual))
    return;
  if (mismatched++ == 0)
    first = {input, expected, actual};
}

std::string Comparison::describe() const {
  if (!first)
    return "matches " + oracle + " on " + spellCount(compared, "value");
  return formatv("differs from {0} on {1} of {2}; {3} becomes {4}, not {5}",
                 oracle, spellCount(mismatched), spellCount(compared, "value"),
                 spellNumber(first->input), spellNumber(first->actual),
                 spellNumber(first->expected));
}

//===----------------------------------------------------------------------===//
// Comparisons
//===----------------------------------------------------------------------===//

/// Rounds `values` from the type `input`, and gives the results as f64.
static Expected<Tensor> roundCompiled(const Format &format, DType input,
                                      const Tensor &values,
                                      const CompileOptions &options) {
  Expected<Rounder> rounder = Rounder::compile(format, input, {options});
  if (!rounder)
    return rounder.takeError();
  Expected<RoundedValues> rounded =
      rounder->round(values, {.threads = options.threads});
  if (!rounded)
    return rounded.takeError();
  return rounded->values.convert(DType::F64);
}

Expected<std::vector<Comparison>>
mlir::fmt::compareWithOracles(const Format &format, const FloatSpec &target,
                              const CompileOptions &options) {
  DefaultFloatEnvironment environment;
  constexpr unsigned kNumRandom = 256;
  std::vector<std::unique_ptr<Oracle>> oracles = Oracle::getAll(target);
  std::vector<Comparison> comparisons(oracles.size());
  if (oracles.empty())
    return comparisons;
  for (DType carrier : {DType::F32, DType::F64}) {
    std::vector<double> inputs;
    std::unordered_set<uint64_t> seen;
    for (const FloatSpec &spec : {format.spec, target})
      for (const TestValue &test : getTestValues(
               spec, *getInfo(carrier).semantics, /*seed=*/0, kNumRandom))
        if (seen.insert(bit_cast<uint64_t>(test.value)).second)
          inputs.push_back(test.value);

    Expected<Tensor> results = roundCompiled(
        format, carrier, Tensor::view<double>(DType::F64, inputs), options);
    if (!results)
      return results.takeError();
    for (auto [oracle, comparison] : zip_equal(oracles, comparisons)) {
      comparison.oracle = oracle->getName();
      for (auto [input, actual] :
           zip_equal(inputs, results->getValues<double>()))
        if (oracle->covers(input))
          comparison.add(input, oracle->round(input), actual);
    }
  }
  return comparisons;
}

static Error readValues(StringRef path, std::vector<double> &values,
                        bool &isF32) {
  Expected<Tensor> tensor = readTensor(path);
  if (!tensor)
    return tensor.takeError();
  Expected<Tensor> wide = tensor->convert(DType::F64);
  if (!wide)
    return createFileError(path, wide.takeError());
  if (!getInfo(tensor->getDType()).semantics)
    return createStringError("'" + path + "' holds " + tensor->spellType() +
                             "; expected float values, not codes");
  values = wide->getValues<double>();
  isF32 = tensor->getDType() == DType::F32;
  return Error::success();
}

Expected<Recording> Recording::read(const Evidence &evidence) {
  Recording recording;
  if (Error error =
          readValues(evidence.probe, recording.inputs, recording.inputsAreF32))
    return error;
  if (Error error = readValues(evidence.observed, recording.outputs,
                               recording.outputsAreF32))
    return error;
  if (recording.inputs.size() != recording.outputs.size())
    return createStringError("'" + evidence.probe + "' holds " +
                             spellCount(recording.inputs.size(), "value") +
                             ", but '" + evidence.observed + "' holds " +
                             spellCount(recording.outputs.size()) +
                             "; expected one result for each value");
  return recording;
}

Expected<Comparison>
mlir::fmt::compareWithEvidence(const Format &format, const Evidence &evidence,
                               const CompileOptions &options) {
  DefaultFloatEnvironment environment;
  Expected<Recording> recording = Recording::read(evidence);
  if (!recording)
    return recording.takeError();
  Expected<Tensor> actual = roundCompiled(
      format, recording->inputsAreF32 ? DType::F32 : DType::F64,
      Tensor::view<double>(DType::F64, recording->inputs), options);
  if (!actual)
    return actual.takeError();

  Comparison comparison;
  comparison.oracle =
      ("the outputs recorded in " + sys::path::filename(evidence.observed))
          .str();
  for (auto [input, recorded, result] : zip_equal(
           recording->inputs, recording->outputs, actual->getValues<double>()))
    comparison.add(input, recorded, recording->store(result));
  return comparison;
}

Expected<std::vector<Comparison>>
mlir::fmt::runQuickComparisons(const AnyFormat &format, StringRef cpu) {
  std::vector<Comparison> comparisons;
  // No device draws the same random numbers.
  const auto *plain = std::get_if<Format>(&format);
  if (!plain || plain->spec.isStochastic())
    return comparisons;

  CompileOptions options{.cpu = cpu.str(), .threads = 1};
  if (Error error = compareWithOracles(*plain, plain->spec, options)
                        .moveInto(comparisons))
    return error;
  if (plain->evidence)
    if (Error error = compareWithEvidence(*plain, *plain->evidence, options)
                          .moveInto(comparisons.emplace_back()))
      return createStringError("cannot use the evidence of the format '" +
                               plain->name +
                               "': " + toString(std::move(error)));
  return comparisons;
}

//===----------------------------------------------------------------------===//
// Grades
//===----------------------------------------------------------------------===//

GradedFormat mlir::fmt::getGrade(const AnyFormat &format,
                                 ArrayRef<Comparison> comparisons) {
  SmallVector<std::string> passed;
  for (const Comparison &comparison : comparisons) {
    if (comparison.mismatched)
      return {format, Grade::C, comparison.describe()};
    if (comparison.compared)
      passed.push_back(comparison.describe());
  }
  if (passed.empty())
    return {format, Grade::B, "there is nothing independent to compare with"};
  return {format, Grade::A, join(passed, ", and ")};
}

Expected<GradedFormat> mlir::fmt::gradeFormat(const AnyFormat &format,
                                              StringRef cpu) {
  Expected<std::vector<Comparison>> comparisons =
      runQuickComparisons(format, cpu);
  if (!comparisons)
    return comparisons.takeError();
  return getGrade(format, *comparisons);
}

Expected<Report> mlir::fmt::startReport(const ProgramInfo &info,
                                        StringRef cpu) {
  Report report;
  report.model = info.name;
  report.sites = info.sites;
  report.warnings = info.warnings;
  for (const AnyFormat &format : info.formats)
    if (Error error =
            gradeFormat(format, cpu).moveInto(report.formats.emplace_back()))
      return error;
  return report;
}
