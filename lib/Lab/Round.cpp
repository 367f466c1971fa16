//===- Round.cpp - What single values become ------------------------------===//

#include "FindingWriter.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Format/TestValues.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/ADT/APFloat.h"
#include <cmath>

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;
using reference::Rounded;

/// Calls the kernel once for each value, so that each has its own counts.
static Expected<std::vector<Rounded>> roundEach(const Format &format,
                                                ArrayRef<double> values,
                                                const KernelOptions &options) {
  Expected<Rounder> rounder =
      Rounder::compile(format, DType::F64, {options.compile, /*codes=*/true});
  if (!rounder)
    return rounder.takeError();
  std::vector<Rounded> results;
  RunOptions run = options.run;
  for (const double &value : values) {
    Expected<RoundedValues> rounded =
        rounder->round(Tensor::view<double>(DType::F64, value), run);
    if (!rounded)
      return rounded.takeError();
    ++run.callNumber;
    results.push_back({rounded->values.getValues<double>().front(),
                       rounded->codes->getValues<uint64_t>().front(),
                       rounded->counts.counts});
  }
  return results;
}

static StringRef getOutcome(const Counts &counts) {
  for (Count count : {Count::Overflow, Count::NaN, Count::Underflow,
                      Count::Subnormal, Count::Inexact})
    if (counts[count])
      return toKeyword(count);
  return "exact";
}

static json::Object describe(const Rounded &rounded) {
  return json::Object{{"value", toJSONNumber(rounded.value)},
                      {"hex", spellExactly(rounded.value)},
                      {"code", rounded.code},
                      {"outcome", getOutcome(rounded.counts)}};
}

/// Whether `carrier` has two more bits than `spec` has anywhere, and more
/// range.
static bool hasBitsToSpare(const FloatSpec &spec, const fltSemantics &carrier) {
  int mantissa = static_cast<int>(spec.mantissa);
  int spare =
      static_cast<int>(APFloat::semanticsPrecision(carrier)) - 1 - mantissa;
  return spare >= 2 &&
         spec.getMinExponent() + spare - 3 >=
             APFloat::semanticsMinExponent(carrier) &&
         spec.getMaxExponent() <= APFloat::semanticsMaxExponent(carrier);
}

/// |rounded - text| / |text|, from 113 bits of the text.
static double getRelativeError(StringRef text, const Rounded &rounded) {
  if (rounded.counts[Count::NaN] && !std::isnan(rounded.value))
    return INFINITY;
  if (!rounded.counts[Count::Inexact])
    return 0;
  APFloat exact(APFloat::IEEEquad()), result(rounded.value);
  bool losesInfo = false;
  if (errorToBool(exact.convertFromString(text.trim(), APFloat::rmTowardZero)
                      .takeError()) ||
      !exact.isFinite() || !result.isFinite())
    return INFINITY;
  if (result.isZero())
    return 1;
  result.convert(exact.getSemantics(), APFloat::rmTowardZero, &losesInfo);
  APFloat error = abs((result - exact) / exact);
  error.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                &losesInfo);
  return error.convertToDouble();
}

static Expected<std::vector<Rounded>> roundText(const Format &format,
                                                ArrayRef<std::string> numbers,
                                                const KernelOptions &options) {
  std::vector<double> carried;
  for (const std::string &number : numbers)
    if (Error error =
            parseRoundedToOdd(number).moveInto(carried.emplace_back()))
      return error;
  const FloatSpec &spec = format.spec;
  if (hasBitsToSpare(spec, APFloat::IEEEdouble()) &&
      spec.getMaxExponent() <
          APFloat::semanticsMaxExponent(APFloat::IEEEdouble()))
    return roundEach(format, carried, options);

  // No kernel's input type could carry the text to so wide a format.
  std::vector<Rounded> results;
  std::mt19937_64 generator(options.run.seed);
  for (const std::string &number : numbers)
    if (Error error = reference::round(spec, number, generator())
                          .moveInto(results.emplace_back()))
      return error;
  return results;
}

Expected<Finding> lab::round(ArrayRef<std::string> numbers,
                             ArrayRef<Format> formats,
                             const KernelOptions &options) {
  if (numbers.empty() || formats.empty())
    return createStringError("give numbers and formats, as in: "
                             "round 0.1 1e-8 --into f16,bf16");
  std::vector<GradedFormat> graded;
  std::vector<std::vector<Rounded>> results;
  for (const Format &format : formats) {
    if (Error error = roundText(format, numbers, options)
                          .moveInto(results.emplace_back()))
      return error;
    if (Error error = gradeFormat(format, options.compile.cpu)
                          .moveInto(graded.emplace_back()))
      return error;
  }

  FindingWriter finding(graded);
  json::Array rows;
  Table table({{"input"},
               {"format"},
               {"value", kRight},
               {"code", kRight},
               {"outcome"},
               {"relative error", kRight}});
  for (auto [index, number] : enumerate(numbers)) {
    std::string label = number;
    for (auto [format, rounded] : zip_equal(formats, results)) {
      const Rounded &result = rounded[index];
      double error = getRelativeError(number, result);
      json::Object row = describe(result);
      row["input"] = number;
      row["format"] = toJSONText(format.name);
      row["relative_error"] = toJSONNumber(error);
      rows.push_back(std::move(row));
      table.addRow({std::exchange(label, ""), format.name,
                    spellNumber(result.value),
                    spellCode(format.spec, result.code),
                    getOutcome(result.counts).str(), spellRoughly(error)});
    }
  }
  finding.json["results"] = std::move(rows);
  table.print(finding.os);
  return finding.take();
}

Expected<Finding> lab::values(const Format &format, unsigned numRandom,
                              StringRef output, const KernelOptions &options) {
  constexpr unsigned kMaxRandom = 10000;
  if (numRandom > kMaxRandom)
    return createStringError("--random can be at most " +
                             spellCount(kMaxRandom));
  const FloatSpec &spec = format.spec;
  const DTypeInfo &carrier = getInfo(
      hasBitsToSpare(spec, APFloat::IEEEsingle()) ? DType::F32 : DType::F64);
  std::vector<TestValue> tests =
      getTestValues(spec, *carrier.semantics, options.run.seed, numRandom);
  std::vector<double> inputs;
  append_range(inputs, map_range(tests, std::mem_fn(&TestValue::value)));
  Expected<std::vector<Rounded>> results = roundEach(format, inputs, options);
  if (!results)
    return results.takeError();
  Expected<GradedFormat> graded = gradeFormat(format, options.compile.cpu);
  if (!graded)
    return graded.takeError();
  if (!output.empty()) {
    Expected<Tensor> tensor =
        Tensor::view<double>(DType::F64, inputs).convert(carrier.dtype);
    if (!tensor)
      return tensor.takeError();
    if (Error error = writeTensors(output, NamedTensor{"values", *tensor}))
      return error;
  }

  FindingWriter finding(*graded);
  json::Array rows;
  Table table({{"input", kRight},
               {"becomes", kRight},
               {"code"},
               {"outcome"},
               {"label"}});
  for (auto [test, result] : zip_equal(tests, *results)) {
    json::Object row = describe(result);
    row["input"] = toJSONNumber(test.value);
    row["input_hex"] = spellExactly(test.value);
    row["label"] = test.label;
    rows.push_back(std::move(row));
    table.addRow({spellExactly(test.value), spellExactly(result.value),
                  spellCode(spec, result.code), getOutcome(result.counts).str(),
                  test.label});
  }
  finding.json["carrier"] = carrier.name;
  finding.json["values"] = std::move(rows);
  finding.os << spellCount(tests.size(), "value") << " of " << carrier.name
             << "\n";
  table.print(finding.os);
  return finding.take();
}
