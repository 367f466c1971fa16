//===- Equivalence.cpp - A higher bias beside a loss scale ----------------===//

#include "FindingWriter.h"
#include "fmt-mlir/Comparison/Compare.h"
#include "fmt-mlir/Report/Progress.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

static constexpr StringLiteral kNotCovered =
    "dynamic loss scaling, which changes the scale between steps and skips "
    "those that overflow, and any data but this";

/// Adds the element `index` of all results together as the first difference.
static void addFirst(FindingWriter &finding, ArrayRef<NamedTensor> results,
                     size_t index, double raised, double scaled) {
  for (; index >= results.front().tensor.getNumElements();
       results = results.drop_front())
    index -= results.front().tensor.getNumElements();
  StringRef name = results.front().name;
  finding.json["first"] = json::Object{{"tensor", toJSONText(name)},
                                       {"index", index},
                                       {"raised_bias", toJSONNumber(raised)},
                                       {"scaled", toJSONNumber(scaled)}};
  finding.os << "The first is element " << index << " of '"
             << makePrintable(name) << "'\n";
  Table table({{""}, {""}, {""}});
  table.addRow({"raised bias", spellNumber(raised), spellExactly(raised)});
  table.addRow({"scaled", spellNumber(scaled), spellExactly(scaled)});
  table.print(finding.os);
}

Expected<Finding> lab::equiv(const Format &format, int shift,
                             const Workload &workload) {
  if (shift == 0)
    return createStringError("--shift 0 would compare a run with itself");
  // A device's outputs say nothing about the format that scaling imitates.
  Format raised = format;
  raised.evidence.reset();
  std::string bias = std::to_string(int64_t{format.spec.bias} + shift);
  if (Error error = raised.override(Parameter::Bias, bias))
    return error;
  if (Error error = verify(raised))
    return error;

  std::vector<Trial> trials;
  std::vector<std::vector<double>> values;
  std::vector<GradedFormat> formats;
  Progress progress;
  for (auto [tried, power] : {std::pair(raised, 0), std::pair(format, shift)}) {
    progress.show("Run", trials.size(), 2);
    Trial &trial = trials.emplace_back();
    if (Error error = workload.run(tried, {false, power}).moveInto(trial))
      return error;
    if (Error error =
            concatenate(trial.results).moveInto(values.emplace_back()))
      return error;
    for (const GradedFormat &graded : trial.report.formats)
      if (!is_contained(map_range(formats, std::mem_fn(&GradedFormat::format)),
                        graded.format))
        formats.push_back(graded);
  }
  if (Error error = checkSameShapes(trials[0].results, trials[1].results))
    return error;
  if (values[0].empty())
    return createStringError(
        "the results are empty, and nothing follows from no values");

  uint64_t different = 0;
  size_t first = 0;
  for (auto [index, lhs, rhs] : enumerate(values[0], values[1]))
    if (!isSameValue(lhs, rhs) && different++ == 0)
      first = index;

  if (different == 0 && none_of(values[0], [](double value) {
        return std::isfinite(value) && value != 0;
      }))
    return createStringError(
        "every result is zero, infinite or NaN, so "
        "nothing follows; try other data or another shift");

  FindingWriter finding(formats);
  finding.failed = different != 0;
  finding.json["shift"] = shift;
  finding.json["compared"] = values[0].size();
  finding.json["different"] = different;
  finding.json["first"] = nullptr;
  finding.json["not_covered"] = kNotCovered;
  finding.os << formatv("Bias {0}, beside bias {1} under a scale of 2^{2}: {3} "
                        "compared, {4} different.\n",
                        bias, format.spec.bias, shift,
                        spellCount(values[0].size(), "value"),
                        spellCount(different));
  if (different)
    addFirst(finding, trials[0].results, first, values[0][first],
             values[1][first]);
  finding.os << "Not covered: " << kNotCovered << ".\n";
  return finding.take();
}
