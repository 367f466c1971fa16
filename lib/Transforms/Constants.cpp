//===- Constants.cpp - What a format does to a model's constants ----------===//

#include "SiteBuilder.h"

#include "ModelOps.h"
#include "fmt-mlir/Format/Reference.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Format.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

Value fmt::mapConstant(ImplicitLocOpBuilder &builder,
                       arith::ConstantOp constant, FloatType element,
                       function_ref<double(double)> map) {
  DenseFPElementsAttr elements = getElements(constant);
  if (!elements)
    return constant;
  DenseElementsAttr mapped = elements.mapValues(element, [&](const APFloat &x) {
    APFloat y(map(toDouble(x)));
    bool losesInfo = false;
    y.convert(element.getFloatSemantics(), APFloat::rmTowardZero, &losesInfo);
    return y.bitcastToAPInt();
  });
  return arith::ConstantOp::create(builder,
                                   isa<ShapedType>(constant.getType())
                                       ? cast<TypedAttr>(mapped)
                                       : mapped.getSplatValue<TypedAttr>());
}

std::string fmt::toText(double value) {
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format("%g", std::isnan(value) ? std::abs(value) : value);
  return text;
}

/// What an infinite constant becomes in a format that has no infinity.
static double saturate(FloatSpec spec, double infinity) {
  spec.overflow = Overflow::Saturate;
  return reference::round(spec, infinity).value;
}

void SiteBuilder::checkConstant(arith::ConstantOp constant, FormatAttr format) {
  DenseFPElementsAttr elements = getElements(constant);
  Attribute subject = getArrayAttr({format, getLoc()});
  if (!elements || !warned
                        .insert({elements.getAsOpaquePointer(),
                                 subject.getAsOpaquePointer()})
                        .second)
    return;

  struct Loss {
    const char *verb;
    int64_t count = 0;
    double before = 0, after = 0;
  } vanished{"underflows"}, overflowed{"overflows"}, clamped{"does not exist"},
      neutral{"is too close to 1"};
  constexpr double kLowestRate = 0.89, kHighestRate = 1.011;
  FloatSpec spec = format.getSpec();
  double minNormal = spec.getMinNormal(), max = spec.getMax();
  uint32_t medianRandom = uint32_t{1} << (spec.randomBits - 1);
  forEachElement(elements, [&](const APFloat &element) {
    double x = toDouble(element), magnitude = spec.isSigned ? std::abs(x) : x;
    auto add = [&](Loss &loss, double after) {
      if (loss.count++ == 0)
        std::tie(loss.before, loss.after) = std::pair(x, after);
    };
    if (std::isinf(x) && !spec.hasInfinity())
      return add(clamped, saturate(spec, x));
    // A rate, such as 0.999, which then changes nothing.
    if (elements.isSplat() && x != 1 && x > kLowestRate && x < kHighestRate &&
        !spec.isStochastic() && reference::round(spec, x).value == 1)
      return add(neutral, 1);
    if (!std::isfinite(x) || (magnitude >= minNormal && magnitude <= max) ||
        isMask(x, elements.getElementType()))
      return;
    reference::Rounded rounded = reference::round(spec, x, medianRandom);
    if (rounded.counts[Count::Underflow])
      add(vanished, rounded.value);
    if (rounded.counts[Count::Overflow])
      add(overflowed, rounded.value);
  });

  for (const Loss &loss : {vanished, overflowed, clamped, neutral}) {
    if (loss.count == 0)
      continue;
    InFlightDiagnostic warning = emitWarning();
    warning << "the constant " << toText(loss.before) << " " << loss.verb
            << " in '" << format.getName() << "' and becomes "
            << toText(loss.after);
    if (!elements.isSplat())
      warning << " (" << loss.count << " of its tensor's " << elements.size()
              << " elements)";
  }
}

static double getLargest(Type type) {
  return toDouble(
      APFloat::getLargest(cast<FloatType>(type).getFloatSemantics()));
}

bool SiteBuilder::isMask(double x, Type type) const {
  // An exporter writes Python's numbers as f64.
  return std::abs(x) == getLargest(type) ||
         (type.isF64() && std::abs(x) == std::numeric_limits<float>::max()) ||
         (storedType && std::abs(x) == getLargest(storedType));
}

/// `value`, with `replacement` wherever it is plus or minus `magnitude`.
static Value replaceMagnitude(SiteBuilder &rounder, Value value,
                              double magnitude, Value replacement) {
  auto mark = [&](auto op) -> Value {
    mark::Emulated::set(op);
    return op;
  };
  Value wanted =
      arith::ConstantOp::create(rounder, rounder.getF64FloatAttr(magnitude));
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    wanted = mark(tensor::SplatOp::create(
        rounder, wanted, type,
        tensor::createDynamicDimValues(rounder, rounder.getLoc(), value)));
  Value isEqual = mark(arith::CmpFOp::create(
      rounder, arith::CmpFPredicate::OEQ,
      mark(math::AbsFOp::create(rounder, value)), wanted));
  return mark(arith::SelectOp::create(rounder, isEqual, replacement, value));
}

Value SiteBuilder::clampMasks(Value value, const Sources &sources,
                              FormatAttr format) {
  double mask = 0;
  bool hasOthers = false;
  for (arith::ConstantOp constant : sources.constants)
    if (DenseFPElementsAttr elements = getElements(constant))
      forEachElement(elements, [&](const APFloat &element) {
        double x = toDouble(element);
        if (isMask(x, elements.getElementType()) &&
            std::abs(x) > format.getSpec().getMax())
          mask = std::abs(x);
        else
          hasOthers = true;
      });
  if (mask == 0)
    return value;

  // As a rounding, this follows the layout that a sweep chooses at run time.
  Format saturating = withOverflow(format.getFormat(), Overflow::Saturate);
  if (!saturating.spec.codebook)
    saturating.spec.rounding = Rounding::NearestEven;
  Value clamped =
      roundUncounted(value, getAttr(saturating), mark::Uncounted::kName);
  if (!hasOthers)
    return clamped;
  Type f64 = getF64Type();
  return replaceMagnitude(*this, convert(value, f64), mask,
                          convert(clamped, f64));
}

Value SiteBuilder::roundConstants(Value value, const Sources &sources,
                                  FormatAttr format, StringRef role) {
  FloatSpec spec = format.getSpec();
  for (arith::ConstantOp constant : sources.constants)
    checkConstant(constant, format);
  if (sources.areNonFiniteConstants())
    return roundUncounted(
        value, getAttr(withOverflow(format.getFormat(), Overflow::Saturate)),
        mark::Uncounted::kName);
  auto constant = value.getDefiningOp<arith::ConstantOp>();
  if (constant && !spec.hasInfinity() &&
      !allElements(constant, [](double x) { return !std::isinf(x); }))
    value = mapConstant(
        *this, constant, cast<FloatType>(getElementTypeOrSelf(value)),
        [&](double x) { return std::isinf(x) ? saturate(spec, x) : x; });
  return emit<QuantizeOp>(format, role, clampMasks(value, sources, format));
}
