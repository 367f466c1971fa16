//===- InverseTrigonometric.cpp - asin, acos, atan and atan2 --------------===//
//
// Each is the angle of a point. A rotation by a multiple of pi / 4 brings the
// point within pi / 8 of the x axis, where a polynomial gives the rest.
//
//===----------------------------------------------------------------------===//

#include "Emitters.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

/// For |t| up to tan(pi / 8).
static DoubleDouble emitSmallAtan(DoubleDouble t) {
  // A Chebyshev fit of (atan(t) / t - 1 + z / 3) / z^2 in z = t^2, from 0 to
  // 0.1717.
  static constexpr double kFit[] = {
      0.19999999999999998,   -0.1428571428571013,   0.11111111110139475,
      -0.09090909002079195,  0.07692303513068104,   -0.06666551441343647,
      0.05880359490856954,   -0.052407823793187605, 0.045976880200662526,
      -0.035728923708121925, 0.017539066237960105};
  return t * evaluate(t * t, {1.0, kThird / -1}, kFit);
}

/// The angle of the point (x, y), or of (-x, y) where `isLeft` holds, which may
/// be null. Neither coordinate is negative, and the larger is far from the ends
/// of f64's range.
static Expr emitAngle(DoubleDouble y, DoubleDouble x, Expr isLeft = {}) {
  constexpr double kTanOfEighthPi = std::numbers::sqrt2 - 1;
  Expr isFlat = y.high <= x.high * kTanOfEighthPi;
  Expr isSteep = x.high < y.high * kTanOfEighthPi;
  DoubleDouble negated = -x;
  DoubleDouble rise = (y + negated).unless(isFlat, y).unless(isSteep, negated);
  DoubleDouble run = (y + x).unless(isFlat, x).unless(isSteep, y);
  DoubleDouble rest = emitSmallAtan(rise / run);
  Expr octant = x.high.like(1.0).unless(isFlat, 0.0).unless(isSteep, 2.0);
  if (isLeft) {
    octant = octant.unless(isLeft, octant.like(4.0) - octant);
    rest = rest.scale(octant.like(1.0).unless(isLeft, -1.0));
  }
  // The high part of pi ends in three zeros, so its product is exact.
  constexpr Constant kQuarterPi = kHalfPi / 2;
  DoubleDouble base(octant * kQuarterPi.high, octant * kQuarterPi.low);
  return base.plusSmaller(rest).round();
}

/// sqrt(1 - a^2).
static DoubleDouble emitOtherLeg(Expr a) {
  DoubleDouble one = a.like(1.0);
  return one.plusSmaller(DoubleDouble(-a) * a).normalize().sqrt();
}

Expr functions::emitAsin(Expr x) {
  Expr a = abs(x);
  return nanOutside(a <= 1.0, copySign(emitAngle(a, emitOtherLeg(a)), x));
}

Expr functions::emitAcos(Expr x) {
  Expr a = abs(x), isLeft = x < 0.0;
  return nanOutside(a <= 1.0, emitAngle(emitOtherLeg(a), a, isLeft));
}

Expr functions::emitAtan(Expr x) {
  Expr a = abs(x).min(0x1p100);
  return nanOutside(isNumber(x), copySign(emitAngle(a, x.like(1.0)), x));
}

Expr functions::emitAtan2(Expr y, Expr x) {
  // Points at infinity and the origin become others with the same angle.
  Expr rise = abs(y), run = abs(x), larger = rise.max(run);
  Expr isInfinite = larger.eq(kInfinity);
  auto makeFinite = [&](Expr side) {
    return side.unless(isInfinite, 0.0).unless(side.eq(kInfinity), 1.0);
  };
  rise = makeFinite(rise);
  run = makeFinite(run).unless(larger.eq(0.0), 1.0);

  Expr scale = x.like(0x1p200).unless(larger > 1.0, 0x1p-200);
  Expr isLeft = x.toBits() < 0;
  Expr scaledRise = rise * scale;
  Expr angle = emitAngle(scaledRise, run * scale, isLeft);
  // A tiny angle is its slope, and only a plain division rounds that well among
  // the subnormals.
  Expr slope = rise / run;
  angle = angle.unless((slope < 0x1p-60) & ~isLeft, slope);
  return nanOutside(isNumber(x) & isNumber(y), copySign(angle, y));
}
