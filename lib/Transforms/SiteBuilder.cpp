//===- SiteBuilder.cpp - Builds one model op's roundings ------------------===//

#include "SiteBuilder.h"

#include "Blocks.h"
#include "ModelOps.h"
#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

Value fmt::skipDequantize(Value value) {
  auto dequantize = value.getDefiningOp<DequantizeOp>();
  return dequantize ? dequantize.getInput() : value;
}

Format fmt::withOverflow(Format format, Overflow overflow) {
  format.spec.overflow = overflow;
  return format;
}

void SiteBuilder::checkFits(FormatAttr format, Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  if (element && !format.getSpec().fitsIn(element.getFloatSemantics()))
    warnOfNarrowType(getStringAttr(format.getName()), element);
}

void SiteBuilder::checkFits(const BlockFormat &format, Type type) {
  // Under `floor`, no value leaves its binade or gets more bits.
  bool onlyDropsBits = format.steps.empty() && format.hadamard.empty() &&
                       format.scaleRule == ScaleRule::Floor &&
                       format.scale.spec.mantissa == 0 && !format.tensorScale;
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  if (element && element.getWidth() < 32 && !onlyDropsBits)
    warnOfNarrowType(getStringAttr(format.name), element);
}

void SiteBuilder::warnOfNarrowType(StringAttr format, Type element) {
  if (!warned
           .insert({format.getAsOpaquePointer(), element.getAsOpaquePointer()})
           .second)
    return;
  emitWarning() << "the model's type " << element
                << " does not hold every value of '" << format.getValue()
                << "', so values are also rounded to it, uncounted; make it a "
                   "proxy to replace it";
}

void SiteBuilder::warnOfNoHistory(const BlockFormat &format) {
  if (warned.insert({getUnitAttr().getAsOpaquePointer(), nullptr}).second)
    emitWarning() << "'" << format.name
                  << "' scales by earlier calls, but none are kept here, so "
                     "this is a first call; Python's fm.emulate keeps them for "
                     "an op's inputs, with any jax.grad inside of it";
}

Value SiteBuilder::roundUncounted(Value value, FormatAttr format,
                                  StringRef marker) {
  auto quantize = QuantizeOp::create(*this, value, format);
  quantize->setAttr(marker, getUnitAttr());
  return quantize;
}

Value SiteBuilder::retype(Value value, FormatAttr format) {
  return roundUncounted(value, format, mark::Exact::kName);
}

Value SiteBuilder::findEarlierRounding(Value value, FormatAttr format) {
  for (Operation *user : value.getUsers()) {
    auto quantize = dyn_cast<QuantizeOp>(user);
    if (!quantize || quantize.getFormat().getSpec() != format.getSpec() ||
        getInsertionPoint() == getInsertionBlock()->end())
      continue;
    Operation *here =
        user->getBlock()->findAncestorOpInBlock(*getInsertionPoint());
    if (here && user->isBeforeInBlock(here))
      return quantize;
  }
  return {};
}

Value SiteBuilder::round(Value value, FormatAttr format, StringRef role) {
  FloatSpec spec = format.getSpec();
  Sources sources(value, notKept);
  bool isRounded = sources.areIn(spec);
  if (isRounded && (spec.hasNegativeZero() || !sources.areNegated))
    return value;
  value = skipDequantize(value);
  if (Value earlier = findEarlierRounding(value, format))
    return earlier;
  // Only a negated zero is left to repair.
  if (isRounded)
    return roundUncounted(value, format, mark::Uncounted::kName);
  if (sources.areConstant())
    return roundConstants(value, sources, format, role);
  return emit<QuantizeOp>(format, role, value);
}

FailureOr<Value> SiteBuilder::round(Value value, const AnyFormat &format,
                                    StringRef role,
                                    std::optional<int64_t> dim) {
  if (const auto *plain = std::get_if<Format>(&format))
    return round(value, getAttr(*plain), role);
  FailureOr<Blocks> blocks =
      formBlocks(*this, value, std::get<BlockFormat>(format), {role, dim});
  if (failed(blocks))
    return failure();
  return blocks->values;
}

Value SiteBuilder::convert(Value value, Type element, StringRef role) {
  if (getElementTypeOrSelf(value) == element)
    return value;
  if (FormatAttr format = getFormatOf(element)) {
    value = skipDequantize(round(value, format, role));
    return getElementTypeOrSelf(value) == element ? value
                                                  : retype(value, format);
  }

  if (FormatAttr format = getFormatOf(value.getType()))
    value = DequantizeOp::create(
        *this, withElementType(value.getType(), format.getCarrierType()),
        value);
  return castFloats(*this, value, element, mark::Emulated::kName);
}
