//===- ErrorFunctions.cpp - erf and erfc ----------------------------------===//
//
// Near zero, erf is its Taylor series. Elsewhere, erfc(|x|) is exp(-x^2) times
// a smooth factor. Whichever function is left is a difference from 1 or 2.
//
//===----------------------------------------------------------------------===//

#include "Emitters.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

static constexpr double kEndOfSeries = 0.5;

/// erf(x) / x, for |x| up to kEndOfSeries.
static DoubleDouble emitSeries(Expr x) {
  // 2 / sqrt(pi), and a third of its negative.
  static constexpr Constant kHead[] = {
      {1.1283791670955126, 1.533545961316588e-17},
      {-0.37612638903183754, 1.3391897206030649e-17}};
  return evaluate(DoubleDouble(x) * x, kHead, tabulate(2, 13, [](int n) {
                    return alternate(n) * kHead[0].high /
                           (factorial(n) * (2 * n + 1));
                  }));
}

/// erfc(a), for an a from kEndOfSeries to 28, where it has long become 0.
static Scaled emitTail(Expr a) {
  // A Chebyshev fit of erfc(a) * exp(a^2) * (a + 3) in t = (a - 3) / (a + 3),
  // on that interval.
  static constexpr Constant kHead[] = {
      {1.0740069070883398, -8.807839166772984e-17},
      {-0.8833944531698836, -3.7141020494249114e-17},
      {0.5902283571041016, 5.359173876288806e-18},
      {-0.31046726190056156, 2.223348928729744e-18},
      {0.11952776128730892, -6.773817673874883e-18}};
  static constexpr double kTail[] = {
      -0.026827234624724486,   -0.0012124166277572678,  0.0030340620057898154,
      -0.0005483096839751027,  -0.00027677789316837094, 0.00010756142590183302,
      3.0398451830690995e-05,  -1.7470285416415952e-05, -4.7503596636076955e-06,
      2.7645933545398984e-06,  1.0018119899069284e-06,  -4.06573738203974e-07,
      -2.3841884967151173e-07, 4.465027302296961e-08,   5.575181450850265e-08,
      -3.4376218876655784e-10, -1.1430099934447282e-08, -8.699302272952263e-10,
      1.558866122216002e-09};
  DoubleDouble sum = DoubleDouble(a) + a.like(3.0);
  // The difference is exact, as it is smaller than the sum.
  DoubleDouble t = DoubleDouble(sum.high - 6.0, sum.low) / sum;
  DoubleDouble factor = evaluate(t, kHead, kTail) / sum;
  Scaled gauss = emitScaledExp(DoubleDouble(-a) * a);
  return {gauss.value * factor, gauss.exponent};
}

/// A tail as a plain number, or something else that is negligible beside 1.
static DoubleDouble unscale(const Scaled &tail) {
  return tail.value.scale(getPowerOfTwo(tail.exponent.max(-200)));
}

Expr functions::emitErf(Expr x) {
  Expr a = abs(x).min(28.0);
  DoubleDouble tail = unscale(emitTail(a));
  Expr outer = tail.like(1.0).plusSmaller(-tail).round();
  // The scale keeps the low part of the product from underflowing.
  DoubleDouble series = emitSeries(a);
  Expr inner = Scaled{series * (a * 0x1p128),
                      x.constant(x.getBuilder().getI64Type(), -128)}
                   .round();
  return nanOutside(isNumber(x),
                    copySign(outer.unless(a < kEndOfSeries, inner), x));
}

Expr functions::emitErfc(Expr x) {
  Expr a = abs(x).min(28.0), isNearZero = a < kEndOfSeries;
  Scaled tail = emitTail(a);
  DoubleDouble erf = emitSeries(x) * x;
  DoubleDouble whole = x.like(2.0).unless(isNearZero, 1.0);
  Expr difference =
      whole.plusSmaller(-unscale(tail).unless(isNearZero, erf)).round();
  Expr right = tail.round();
  return nanOutside(isNumber(x), difference.unless(x >= kEndOfSeries, right));
}
