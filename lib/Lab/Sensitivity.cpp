//===- Sensitivity.cpp - How much rests on each guess ---------------------===//

#include "FindingWriter.h"
#include "fmt-mlir/Comparison/Compare.h"
#include "fmt-mlir/Report/Progress.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

/// The values worth trying for `parameter`. Some may be impossible.
static std::vector<std::string> getValuesToTry(const FloatSpec &spec,
                                               Parameter parameter) {
  auto near = [](int64_t value, ArrayRef<int> steps) {
    std::vector<std::string> values;
    for (int step : steps)
      values.push_back(std::to_string(value + step));
    return values;
  };
  auto keywords = [](auto value) {
    ArrayRef<StringLiteral> all = getKeywords(value);
    return std::vector<std::string>(all.begin(), all.end());
  };
  switch (parameter) {
  case Parameter::Exponent:
    return near(spec.exponent, {-1, 1});
  case Parameter::Mantissa:
    return near(spec.mantissa, {-1, 1});
  case Parameter::Bias:
    return near(spec.bias, {-8, -4, -1, 1, 4, 8});
  case Parameter::Signed:
    return {"true", "false"};
  case Parameter::Subnormals:
    return keywords(spec.subnormals);
  case Parameter::Specials:
    return keywords(spec.specials);
  case Parameter::Rounding:
    return keywords(spec.rounding);
  case Parameter::RandomBits:
    if (!spec.isStochastic())
      return {};
    return {"1", "4", "8", "16", "32"};
  case Parameter::Overflow:
    return keywords(spec.overflow);
  case Parameter::Encoding:
  case Parameter::Table:
    return {};
  }
  llvm_unreachable("unknown parameter");
}

/// `format` with each other value of `parameter`, if that is a guess.
static std::vector<Format> getAlternatives(const Format &format,
                                           Parameter parameter) {
  std::vector<Format> alternatives;
  if (is_contained({Provenance::Documented, Provenance::Measured},
                   format.getOrigin(parameter).provenance))
    return alternatives;
  for (const std::string &value : getValuesToTry(format.spec, parameter)) {
    Format other = format;
    if (!errorToBool(other.override(parameter, value)) &&
        !errorToBool(other.spec.verify()) && other.spec != format.spec)
      alternatives.push_back(std::move(other));
  }
  if (parameter == Parameter::Overflow)
    llvm::erase_if(alternatives, [](const Format &other) {
      return other.spec.hasRedundantOverflow();
    });
  return alternatives;
}

namespace {
/// Runs alternatives, and lists how they differ from the format as given.
class Study {
public:
  Study(const Workload &workload, const Trial &baseline)
      : workload(workload), baseline(baseline) {
    addRow("(as given)", "", baseline.report, {});
  }

  /// Gives the JSON for one parameter.
  Expected<json::Object> tryAll(const Format &format, Parameter parameter,
                                ArrayRef<Format> alternatives);

  Table table{{{"guess"},
               {"instead"},
               {"grade"},
               {"changed", kRight},
               {"2-norm change", kRight},
               {"underflow", kRight},
               {"overflow", kRight},
               {"nan", kRight}}};
  std::vector<std::string> mattering, harmless;

private:
  void addRow(const std::string &guess, const std::string &value,
              const Report &report, const Accuracy &change) {
    Counts counts = sumCounts(report.counts.value());
    table.addRow({guess, value, toKeyword(report.getGrade().value()).str(),
                  spellCount(change.different), spellRoughly(change.norm),
                  spellCount(counts[Count::Underflow]),
                  spellCount(counts[Count::Overflow]),
                  spellCount(counts[Count::NaN])});
  }

  const Workload &workload;
  const Trial &baseline;
};
} // namespace

Expected<json::Object> Study::tryAll(const Format &format, Parameter parameter,
                                     ArrayRef<Format> alternatives) {
  StringRef name = toKeyword(parameter);
  std::string guess = (name + "=" + getParameter(format.spec, parameter)).str();
  json::Array rows;
  std::optional<double> largest;
  Progress progress;
  for (auto [index, other] : enumerate(alternatives)) {
    progress.show("Trying " + name + ", value", index, alternatives.size());
    Expected<Trial> trial = workload.run(other);
    if (!trial)
      return trial.takeError();
    Expected<RunAccuracy> accuracy = compareResults(
        trial->results, baseline.results, workload.getOptions().run.seed);
    if (!accuracy)
      return accuracy.takeError();
    const Accuracy &change = accuracy->overall;
    const Report &report = trial->report;
    Grade grade = report.getGrade().value();
    bool isRuledOut = grade == Grade::C && baseline.report.getGrade() != grade;
    if (change.different && !isRuledOut)
      largest = std::max(largest.value_or(0), change.norm);
    addRow(index ? "" : guess, getParameter(other.spec, parameter), report,
           change);
    rows.push_back(
        json::Object{{"value", getParameterJSON(other.spec, parameter)},
                     {"grade", toKeyword(grade)},
                     {"ruled_out", isRuledOut},
                     {"changed", change.different},
                     {"relative_norm", toJSONNumber(change.norm)},
                     {"counts", toJSON(sumCounts(report.counts.value()))}});
  }
  if (largest)
    mattering.push_back(name.str() + " (by up to " + spellRoughly(*largest) +
                        ")");
  else
    harmless.push_back(name.str());
  return json::Object{
      {"value", getParameterJSON(format.spec, parameter)},
      {"provenance", toKeyword(format.getOrigin(parameter).provenance)},
      {"matters", largest.has_value()},
      {"largest_change", toJSONNumber(largest.value_or(0))},
      {"alternatives", std::move(rows)}};
}

Expected<Finding> lab::sensitivity(const Format &format,
                                   const Workload &workload) {
  Expected<Trial> baseline = workload.run(format);
  if (!baseline)
    return baseline.takeError();
  Study study(workload, *baseline);
  json::Object guesses;
  for (Parameter parameter : getParameters(format.spec)) {
    std::vector<Format> alternatives = getAlternatives(format, parameter);
    if (alternatives.empty())
      continue;
    Expected<json::Object> guess =
        study.tryAll(format, parameter, alternatives);
    if (!guess)
      return guess.takeError();
    guesses[toKeyword(parameter)] = std::move(*guess);
  }

  FindingWriter finding(baseline->report.formats);
  if (guesses.empty()) {
    finding.os << "Every parameter is documented or measured.\n";
  } else {
    study.table.print(finding.os);
    finding.os << "\n";
  }
  if (!study.mattering.empty())
    finding.os << "Guesses that change the results:\n  "
               << join(study.mattering, "\n  ") << "\n";
  if (!study.harmless.empty())
    finding.os << "Guesses that change nothing on this data: "
               << join(study.harmless, ", ") << "\n";
  finding.json["counts"] = toJSON(sumCounts(baseline->report.counts.value()));
  finding.json["guesses"] = std::move(guesses);
  return finding.take();
}
