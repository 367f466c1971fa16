//===- Format.cpp - Getting, setting and overriding parameters ------------===//

#include "fmt-mlir/Format/Format.h"
#include "Builtins.h"
#include "fmt-mlir/Format/Codebook.h"
#include "fmt-mlir/Format/Document.h"
#include "fmt-mlir/Format/FormatReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace mlir::fmt {

//===----------------------------------------------------------------------===//
// Getting and setting parameters
//===----------------------------------------------------------------------===//

SmallVector<Parameter> getParameters(const FloatSpec &spec) {
  using enum Parameter;
  if (!spec.codebook)
    return {Exponent, Mantissa, Bias,       Signed,  Subnormals,
            Specials, Rounding, RandomBits, Overflow};
  if (spec.codebook->kind == Codebook::Kind::Integer)
    return {Encoding, Rounding, RandomBits};
  if (spec.codebook->kind == Codebook::Kind::Table)
    return {Table};
  return {Encoding, Overflow};
}

json::Value getParameterJSON(const FloatSpec &spec, Parameter parameter) {
  switch (parameter) {
  case Parameter::Exponent:
    return spec.exponent;
  case Parameter::Mantissa:
    return spec.mantissa;
  case Parameter::Bias:
    return spec.bias;
  case Parameter::Signed:
    return spec.isSigned;
  case Parameter::Subnormals:
    return toKeyword(spec.subnormals);
  case Parameter::Specials:
    return toKeyword(spec.specials);
  case Parameter::Rounding:
    return toKeyword(spec.rounding);
  case Parameter::RandomBits:
    return spec.randomBits;
  case Parameter::Overflow:
    return toKeyword(spec.overflow);
  case Parameter::Encoding:
    return spec.codebook ? spec.codebook->text : "float";
  case Parameter::Table:
    return cantFail(json::parse(spec.codebook ? spec.codebook->text : "[]"));
  }
  llvm_unreachable("unknown parameter");
}

static std::string toText(const json::Value &value) {
  std::optional<StringRef> text = value.getAsString();
  return text ? text->str() : formatv("{0}", value).str();
}

std::string getParameter(const FloatSpec &spec, Parameter parameter) {
  if (parameter == Parameter::Table && spec.codebook)
    return spec.codebook->text;
  return toText(getParameterJSON(spec, parameter));
}

static Error setCodebook(FloatSpec &spec, Parameter parameter, StringRef text) {
  Expected<const Codebook *> codebook = Codebook::get(text.lower());
  if (!codebook)
    return codebook.takeError();
  bool isTable = parameter == Parameter::Table;
  if (!*codebook || ((*codebook)->kind == Codebook::Kind::Table) != isTable)
    return createStringError(
        toKeyword(parameter) + " must be " +
        (isTable ? "a list such as [-1, 0, 1]"
                 : "a name such as int8, uint4, posit16 or hif8") +
        ", but is '" + text + "'");
  FloatSpec earlier = std::exchange(spec, FloatSpec::get(**codebook));
  // One width of a family rounds as another does.
  if (earlier.codebook && earlier.codebook->kind == spec.codebook->kind)
    std::tie(spec.rounding, spec.randomBits, spec.overflow) =
        std::tie(earlier.rounding, earlier.randomBits, earlier.overflow);
  return Error::success();
}

Error setParameter(FloatSpec &spec, Parameter parameter, StringRef value) {
  StringRef name = toKeyword(parameter);
  if (SmallVector<Parameter> own = getParameters(spec);
      parameter < Parameter::Encoding && !is_contained(own, parameter))
    return createStringError("this format has no parameter '" + name +
                             "', only " +
                             join(map_range(own, toKeyword<Parameter>), ", "));
  switch (parameter) {
  case Parameter::Exponent:
    return parseInteger(name, value, spec.exponent);
  case Parameter::Mantissa:
    return parseInteger(name, value, spec.mantissa);
  case Parameter::Bias:
    return parseInteger(name, value, spec.bias);
  case Parameter::Signed:
    return parseBoolean(name, value, spec.isSigned);
  case Parameter::Subnormals:
    return parseKeyword<Subnormals>(name, value).moveInto(spec.subnormals);
  case Parameter::Specials:
    return parseKeyword<Specials>(name, value).moveInto(spec.specials);
  case Parameter::Rounding:
    return parseKeyword<Rounding>(name, value).moveInto(spec.rounding);
  case Parameter::RandomBits:
    return parseInteger(name, value, spec.randomBits);
  case Parameter::Overflow:
    return parseKeyword<Overflow>(name, value).moveInto(spec.overflow);
  case Parameter::Encoding:
  case Parameter::Table:
    return setCodebook(spec, parameter, value);
  }
  llvm_unreachable("unknown parameter");
}

std::string getShortForm(const FloatSpec &spec) {
  std::string name =
      formatv("e{0}m{1}b{2}", spec.exponent, spec.mantissa, spec.bias);
  FloatSpec plain{spec.exponent, spec.mantissa, spec.bias};
  if (spec.codebook) {
    plain = FloatSpec::get(*spec.codebook);
    name = spec.codebook->kind == Codebook::Kind::Table
               ? formatv("table of {0}", spec.codebook->getFinite().size())
               : spec.codebook->text;
  }
  for (Parameter parameter : getParameters(spec))
    if (std::string value = getParameter(spec, parameter);
        value != getParameter(plain, parameter))
      name += (":" + toKeyword(parameter) + "=" + value).str();
  return name;
}

template <typename Key>
static Origin findOrigin(const std::map<Key, Origin> &origins, Key key) {
  auto found = origins.find(key);
  return found == origins.end() ? Origin() : found->second;
}

Origin Format::getOrigin(Parameter parameter) const {
  return findOrigin(origins, parameter);
}

Origin BlockFormat::getOrigin(BlockParameter parameter) const {
  return findOrigin(origins, parameter);
}

//===----------------------------------------------------------------------===//
// Overrides
//===----------------------------------------------------------------------===//

/// Appends `:parameter=value` to a name, in place of an earlier such override.
static void addToName(std::string &name, StringRef parameter, StringRef value) {
  std::string prefix = (parameter + "=").str();
  std::string added = prefix + value.str();
  SmallVector<StringRef> parts(split(name, ':'));
  erase_if(parts, [&](StringRef part) { return part.starts_with(prefix); });
  parts.push_back(added);
  name = join(parts, ":");
}

Error Format::override(Parameter parameter, StringRef value) {
  if (Error error = setParameter(spec, parameter, value))
    return error;
  origins[parameter] = Origin::getOverridden();
  std::erase_if(origins, [&](const auto &entry) {
    return !is_contained(getParameters(spec), entry.first);
  });
  if (spec.isStochastic() &&
      getOrigin(Parameter::RandomBits).source == kUnusedRandomBits)
    origins.erase(Parameter::RandomBits);
  addToName(name, toKeyword(parameter), getParameter(spec, parameter));
  return Error::success();
}

static Error overrideBlock(BlockFormat &format, StringRef name, StringRef value,
                           const FormatReader &reader) {
  if (std::optional<BlockParameter> parameter =
          fromKeyword<BlockParameter>(name)) {
    if (Error error = reader.setBlockParameter(format, *parameter, value))
      return error;
    format.origins[*parameter] = Origin::getOverridden();
    addToName(format.name, name, toText(getParameterJSON(format, *parameter)));
    return Error::success();
  }
  StringRef inner = name;
  if (inner.consume_front("steps.")) {
    format.steps[inner.str()] = {value.str(), Origin::getOverridden()};
    addToName(format.name, name, value);
    return Error::success();
  }
  bool ofScale = inner.consume_front("scale.");
  if (!ofScale)
    name = inner.consume_front("element.") ? inner : name;
  std::optional<Parameter> parameter = fromKeyword<Parameter>(inner);
  if (!parameter)
    return makeUnknownError(
        "parameter", inner,
        getKeywordsAnd<BlockParameter>(getKeywordsAnd<Parameter>({})));
  Format &part = ofScale ? format.scale : format.element;
  if (Error error = part.override(*parameter, value))
    return error;
  addToName(format.name, name, getParameter(part.spec, *parameter));
  return Error::success();
}

Error FormatReader::applyOverride(AnyFormat &format, StringRef name,
                                  StringRef value) const {
  if (auto *block = std::get_if<BlockFormat>(&format))
    return overrideBlock(*block, name, value, *this);
  if (fromKeyword<BlockParameter>(name))
    return createStringError("'" + name +
                             "' is a parameter of block formats, and '" +
                             getName(format) + "' is not one");
  Expected<Parameter> parameter = parseKeyword<Parameter>("parameter", name);
  if (!parameter)
    return parameter.takeError();
  return std::get<Format>(format).override(*parameter, value);
}

} // namespace mlir::fmt
