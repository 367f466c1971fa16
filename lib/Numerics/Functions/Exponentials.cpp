//===- Exponentials.cpp - exp and the hyperbolic functions ----------------===//
//
// With x = k * log(2) + r, exp(x) is 2^k * (1 + p), where p = expm1(r) is a
// Taylor series. Each function works on p and applies 2^k last, so nothing
// overflows before the result does.
//
//===----------------------------------------------------------------------===//

#include "Emitters.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

namespace {
/// The number 2^k * (1 + p).
struct Exponential {
  DoubleDouble getMantissa() const { return p.like(1.0).plusSmaller(p); }

  /// 2^-k, but for a large k only something negligible that has a square.
  Expr getInverseScale() const { return getPowerOfTwo(-k.min(200)); }

  /// This number less 1, over 2^k.
  DoubleDouble getMantissaLessOne() const {
    return (p.like(1.0) + -getInverseScale()).plusSmaller(p);
  }

  /// value * 2^k, for a k up to 1030.
  Expr scale(Expr value) const { return value * 128.0 * getPowerOfTwo(k - 7); }

  Expr k;
  DoubleDouble p;
};
} // namespace

/// For |r| up to log(2) / 2.
static DoubleDouble emitExpm1Series(DoubleDouble r) {
  return r * evaluate(r, {1.0, 0.5},
                      tabulate(3, 15, [](int n) { return 1 / factorial(n); }));
}

static Exponential reduce(DoubleDouble x) {
  Whole k = roundProduct(x.high, std::numbers::log2e);
  // The high part is exact, as the bits that do not fit cancel.
  DoubleDouble r(fma(k.real, -kLn2.high, x.high),
                 x.low ? fma(k.real, -kLn2.low, x.low) : k.real * -kLn2.low);
  return {k.integer, emitExpm1Series(r.normalize())};
}

Scaled functions::emitScaledExp(DoubleDouble x) {
  Exponential power = reduce(x);
  return {power.getMantissa(), power.k};
}

Expr functions::emitRoundedExp(DoubleDouble x) {
  // Beyond this the result is infinite or 0.
  constexpr double kLimit = 750;
  DoubleDouble clamped = x.high.max(-kLimit).min(kLimit);
  if (x.low)
    clamped.low = x.low.unless(clamped.high.ne(x.high), 0.0);
  return emitScaledExp(clamped).round();
}

Expr functions::emitExp(Expr x) {
  return nanOutside(isNumber(x), emitRoundedExp(x));
}

Expr functions::emitExp2(Expr x) {
  Expr clamped = x.max(-1080.0).min(1080.0);
  Whole k = roundProduct(clamped, 1.0);
  DoubleDouble fraction = clamped - k.real;
  Exponential power{k.integer, emitExpm1Series(fraction * fraction.like(kLn2))};
  return nanOutside(isNumber(x), Scaled{power.getMantissa(), power.k}.round());
}

Expr functions::emitExpm1(Expr x) {
  Exponential power = reduce(x.max(-40.0).min(710.0));
  Expr result = power.scale(power.getMantissaLessOne().round());
  return nanOutside(isNumber(x), copySign(result, x));
}

/// sinh and cosh are infinite from here on.
static constexpr double kHyperbolicLimit = 711;

Expr functions::emitSinh(Expr x) {
  // With t = expm1(|x|), twice the result is t + t / (t + 1), where nothing
  // cancels.
  Exponential power = reduce(abs(x).min(kHyperbolicLimit));
  DoubleDouble t = power.getMantissaLessOne();
  DoubleDouble ratio = (t / power.getMantissa()).scale(power.getInverseScale());
  Expr result = power.scale(t.plusSmaller(ratio).round() * 0.5);
  return nanOutside(isNumber(x), copySign(result, x));
}

Expr functions::emitCosh(Expr x) {
  Exponential power = reduce(abs(x).min(kHyperbolicLimit));
  DoubleDouble rising = power.getMantissa();
  Expr inverseScale = power.getInverseScale();
  DoubleDouble falling = DoubleDouble(inverseScale * inverseScale) / rising;
  return nanOutside(isNumber(x),
                    power.scale(rising.plusSmaller(falling).round() * 0.5));
}

Expr functions::emitTanh(Expr x) {
  // With t = expm1(2 * |x|), the result is t / (t + 2).
  Exponential power = reduce(abs(x).min(20.0) * 2.0);
  DoubleDouble t = power.getMantissaLessOne();
  Expr result = (t / (t + power.getInverseScale() * 2.0)).round();
  return nanOutside(isNumber(x), copySign(result, x).unless(isTiny(x), x));
}
