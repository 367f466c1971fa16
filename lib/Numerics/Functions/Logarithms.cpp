//===- Logarithms.cpp - log and the inverse hyperbolic functions ----------===//
//
// With x = 2^e * (1 + f), log(x) is e * log(2) + 2 * atanh(f / (2 + f)). The
// argument of atanh is below 0.172, where its Taylor series is short.
//
//===----------------------------------------------------------------------===//

#include "Emitters.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

namespace {
/// The number 2^exponent * (1 + fraction).
struct Reduced {
  Expr exponent;
  DoubleDouble fraction;
};
} // namespace

static Reduced reduce(DoubleDouble x) {
  auto [mantissa, exponent] = factorize(x.high);
  DoubleDouble fraction = mantissa - 1.0;
  // The low part is negligible long before the bound.
  if (x.low)
    fraction = fraction.plusSmaller(x.low * getPowerOfTwo(-exponent.min(200)));
  return {exponent, fraction};
}

/// Takes `terms` terms of the series, which starts with `head`.
static DoubleDouble emitLogSeries(Reduced x, ArrayRef<Constant> head = {1.0},
                                  int terms = 11) {
  DoubleDouble s = x.fraction / x.fraction.like(2.0).plusSmaller(x.fraction);
  Coefficients tail = tabulate(static_cast<int>(head.size()), terms,
                               [](int n) { return 1.0 / (2 * n + 1); });
  DoubleDouble atanh = s * evaluate(s * s, head, tail);
  return (s.like(kLn2) * toReal(x.exponent)).plusSmaller(atanh.scale(2.0));
}

DoubleDouble functions::emitPreciseLog(Expr x) {
  constexpr Constant kFifth(1.0 / 5, -0x1p-54 / 5);
  return emitLogSeries(reduce(x), {1.0, kThird, kFifth}, 13);
}

/// Adds the special values of a logarithm that is -infinity at `pole`.
static Expr addSpecialValues(Expr result, Expr x, double pole) {
  return nanOutside(
      x >= pole,
      result.unless(x.eq(pole), -kInfinity).unless(x.eq(kInfinity), x));
}

Expr functions::emitLog(Expr x) {
  return addSpecialValues(emitLogSeries(reduce(x)).round(), x, 0);
}

static Expr emitLogTimes(Expr x, Constant factor) {
  DoubleDouble log = emitLogSeries(reduce(x));
  return addSpecialValues((log * log.like(factor)).round(), x, 0);
}

Expr functions::emitLog2(Expr x) {
  return emitLogTimes(x, {std::numbers::log2e, 2.0355273740931033e-17});
}

Expr functions::emitLog10(Expr x) {
  return emitLogTimes(x, {std::numbers::log10e, 1.098319650216765e-17});
}

Expr functions::emitLog1p(Expr x) {
  Expr result = emitLogSeries(reduce(DoubleDouble(x) + x.like(1.0))).round();
  return addSpecialValues(result.unless(isVeryTiny(x), x), x, -1);
}

/// log(x + sqrt(x^2 + offset)), for an x of at least 0 and an offset of 1 or
/// -1.
static Expr emitLogOfSumWithRoot(Expr x, double offset) {
  DoubleDouble square = DoubleDouble(x) * x;
  DoubleDouble sum = (square + x.like(offset)).normalize().sqrt() + x;
  // Here the sum is 2 * x, but the square may overflow, and so may the sum.
  Expr isLarge = x > 0x1p30;
  Reduced reduced = reduce(sum.normalize().unless(isLarge, x));
  reduced.exponent = reduced.exponent.unless(isLarge, reduced.exponent + 1);
  return emitLogSeries(reduced).round().unless(x.eq(kInfinity), x);
}

Expr functions::emitAsinh(Expr x) {
  Expr result = copySign(emitLogOfSumWithRoot(abs(x), 1), x);
  return nanOutside(isNumber(x), result.unless(isTiny(x), x));
}

Expr functions::emitAcosh(Expr x) {
  return nanOutside(x >= 1.0, emitLogOfSumWithRoot(x, -1));
}

Expr functions::emitAtanh(Expr x) {
  Expr a = abs(x);
  DoubleDouble one = x.like(1.0);
  DoubleDouble above = one.plusSmaller(a);
  DoubleDouble ratio = above / one.plusSmaller(-a);
  Expr result = emitLogSeries(reduce(ratio)).round() * 0.5;
  result = copySign(result.unless(a.eq(1.0), kInfinity), x);
  return nanOutside(a <= 1.0, result.unless(isTiny(x), x));
}
