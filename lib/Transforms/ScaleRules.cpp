//===- ScaleRules.cpp - Block formats with a scale rule -------------------===//
//
// Three kinds of linalg op find each block's largest magnitude, turn that into
// a scale, and round the elements. Scales are computed in f64, which holds
// their products exactly.
//
//===----------------------------------------------------------------------===//

#include "BlockArithmetic.h"

#include "mlir/IR/TypeUtilities.h"
#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::fmt;

using Values = TensorBuilder::Values;

namespace {
/// Ways to divide by a scale that all round and count alike, cheapest first.
enum class Division : uint8_t { ByReciprocal, InDouble, Exact };

class BlockBuilder {
public:
  explicit BlockBuilder(const BlockJob &job)
      : job(job), tensors(job.tensors), rounder(tensors.rounder),
        format(job.format), f64(rounder.getF64Type()) {}

  RoundedBlocks build();

private:
  Expr toDivisor(Expr scale);
  Expr emitScale(Expr largest, Expr tensorScale);
  Expr emitPowerOfTwo(Expr largest);
  Value emitElement(Expr x, Expr divisor);
  Value buildTensorScale(Value largest);
  Values buildScales(Value largest, Value tensorScale, Type type);

  const BlockJob &job;
  TensorBuilder &tensors;
  SiteBuilder &rounder;
  const BlockFormat &format;
  Type f64;
  Division division = Division::Exact;
};
} // namespace

static Division chooseDivision(const BlockFormat &format, Type type) {
  const FloatSpec &element = format.element.spec, &scale = format.scale.spec;
  std::optional<FloatSpec> above;
  if (format.tensorScale)
    above = format.tensorScale->spec;
  auto fits = [](const FloatSpec &spec) {
    return spec.fitsIn(APFloat::IEEEsingle());
  };
  if (!type.isF32() || !fits(element) || !fits(scale) ||
      (above && !fits(*above)))
    return Division::Exact;
  // The reciprocal of such a power of two is in f32.
  if (!above && !scale.hasZero() && scale.mantissa == 0 &&
      scale.getMinPositive() >= 0x1p-127 && scale.getMax() >= 1 &&
      element.getMinPositive() >= 0x1p-64)
    return Division::ByReciprocal;
  // A quotient is on a boundary m of the rounding, or else x - m * scale is at
  // least one unit of that product's last bit. If f64 has more bits than the
  // product, it cannot round the quotient onto m.
  unsigned bits = element.mantissa + 2 + scale.mantissa + 1 +
                  (element.isStochastic() ? element.randomBits : 0) +
                  (above ? above->mantissa + 1 : 0);
  return bits < 52 ? Division::InDouble : Division::Exact;
}

/// Whatever is divided by a scale of zero underflows, and zero stays zero.
Expr BlockBuilder::toDivisor(Expr scale) {
  return scale.unless(scale.eq(0), 0x1p400);
}

/// The scale of the rules that give a power of two, before it is clamped.
Expr BlockBuilder::emitPowerOfTwo(Expr largest) {
  const FloatSpec &element = format.element.spec;
  FloatLayout layout(f64);
  uint64_t carry = 0;
  if (format.scaleRule == ScaleRule::Ceil)
    carry = layout.getHiddenBit() - 1;
  else if (format.scaleRule == ScaleRule::Even)
    carry = layout.getHiddenBit() >> (element.mantissa + 1);
  Expr scale =
      ((largest.toBitsOfNumber() + carry) & layout.getInfinity()).toFloat() *
      std::ldexp(1.0, -element.getMaxExponent());
  if (format.scaleRule == ScaleRule::Fit)
    scale = scale.unless(largest > scale * element.getMax(), scale * 2.0);
  // A block of zeros has no exponent, and takes the least scale there is.
  const FloatSpec &spec = format.scale.spec;
  return scale.unless(largest.eq(0), spec.getMinPositive());
}

/// A block's own scale, in f64.
Expr BlockBuilder::emitScale(Expr largest, Expr tensorScale) {
  constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
  FormatAttr part = job.getPart(format.scale, ".scale", /*saturates=*/true);
  Expr isSpecial = ~(largest < HUGE_VAL);
  Expr divisor = tensorScale ? toDivisor(tensorScale) : largest.like(1.0);
  Value rounded;
  if (format.scaleRule == ScaleRule::Ratio) {
    rounded = rounder.emit<DivOp>(part, "scale",
                                  {largest.unless(isSpecial, kNaN),
                                   divisor * format.element.spec.getMax()});
  } else {
    Expr power = emitPowerOfTwo(tensorScale ? largest / divisor : largest);
    rounded = rounder.emit<QuantizeOp>(part, "scale",
                                       Value(power.unless(isSpecial, kNaN)));
  }
  return Expr(rounder, rounder.convert(rounded, f64)).unless(isSpecial, kNaN);
}

Value BlockBuilder::buildTensorScale(Value largest) {
  FormatAttr part =
      job.getPart(*format.tensorScale, ".tensor_scale", /*saturates=*/true);
  auto divide = [&](ArrayRef<Expr> x) -> Values {
    Expr wide = x[0].toFloat().resize(f64);
    Expr range =
        wide.like(format.scale.spec.getMax() * format.element.spec.getMax());
    return {rounder.convert(
        rounder.emit<DivOp>(part, "tensor_scale", {wide, range}), f64)};
  };
  return tensors.map({{tensors.findLargest(largest)}}, {}, f64, divide).front();
}

/// The scales in `type`, and what emitElement takes for each. Unless elements
/// are asked for, the former include `tensorScale`, which may be null.
Values BlockBuilder::buildScales(Value largest, Value tensorScale, Type type) {
  TensorBuilder::Sizes sizes = tensors.getSizes(largest);
  SmallVector<TensorBuilder::Operand> inputs{{largest}};
  if (tensorScale)
    inputs.push_back(
        {tensorScale, llvm::to_vector(llvm::seq<int64_t>(std::ssize(sizes)))});
  auto compute = [&](ArrayRef<Expr> x) -> Values {
    Expr own =
        emitScale(x[0].toFloat().resize(f64), tensorScale ? x[1] : Expr());
    Expr scale = tensorScale ? own * x[1] : own;
    Expr divisor = division == Division::ByReciprocal ? scale.like(1.0) / scale
                                                      : toDivisor(scale);
    return {(job.request.wantsElements ? own : scale).resize(type),
            divisor.resize(type)};
  };
  return tensors.map(inputs, sizes, {type, type}, compute);
}

Value BlockBuilder::emitElement(Expr x, Expr divisor) {
  FormatAttr part = job.getPart(format.element, "", /*saturates=*/true);
  StringRef role = job.request.role;
  if (division == Division::InDouble)
    return rounder.emit<QuantizeOp>(part, role, Value(x.resize(f64) / divisor));
  if (division == Division::Exact)
    return rounder.emit<DivOp>(part, role, {x, divisor});
  // The product is exact unless it is far below the element's range, where all
  // that matters is its sign, and that it is not zero.
  Expr product = x * divisor;
  Expr tiny = (product.toBitsOfNumber() |
               FloatLayout(x.getElementType()).getHiddenBit())
                  .toFloat();
  return rounder.emit<QuantizeOp>(
      part, role, Value(product.unless(product.eq(0) & x.ne(0), tiny)));
}

RoundedBlocks BlockBuilder::build() {
  Tiling &tiling = job.tiling;
  Value tensor = tiling.getTensor();
  Type element = getElementTypeOrSelf(tensor);
  division = chooseDivision(format, element);
  Type scaleType = division == Division::ByReciprocal ? element : f64;
  Value largest =
      tensors.findLargest(tiling.getBlocks(), tiling.getInnerDims());
  Value tensorScale = format.tensorScale ? buildTensorScale(largest) : nullptr;
  Values scales = buildScales(largest, tensorScale, scaleType);
  if (job.request.wantsElements) {
    Type type =
        FmtFloatType::get(job.getPart(format.element, "", /*saturates=*/true));
    auto round = [&](ArrayRef<Expr> x) { return emitElement(x[0], x[1]); };
    return {tiling.map(tensor, scales[1], {}, type, round), scales[0],
            tensorScale};
  }
  auto roundAndScale = [&](ArrayRef<Expr> x) -> Value {
    Expr rounded(rounder, rounder.convert(emitElement(x[0], x[2]), scaleType));
    return (rounded * x[1]).resize(element);
  };
  return {tiling.map(tensor, scales, {}, element, roundAndScale)};
}

RoundedBlocks fmt::applyScaleRule(const BlockJob &job) {
  return BlockBuilder(job).build();
}
