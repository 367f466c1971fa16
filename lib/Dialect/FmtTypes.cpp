//===- FmtTypes.cpp - Attributes and types of the fmt dialect -------------===//

#include "fmt-mlir/Dialect/FmtTypes.h"

#include "fmt-mlir/Format/Codebook.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fmt;

template <KeywordEnum T>
static FailureOr<T> parseKeywordEnum(AsmParser &parser, StringRef what) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef keyword;
  if (parser.parseKeyword(&keyword))
    return failure();
  llvm::Expected<T> value = parseKeyword<T>(what, keyword);
  if (!value)
    return parser.emitError(loc, llvm::toString(value.takeError()));
  return *value;
}

static FailureOr<const Codebook *> parseCodebook(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  std::string text;
  if (parser.parseString(&text))
    return failure();
  llvm::Expected<const Codebook *> codebook = Codebook::get(text);
  if (!codebook)
    return parser.emitError(loc, llvm::toString(codebook.takeError()));
  if (!*codebook)
    return parser.emitError(loc, "expected an encoding or a table");
  return *codebook;
}

#define GET_ATTRDEF_CLASSES
#include "fmt-mlir/Dialect/FmtAttributes.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "fmt-mlir/Dialect/FmtTypes.cpp.inc"

void FmtDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "fmt-mlir/Dialect/FmtAttributes.cpp.inc"
      >();
}

void FmtDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "fmt-mlir/Dialect/FmtTypes.cpp.inc"
      >();
}

LogicalResult
CpuTargetAttr::verify(function_ref<InFlightDiagnostic()> emitError, int lanes,
                      int registers, bool, bool) {
  if (!llvm::is_contained({4, 8, 16}, lanes) ||
      !llvm::is_contained({16, 32}, registers))
    return emitError() << "expected 4, 8 or 16 lanes, and 16 or 32 registers";
  return success();
}

LogicalResult LanesAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                unsigned, int vectors, bool) {
  if (vectors < 1 || vectors > 4)
    return emitError() << "expected 1 to 4 vectors, but got " << vectors;
  return success();
}

/// What the attribute holds where its text leaves a parameter out.
static constexpr FloatSpec kLeftOut{~0U, ~0U, INT_MIN};

/// `values`, with the way to round of `behaviour`.
static FloatSpec combine(FloatSpec values, const FloatSpec &behaviour) {
  values.rounding = behaviour.rounding;
  values.randomBits = behaviour.randomBits;
  values.overflow = behaviour.overflow;
  return values;
}

/// A codebook that has only one rounding need not name it.
static FloatSpec complete(const FloatSpec &written, const Codebook *codebook) {
  if (!codebook)
    return written;
  FloatSpec own = FloatSpec::get(*codebook), spec = combine(own, written);
  if (written.rounding == kLeftOut.rounding)
    spec.rounding = own.rounding;
  return spec;
}

FormatAttr FormatAttr::get(MLIRContext *context, const Format &format) {
  NamedAttrList origins;
  for (const auto &[parameter, origin] : format.origins)
    origins.append(toKeyword(parameter),
                   OriginAttr::get(context, origin.provenance, origin.source));
  const Codebook *codebook = format.spec.codebook;
  FloatSpec spec = codebook ? combine(kLeftOut, format.spec) : format.spec;
  Evidence evidence = format.evidence.value_or(Evidence{});
  return get(context, format.name, spec.exponent, spec.mantissa, spec.bias,
             spec.isSigned, spec.subnormals, spec.specials, spec.rounding,
             spec.randomBits, spec.overflow,
             origins.empty() ? nullptr : origins.getDictionary(context),
             format.notes, evidence.probe, evidence.observed, codebook);
}

LogicalResult FormatAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef name, unsigned exponent,
                                 unsigned mantissa, int bias, bool isSigned,
                                 Subnormals subnormals, Specials specials,
                                 Rounding rounding, unsigned randomBits,
                                 Overflow overflow, DictionaryAttr provenance,
                                 StringRef notes, StringRef probe,
                                 StringRef observed, const Codebook *codebook) {
  FloatSpec spec{exponent, mantissa, bias,       isSigned, subnormals,
                 specials, rounding, randomBits, overflow};
  if (codebook ? spec != combine(kLeftOut, spec)
               : exponent == kLeftOut.exponent ||
                     mantissa == kLeftOut.mantissa || bias == kLeftOut.bias)
    return emitError() << "format '" << name
                       << "' needs either 'exponent', 'mantissa' and 'bias', "
                          "or a 'codebook' in place of a float's parameters";
  if (llvm::Error error = complete(spec, codebook).verify())
    return emitError() << "format '" << name
                       << "': " << llvm::toString(std::move(error));
  if (probe.empty() != observed.empty())
    return emitError() << "evidence needs both 'probe' and 'observed'";
  SmallVector<StringRef> texts{name, notes, probe, observed};
  for (NamedAttribute entry :
       provenance ? provenance.getValue() : ArrayRef<NamedAttribute>()) {
    if (!fromKeyword<Parameter>(entry.getName()))
      return emitError() << "expected the provenance of one of "
                         << llvm::join(getKeywords(Parameter{}), ", ")
                         << ", but got " << entry.getName();
    auto origin = dyn_cast<OriginAttr>(entry.getValue());
    if (!origin)
      return emitError() << "expected a #fmt.origin for " << entry.getName()
                         << ", but got " << entry.getValue();
    texts.push_back(origin.getSource());
  }
  // Reports hold them as JSON.
  if (!llvm::json::isUTF8(llvm::join(texts, " ")))
    return emitError()
           << "a format's name, notes, sources and paths must be UTF-8";
  return success();
}

FloatSpec FormatAttr::getSpec() const {
  return complete({getExponent(), getMantissa(), getBias(), getIsSigned(),
                   getSubnormals(), getSpecials(), getRounding(),
                   getRandomBits(), getOverflow()},
                  getCodebook());
}

Format FormatAttr::getFormat() const {
  Format format;
  format.name = getName();
  format.spec = getSpec();
  format.notes = getNotes();
  if (!getProbe().empty())
    format.evidence = Evidence{getProbe().str(), getObserved().str()};
  if (!getProvenance())
    return format;
  for (NamedAttribute entry : getProvenance()) {
    auto origin = cast<OriginAttr>(entry.getValue());
    if (auto parameter = fromKeyword<Parameter>(entry.getName()))
      format.origins[*parameter] = {origin.getProvenance(),
                                    origin.getSource().str()};
  }
  return format;
}

FloatType FormatAttr::getCarrierType() const {
  if (getSpec().fitsIn(APFloat::IEEEsingle()))
    return Float32Type::get(getContext());
  return Float64Type::get(getContext());
}

FormatAttr fmt::getFormatOf(Type type) {
  auto element = dyn_cast<FmtFloatType>(getElementTypeOrSelf(type));
  return element ? element.getFormat() : FormatAttr();
}

bool fmt::isSupportedFloat(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() <= 64;
}

Type fmt::withElementType(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}
