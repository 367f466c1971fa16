//===- Show.cpp - A format's layout, limits and codes ---------------------===//

#include "FindingWriter.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

/// The widest format whose codes can all be listed.
static constexpr unsigned kMaxListedWidth = 16;

/// Puts a space between the fields of `bits`, which has a character for each.
static std::string separateFields(const FloatSpec &spec, std::string bits) {
  if (spec.codebook)
    return bits;
  if (spec.mantissa)
    bits.insert(bits.size() - spec.mantissa, " ");
  if (spec.isSigned)
    bits.insert(1, " ");
  return bits;
}

static std::string spellBits(const FloatSpec &spec, uint64_t code) {
  std::string bits;
  for (unsigned bit = spec.getWidth(); bit--;)
    bits += code >> bit & 1 ? '1' : '0';
  return separateFields(spec, bits);
}

static StringRef classify(const FloatSpec &spec, uint64_t code, double value) {
  if (std::isnan(value)) {
    if (spec.specials != Specials::IEEE)
      return "NaN";
    return code >> (spec.mantissa - 1) & 1 ? "quiet NaN" : "signalling NaN";
  }
  if (std::isinf(value))
    return "infinity";
  if (value == 0)
    return "zero";
  if (std::abs(value) >= spec.getMinNormal())
    return "normal";
  return spec.getMinSubnormal() ? "subnormal"
                                : "subnormal, which rounding never gives";
}

static void addLayoutAndLimits(FindingWriter &finding, const FloatSpec &spec) {
  std::string layout = separateFields(
      spec, std::string(spec.isSigned, 's') + std::string(spec.exponent, 'e') +
                std::string(spec.mantissa, 'm'));
  if (spec.codebook)
    layout = getShortForm(FloatSpec::get(*spec.codebook));
  finding.json["width"] = spec.getWidth();
  finding.json["layout"] = layout;
  finding.json["limits"] = getLimitsJSON(spec);
  finding.os << spellCount(spec.getWidth(), "bit") << ": " << layout << "\n";

  Table table({{""}, {""}, {""}});
  auto addRow = [&](const char *name, double value) {
    table.addRow({name, spellNumber(value), spellExactly(value)});
  };
  addRow("max", spec.getMax());
  addRow("min_normal", spec.getMinNormal());
  if (std::optional<double> smallest = spec.getMinSubnormal())
    addRow("min_subnormal", *smallest);
  addRow("underflow_cliff", spec.getUnderflowCliff());
  addRow("eps", spec.getEpsilon());
  table.print(finding.os);
}

static Expected<std::vector<uint64_t>>
getCodes(const Format &format, ArrayRef<std::string> texts, bool listAll) {
  unsigned width = format.spec.getWidth();
  std::vector<uint64_t> codes;
  for (const std::string &text : texts) {
    if (Error error = parseCode(text).moveInto(codes.emplace_back()))
      return error;
    if (!isUIntN(width, codes.back()))
      return createStringError("the code " + text + " does not fit the " +
                               Twine(width) + " bits of '" + format.name + "'");
  }
  if (listAll && width > kMaxListedWidth)
    return createStringError("--list takes formats of up to " +
                             Twine(kMaxListedWidth) + " bits, but '" +
                             format.name + "' has " + Twine(width) +
                             "; use --decode");
  if (listAll)
    append_range(codes, seq(uint64_t{1} << width));
  return codes;
}

Expected<Finding> lab::show(const AnyFormat &format,
                            ArrayRef<std::string> codeTexts, bool listAll,
                            const KernelOptions &options) {
  const auto *block = std::get_if<BlockFormat>(&format);
  const Format &element = getElement(format);
  const FloatSpec &spec = element.spec;
  Expected<std::vector<uint64_t>> codes = getCodes(element, codeTexts, listAll);
  if (!codes)
    return codes.takeError();
  Expected<GradedFormat> graded = gradeFormat(format, options.compile.cpu);
  if (!graded)
    return graded.takeError();

  FindingWriter finding(*graded);
  finding.json["name"] = toJSONText(getName(format));
  finding.json["parameters"] = getParametersJSON(format);
  if (block)
    finding.os << "Each element, before its scale, has ";
  addLayoutAndLimits(finding, spec);
  if (codes->empty())
    return finding.take();

  Expected<Tensor> values = decodeCodes(element, *codes, options.compile);
  if (!values)
    return values.takeError();
  json::Array decoded;
  Table table({{"code"}, {"bits"}, {"value", kRight}, {"class"}});
  for (auto [code, value] : zip_equal(*codes, values->getValues<double>())) {
    StringRef kind = classify(spec, code, value);
    decoded.push_back(json::Object{{"code", code},
                                   {"value", toJSONNumber(value)},
                                   {"hex", spellExactly(value)},
                                   {"class", kind}});
    table.addRow({spellCode(spec, code), spellBits(spec, code),
                  spellNumber(value), kind.str()});
  }
  finding.json["codes"] = std::move(decoded);
  finding.os << "\n";
  table.print(finding.os);
  return finding.take();
}
