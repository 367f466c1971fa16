//===- DoubleDouble.cpp - Numbers as the sum of two f64 -------------------===//

#include "DoubleDouble.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

/// sum + low, where `low` may be null.
static Expr addLow(Expr sum, Expr low) { return low ? sum + low : sum; }

/// sum + low * factor, where `low` may be null.
static Expr addLow(Expr sum, Expr low, Expr factor) {
  return low ? fma(low, factor, sum) : sum;
}

DoubleDouble DoubleDouble::like(Constant constant) const {
  return {high.like(constant.high),
          constant.low == 0 ? Expr() : high.like(constant.low)};
}

DoubleDouble DoubleDouble::normalize() const {
  return low ? DoubleDouble(high).plusSmaller(low) : *this;
}

DoubleDouble DoubleDouble::operator+(DoubleDouble rhs) const {
  Expr sum = high + rhs.high;
  Expr right = sum - high;
  Expr leftError = high - (sum - right);
  Expr error = leftError + (rhs.high - right);
  return {sum, addLow(addLow(error, low), rhs.low)};
}

DoubleDouble DoubleDouble::plusSmaller(DoubleDouble rhs) const {
  Expr sum = high + rhs.high;
  Expr error = (high - sum) + rhs.high;
  return {sum, addLow(addLow(error, low), rhs.low)};
}

DoubleDouble DoubleDouble::operator*(DoubleDouble rhs) const {
  Expr product = high * rhs.high;
  Expr error = fma(high, rhs.high, -product);
  return {product, addLow(addLow(error, low, rhs.high), rhs.low, high)};
}

DoubleDouble DoubleDouble::operator/(DoubleDouble rhs) const {
  Expr inverse = high.like(1.0) / rhs.high;
  Expr quotient = high * inverse, negated = -quotient;
  Expr remainder = addLow(fma(negated, rhs.high, high), low);
  return {quotient, addLow(remainder, rhs.low, negated) * inverse};
}

DoubleDouble DoubleDouble::scale(Expr::Operand factor) const {
  return {high * factor, low ? low * factor : low};
}

DoubleDouble DoubleDouble::sqrt() const {
  Expr root = high.apply<math::SqrtOp>();
  Expr remainder = addLow(fma(-root, root, high), low);
  // The bound avoids 0 / 0.
  return {root, remainder / (root + root).max(0x1p-1022)};
}

DoubleDouble DoubleDouble::unless(Expr condition,
                                  DoubleDouble replacement) const {
  auto orZero = [&](Expr part) { return part ? part : high.like(0.0); };
  return {high.unless(condition, replacement.high),
          orZero(low).unless(condition, orZero(replacement.low))};
}

DoubleDouble functions::evaluate(DoubleDouble x, ArrayRef<Constant> head,
                                 ArrayRef<double> tail) {
  // With a step of Horner's scheme, the largest term is rounded only once.
  DoubleDouble sum =
      fma(evaluate(x.high, tail.drop_front()), x.high, tail.front());
  for (Constant constant : llvm::reverse(head)) {
    DoubleDouble coefficient = x.like(constant);
    Expr high = fma(sum.high, x.high, coefficient.high);
    // The difference is exact, as the two are within a factor of two.
    Expr low = fma(sum.high, x.high, coefficient.high - high);
    low = addLow(addLow(low, coefficient.low), x.low, sum.high);
    sum = {high, addLow(low, sum.low, x.high)};
  }
  return sum;
}

Expr Scaled::round() const {
  // Two factors reach the subnormals and the last binade.
  Expr last = exponent.like(200).unless(exponent < 0, -200);
  DoubleDouble part = value.scale(getPowerOfTwo(exponent - last));
  // A sum with what becomes the least normal number has a subnormal's ulp.
  constexpr double kLeastNormal = 0x1p-1022 * 0x1p200;
  Expr offset =
      part.high.like(0.0).unless(part.high < kLeastNormal, kLeastNormal);
  Expr rounded = DoubleDouble(offset).plusSmaller(part).round() - offset;
  return rounded * getPowerOfTwo(last);
}
