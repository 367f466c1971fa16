//===- ExactArithmetic.cpp - Operations that round only once --------------===//
//
// docs/design.md gives the conditions under which f32 is enough.
//
//===----------------------------------------------------------------------===//

#include "ExactArithmetic.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// Bounds on a set of values.
struct Extent {
  explicit Extent(const FloatSpec &spec)
      : precision(static_cast<int>(spec.mantissa) + 1),
        lowestBit(spec.getMinExponent() - static_cast<int>(spec.mantissa)),
        ceiling(std::ilogb(spec.getMax()) + 1) {}

  /// The bounds of the products.
  Extent operator*(Extent rhs) const {
    rhs.precision += precision;
    rhs.lowestBit += lowestBit;
    rhs.ceiling += ceiling;
    return rhs;
  }

  /// Whether `type` holds every value, and no sum of two of them overflows it.
  bool isSafeIn(Type type) const {
    FloatLayout layout(type);
    return precision <= layout.mantissa + 1 &&
           lowestBit >= 1 - layout.bias - layout.mantissa &&
           ceiling < layout.bias;
  }

  /// Values have `precision` bits, none below 2^lowestBit, and are below
  /// 2^ceiling.
  int precision, lowestBit, ceiling;
};
} // namespace

/// The precision that rounding to odd needs before rounding to `target`.
static unsigned getNeededPrecision(const FloatSpec &target) {
  return target.mantissa + 3 + (target.isStochastic() ? target.randomBits : 0);
}

bool fmt::hasSpareBitsInDouble(const FloatSpec &target) {
  return getNeededPrecision(target) <= std::numeric_limits<double>::digits;
}

/// The cheapest type in which two terms can be added for `target`.
static Type getSumType(Builder &builder, const FloatSpec &target, Extent lhs,
                       Extent rhs) {
  Type f32 = builder.getF32Type();
  if (lhs.isSafeIn(f32) && rhs.isSafeIn(f32) &&
      getNeededPrecision(target) <= std::numeric_limits<float>::digits)
    return f32;
  return builder.getF64Type();
}

static Expr toDouble(Expr x) { return x.resize(x.getBuilder().getF64Type()); }

static Expr isFinite(Expr x) { return x.apply<math::AbsFOp>() < HUGE_VAL; }

static Expr fma(Expr a, Expr b, Expr c) { return a.apply<math::FmaOp>(b, c); }

Expr ExactResult::roundToOdd() const {
  if (!error)
    return nearest;
  // Step toward zero if the exact result lies that way, then set the last bit.
  Expr bits = nearest.toBitsOfNumber();
  Expr inward = (bits ^ error.toBitsOfNumber()) >> (bits.getWidth() - 1);
  return bits.unless(error.ne(0), (bits - inward) | 1).toFloat();
}

/// Knuth's error-free sum.
static ExactResult twoSum(Expr a, Expr b) {
  Expr sum = a + b;
  Expr bPart = sum - a;
  return {sum, (a - (sum - bPart)) + (b - bPart)};
}

/// A sum whose exact zero has the sign that the mode of `target` gives it.
static ExactResult add(const FloatSpec &target, Expr a, Expr b) {
  if (target.rounding != Rounding::Down)
    return twoSum(a, b);
  ExactResult negated = twoSum(-a, -b);
  return {-negated.nearest, -negated.error};
}

/// Gives an error to a result that overflowed or vanished in f64 itself, where
/// the exact one `isFiniteExactly` or `isNonZeroExactly`.
static ExactResult guardRange(ExactResult result, Expr isFiniteExactly,
                              Expr isNonZeroExactly = {}) {
  Expr nearest = result.nearest;
  result.error =
      result.error.unless(isFiniteExactly & ~isFinite(nearest), -nearest);
  if (isNonZeroExactly)
    result.error = result.error.unless(
        isNonZeroExactly & nearest.eq(0),
        nearest.like(std::numeric_limits<double>::denorm_min())
            .apply<math::CopySignOp>(nearest));
  return result;
}

ExactResult fmt::emitExactSum(const FloatSpec &target, const ExactOperand &lhs,
                              const ExactOperand &rhs) {
  Extent lhsExtent(lhs.values), rhsExtent(rhs.values);
  Type type = getSumType(lhs.value.getBuilder(), target, lhsExtent, rhsExtent);
  Expr a = lhs.value.resize(type), b = rhs.value.resize(type);
  ExactResult sum = add(target, a, b);
  if (lhsExtent.isSafeIn(type) && rhsExtent.isSafeIn(type))
    return sum;
  return guardRange(sum, isFinite(a) & isFinite(b));
}

ExactResult fmt::emitExactProduct(const ExactOperand &lhs,
                                  const ExactOperand &rhs) {
  Builder &builder = lhs.value.getBuilder();
  Extent extent = Extent(lhs.values) * Extent(rhs.values);
  for (Type type : {builder.getF32Type(), builder.getF64Type()})
    if (extent.isSafeIn(type) && Extent(lhs.values).isSafeIn(type) &&
        Extent(rhs.values).isSafeIn(type))
      return {lhs.value.resize(type) * rhs.value.resize(type), {}};
  Expr a = toDouble(lhs.value), b = toDouble(rhs.value);
  Expr product = a * b;
  return guardRange({product, fma(a, b, -product)}, isFinite(a) & isFinite(b),
                    a.ne(0) & b.ne(0));
}

ExactResult fmt::emitExactQuotient(const ExactOperand &lhs,
                                   const ExactOperand &rhs) {
  Expr a = toDouble(lhs.value), b = toDouble(rhs.value);
  Expr quotient = a / b;
  Expr remainder = fma(-quotient, b, a);
  ExactResult result{quotient, remainder.unless(b < 0, -remainder)};
  if (lhs.values.fitsIn(APFloat::IEEEsingle()) &&
      rhs.values.fitsIn(APFloat::IEEEsingle()))
    return result;
  return guardRange(result, isFinite(a) & b.ne(0), a.ne(0) & isFinite(b));
}

ExactResult fmt::emitExactRoot(const ExactOperand &input) {
  Expr a = toDouble(input.value);
  Expr root = a.apply<math::SqrtOp>();
  return {root, fma(-root, root, a)};
}

ExactResult fmt::emitExactFma(const FloatSpec &target, const ExactOperand &lhs,
                              const ExactOperand &rhs,
                              const ExactOperand &addend) {
  ExactResult product = emitExactProduct(lhs, rhs);
  Extent addendExtent(addend.values);
  if (!product.error) {
    Type type =
        getSumType(lhs.value.getBuilder(), target,
                   Extent(lhs.values) * Extent(rhs.values), addendExtent);
    if (addendExtent.isSafeIn(type))
      return add(target, product.nearest.resize(type),
                 addend.value.resize(type));
    product = {toDouble(product.nearest), {}};
    product.error = product.nearest.like(0);
  }

  // The error of the FPU's fma, by Boldo and Muller's error-free transform.
  Expr a = toDouble(lhs.value), b = toDouble(rhs.value);
  Expr c = toDouble(addend.value);
  Expr nearest =
      target.rounding == Rounding::Down ? -fma(-a, b, -c) : fma(a, b, c);
  ExactResult low = twoSum(c, product.error);
  ExactResult high = twoSum(product.nearest, low.nearest);
  Expr error = ((high.nearest - nearest) + high.error) + low.error;
  return guardRange({nearest, error}, isFinite(a) & isFinite(b) & isFinite(c));
}

ExactResult fmt::emitExactInteger(Expr integer, bool isUnsigned) {
  Type f64 = integer.getBuilder().getF64Type();
  auto convert = [&](Expr part) {
    return isUnsigned ? part.cast<arith::UIToFPOp>(f64)
                      : part.cast<arith::SIToFPOp>(f64);
  };
  if (integer.getWidth() <= std::numeric_limits<double>::digits)
    return {convert(integer), {}};
  Expr low = integer & std::numeric_limits<uint32_t>::max();
  return twoSum(convert(integer ^ low), convert(low));
}
