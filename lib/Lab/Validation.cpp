//===- Validation.cpp - A format beside independent implementations -------===//

#include "FindingWriter.h"
#include "fmt-mlir/Report/Progress.h"
#include "fmt-mlir/Runtime/Interrupt.h"
#include "fmt-mlir/Runtime/Resources.h"
#include "fmt-mlir/Validation/Oracle.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/ADT/bit.h"
#include <cmath>
#include <thread>

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

namespace {
/// The outcome for some of the f32 values.
struct Share {
  Comparison comparison;
  SiteCounts counts;
  std::string error;
};
} // namespace

static void compareRun(const Oracle &oracle, ArrayRef<float> inputs,
                       ArrayRef<float> expected, const Tensor &actual,
                       Comparison &comparison) {
  bool isF32 = actual.getDType() == DType::F32;
  if (isF32 && oracle.covers(inputs.front()) && oracle.covers(inputs.back()) &&
      actual.getBytes() == Tensor::view(DType::F32, expected).getBytes()) {
    comparison.compared += inputs.size();
    return;
  }
  for (auto [index, input] : enumerate(inputs))
    if (oracle.covers(input))
      comparison.add(input, expected[index],
                     isF32 ? actual.getValues<float>()[index]
                           : actual.getValues<double>()[index]);
}

/// Compares the f32 values whose bits are from `begin` up to `end`.
static Share compareBits(const Rounder &rounder, const Oracle &oracle,
                         uint64_t begin, uint64_t end) {
  // A run stays in the cache.
  constexpr size_t kRunSize = size_t{1} << 15;
  Share share;
  std::vector<float> inputs(kRunSize), expected(kRunSize);
  for (uint64_t start = begin; start < end; start += kRunSize) {
    auto bits = static_cast<uint32_t>(start);
    for (float &input : inputs)
      input = bit_cast<float>(bits++);
    Expected<RoundedValues> actual =
        rounder.round(Tensor::view<float>(DType::F32, inputs), {.threads = 1});
    if (!actual) {
      share.error = toString(actual.takeError());
      break;
    }
    share.counts += actual->counts;
    oracle.roundRun(inputs, expected.data());
    compareRun(oracle, inputs, expected, actual->values, share.comparison);
  }
  return share;
}

static Expected<Share> compareEveryF32(const Format &format,
                                       const Oracle &oracle,
                                       const KernelOptions &options) {
  constexpr uint64_t kNumShares = 256, kSize = (uint64_t{1} << 32) / kNumShares;
  Expected<Rounder> rounder =
      Rounder::compile(format, DType::F32, {options.compile});
  if (!rounder)
    return rounder.takeError();
  std::vector<Share> shares(kNumShares);
  Progress progress;
  bool isComplete = forEachInParallel(
      kNumShares, options.run.threads,
      [&, caller = std::this_thread::get_id()](size_t index) {
        if (std::this_thread::get_id() == caller)
          progress.show("Comparing every f32, part", index, kNumShares);
        shares[index] =
            compareBits(*rounder, oracle, index * kSize, (index + 1) * kSize);
      });
  if (!isComplete)
    return createStringError(kInterrupted);

  Share all;
  all.comparison.oracle = oracle.getName();
  for (const Share &share : shares) {
    if (!share.error.empty())
      return createStringError(share.error);
    all.counts += share.counts;
    all.comparison.compared += share.comparison.compared;
    all.comparison.mismatched += share.comparison.mismatched;
    if (!all.comparison.first)
      all.comparison.first = share.comparison.first;
  }
  return all;
}

/// The part of the format's behaviour that a divergence points at.
static StringRef classify(const FloatSpec &spec,
                          const Comparison::Divergence &divergence) {
  auto [input, expected, actual] = divergence;
  if (!std::isfinite(input))
    return std::isnan(input) ? "NaN" : "infinity";
  if (input == 0 || expected == actual)
    return "zero";
  if (!std::isfinite(expected) || !std::isfinite(actual) ||
      std::abs(input) > spec.getMax() ||
      (expected != 0 && std::abs(expected) < std::abs(input) / 2))
    return "overflow";
  if (expected == 0 || actual == 0)
    return "underflow";
  if (std::abs(input) < spec.getMinNormal())
    return "subnormal";
  return input - expected == actual - input ? "tie" : "rounding";
}

static void addComparisons(FindingWriter &finding, const FloatSpec &spec,
                           ArrayRef<Comparison> comparisons) {
  json::Array rows;
  Table table({{"compared", kRight}, {"mismatched", kRight}, {"with"}});
  Comparison all;
  for (const Comparison &comparison : comparisons) {
    rows.push_back(json::Object{{"with", toJSONText(comparison.oracle)},
                                {"compared", comparison.compared},
                                {"mismatched", comparison.mismatched}});
    table.addRow({spellCount(comparison.compared),
                  spellCount(comparison.mismatched), comparison.oracle});
    all.compared += comparison.compared;
    all.mismatched += comparison.mismatched;
    if (!all.first)
      all.first = comparison.first;
  }
  finding.json["comparisons"] = std::move(rows);
  finding.json["compared"] = all.compared;
  finding.json["mismatched"] = all.mismatched;
  finding.json["first"] = nullptr;
  finding.failed = all.mismatched != 0;
  table.print(finding.os);
  if (comparisons.empty())
    finding.os << (spec.isStochastic()
                       ? "No other implementation draws the same random bits.\n"
                       : "Nothing here implements this format. Record a "
                         "device's outputs with `probe` and `infer`.\n");
  if (!all.first)
    return;

  auto [input, expected, actual] = *all.first;
  StringRef kind = classify(spec, *all.first);
  finding.json["first"] = json::Object{{"input", toJSONNumber(input)},
                                       {"expected", toJSONNumber(expected)},
                                       {"actual", toJSONNumber(actual)},
                                       {"class", kind}};
  finding.os << "\nFirst divergence, of class " << kind << "\n";
  Table values({{""}, {""}, {""}});
  values.addRow({"input", spellNumber(input), spellExactly(input)});
  values.addRow({"expected", spellNumber(expected), spellExactly(expected)});
  values.addRow({"actual", spellNumber(actual), spellExactly(actual)});
  values.print(finding.os);
}

Expected<Finding> lab::validate(const Format &format,
                                const std::optional<Format> &against,
                                bool exhaustive, const KernelOptions &options) {
  const Format &target = against ? *against : format;
  std::vector<std::unique_ptr<Oracle>> oracles = Oracle::getAll(target.spec);
  if (oracles.empty() && (against || exhaustive))
    return createStringError(
        "neither LLVM's APFloat nor this CPU implements '" + target.name +
        "'; compare with a builtin type such as f16, or with a device's "
        "outputs through --probe and --observed");

  std::vector<Comparison> comparisons;
  if (Error error = compareWithOracles(format, target.spec, options.compile)
                        .moveInto(comparisons))
    return error;
  std::optional<Share> all;
  if (exhaustive) {
    if (Error error =
            compareEveryF32(format, *oracles.back(), options).moveInto(all))
      return error;
    comparisons.push_back(all->comparison);
  }
  if (against)
    for (Comparison &comparison : comparisons)
      comparison.oracle += " for " + against->name;
  if (format.evidence && !format.spec.isStochastic())
    if (Error error =
            compareWithEvidence(format, *format.evidence, options.compile)
                .moveInto(comparisons.emplace_back()))
      return error;

  FindingWriter finding(getGrade(format, comparisons));
  addComparisons(finding, format.spec, comparisons);
  if (all)
    finding.json["exhaustive"] =
        json::Object{{"compared", all->comparison.compared},
                     {"mismatched", all->comparison.mismatched},
                     {"counts", toJSON(all->counts.counts)}};
  return finding.take();
}
