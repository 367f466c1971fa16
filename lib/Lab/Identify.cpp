//===- Identify.cpp - What each kind of data says about a format ----------===//

#include "fmt-mlir/Lab/Identify.h"
#include "Search.h"
#include "fmt-mlir/Format/Reference.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Regex.h"
#include <cmath>
#include <unordered_map>

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

Expected<Known> Known::parse(StringRef text) {
  Known known;
  if (text.empty())
    return known;
  auto set = [&](Parameter parameter, StringRef value) -> Error {
    known.parameters.push_back(parameter);
    if (parameter >= Parameter::Encoding)
      return createStringError("only a float format can be inferred");
    return setParameter(known.spec, parameter, value);
  };
  auto [widths, overrides] = text.trim().split(':');
  SmallVector<StringRef> groups;
  if (!Regex("^e([0-9]+)m([0-9]+)(b(-?[0-9]+))?$", Regex::IgnoreCase)
           .match(widths, &groups))
    return createStringError("--known " + text +
                             ": expected widths such as e6m9, with a bias and "
                             "overrides if they are known too");
  for (auto [parameter, value] : {std::pair(Parameter::Exponent, groups[1]),
                                  std::pair(Parameter::Mantissa, groups[2]),
                                  std::pair(Parameter::Bias, groups[4])})
    if (!value.empty())
      if (Error error = set(parameter, value))
        return error;
  for (; !overrides.empty(); overrides = overrides.split(':').second) {
    auto [name, value] = overrides.split(':').first.split('=');
    Expected<Parameter> parameter = parseKeyword<Parameter>("parameter", name);
    if (!parameter)
      return parameter.takeError();
    if (Error error = set(*parameter, value))
      return error;
  }
  if (known.spec.exponent < 1 || known.spec.exponent > kMaxExponentBits ||
      known.spec.mantissa > kMaxMantissaBits)
    return known.spec.verify();
  return known;
}

namespace {
/// The range of exponents that came back about as they were sent, and the
/// nearest ones outside it that did not.
struct KeptRange {
  std::optional<int> lostBelow, lowest, highest, lostAbove;
};
} // namespace

/// Whether `input` is positive and came back within a factor of two.
static bool isKept(double input, double output) {
  return input > 0 && std::isfinite(output) && output > input / 2 &&
         output <= input * 2;
}

/// Most values decide for their binade, so that a few bad ones do not.
static KeptRange getRange(const Recording &recording) {
  std::map<int, int> votes;
  for (auto [input, output] : zip_equal(recording.inputs, recording.outputs))
    if (input > 0 && std::isfinite(input))
      votes[std::ilogb(input)] += isKept(input, output) ? 1 : -1;
  KeptRange range;
  for (auto [exponent, balance] : votes) {
    if (balance >= 0)
      range = {range.lostBelow, range.lowest.value_or(exponent), exponent, {}};
    else if (!range.lowest)
      range.lostBelow = exponent;
    else if (!range.lostAbove)
      range.lostAbove = exponent;
  }
  return range.lowest ? range : KeptRange();
}

/// The widest mantissa among the outputs, and among all but a few of them. A
/// tiny format may have bits that none of its values shows.
static std::set<int> getMantissas(const Recording &recording) {
  std::vector<int> widths;
  for (auto [input, output] : zip_equal(recording.inputs, recording.outputs))
    if (isKept(input, output))
      widths.push_back(
          kMaxMantissaBits -
          std::min(countr_zero(bit_cast<uint64_t>(output)), kMaxMantissaBits));
  if (widths.empty())
    return {0};
  llvm::sort(widths);
  std::set<int> mantissas;
  for (int width : {widths.back(), widths[widths.size() * 95 / 100]})
    for (int more = 0; more <= 2; ++more)
      mantissas.insert(std::min(width + more, kMaxMantissaBits));
  return mantissas;
}

static bool hasTwoResultsForAnInput(const Recording &recording) {
  std::unordered_map<uint64_t, double> results;
  return any_of(zip_equal(recording.inputs, recording.outputs), [&](auto pair) {
    auto [input, output] = pair;
    auto earlier = results.try_emplace(bit_cast<uint64_t>(input), output).first;
    return !isSameValue(earlier->second, output);
  });
}

/// Whether some random bits make `accepts` true of a rounding of `value`.
template <typename Accepts>
static bool canGive(FloatSpec spec, double value, Accepts accepts) {
  spec.randomBits = 32;
  return accepts(reference::round(spec, value, 0)) ||
         (spec.isStochastic() &&
          accepts(reference::round(spec, value, UINT32_MAX)));
}

Expected<Identification> lab::identify(const Recording &recording,
                                       const Known &known) {
  auto explains = [&](const FloatSpec &spec, size_t index) {
    return canGive(spec, recording.inputs[index],
                   [&](const reference::Rounded &rounded) {
                     return isSameValue(recording.store(rounded.value),
                                        recording.outputs[index]);
                   });
  };
  // The top exponent field is at most two binades above the maximum, and the
  // smallest value is between 2^(-bias - mantissa) and 2^(1 - bias).
  KeptRange range = getRange(recording);
  auto getBiases = [&](int exponent, int mantissa) {
    int top = (1 << exponent) - 1, low = kMinBias, high = kMaxBias;
    if (range.lowest) {
      low = std::max(low, -*range.lowest - mantissa - 2);
      high = std::min(high, top - *range.highest + 1);
    }
    if (range.lostAbove)
      low = std::max(low, top - *range.lostAbove - 2);
    if (range.lostBelow)
      high = std::min(high, 1 - *range.lostBelow);
    // Where no bias gives that range, the nearest format shares its top.
    return std::pair(std::min(low, high), high);
  };
  SearchData data{recording.inputs.size(), explains, getMantissas(recording),
                  getBiases};
  data.isRandom = hasTwoResultsForAnInput(recording);
  Expected<Identification> found = search(data, known);
  // A format whose range lies beyond every input fits a file of zeros.
  if (found && found->contradictions.empty() && !range.lowest)
    return createStringError("no positive value came back near what was sent, "
                             "so the data shows no format; check that the "
                             "device wrote its outputs");
  return found;
}

Expected<Identification> lab::identify(ArrayRef<CodePair> pairs,
                                       const Known &known) {
  auto explains = [&](const FloatSpec &spec, size_t index) {
    const CodePair &pair = pairs[index];
    if (!isUIntN(spec.getWidth(), pair.code))
      return false;
    double exact = reference::decode(spec, pair.code);
    if (!std::isfinite(pair.value))
      return isSameValue(exact, pair.value);
    if (std::abs(exact - pair.value) < pair.tolerance)
      return true;
    // A code also stands for the values beyond the range, but nobody publishes
    // those as its value.
    return canGive(spec, pair.value, [&](const reference::Rounded &rounded) {
      return rounded.code == pair.code && !rounded.counts[Count::Overflow] &&
             (pair.value == 0 ||
              isKept(std::abs(pair.value), std::abs(rounded.value)));
    });
  };
  // A code's exponent field and its value's exponent are a bias apart, or for a
  // subnormal up to a mantissa more.
  int slack = 1;
  auto getBiases = [&](int exponent, int mantissa) {
    for (const CodePair &pair : pairs) {
      if (pair.value == 0 || !std::isfinite(pair.value))
        continue;
      int field =
          static_cast<int>(pair.code >> mantissa) & ((1 << exponent) - 1);
      int bias = field - std::ilogb(pair.value);
      return std::pair(bias - (field ? 0 : mantissa) - slack, bias + slack);
    }
    return std::pair(kMinBias, kMaxBias);
  };
  SearchData data{pairs.size(), explains, {}, getBiases};
  Expected<Identification> found = search(data, known);
  if (!found || found->contradictions.size() < pairs.size())
    return found;
  // Where no bias explains anything, the one that matches exponents is nearest.
  slack = 0;
  return search(data, known);
}
