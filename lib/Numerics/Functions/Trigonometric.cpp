//===- Trigonometric.cpp - sin, cos and tan -------------------------------===//
//
// The quadrant of |x| picks between the Taylor series of sin and of cos at what
// is left of the angle, and gives the sign.
//
//===----------------------------------------------------------------------===//

#include "AngleReduction.h"
#include "Emitters.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

/// Of sin(r) / r, in r^2.
static double getSineCoefficient(int n) {
  return alternate(n) / factorial(2 * n + 1);
}

/// Of cos(r), in r^2.
static double getCosineCoefficient(int n) {
  return alternate(n) / factorial(2 * n);
}

namespace {
/// An angle's quadrant, and the sine and cosine of the rest.
template <typename Number>
struct Rotation {
  Expr quadrant;
  Number sine, cosine;
};
} // namespace

static Rotation<DoubleDouble> emitRotation(Expr x) {
  auto [quadrant, r] = reduceAngle(abs(x), Precision::Double);
  DoubleDouble square = r * r;
  return {quadrant,
          r * evaluate(square, {1.0, kThird / -2},
                       tabulate(2, 9, getSineCoefficient)),
          evaluate(square, {1.0, -0.5}, tabulate(2, 10, getCosineCoefficient))};
}

static Rotation<Expr> emitNarrowRotation(Expr x) {
  auto [quadrant, r] = reduceAngle(abs(x), Precision::Narrow);
  Expr square = r.high * r.high;
  return {quadrant,
          r.high * evaluate(square, tabulate(0, 6, getSineCoefficient)),
          evaluate(square, tabulate(0, 7, getCosineCoefficient))};
}

static Expr toSingle(Expr x) { return x; }
static Expr toSingle(DoubleDouble x) { return x.round(); }

static Expr isOdd(Expr integer) { return (integer & 1).ne(0); }

/// Negates `x` where the i64 `bits` has its top bit set.
static Expr flipSign(Expr x, Expr bits) {
  return (x.toBits() ^ (bits & (uint64_t{1} << 63))).toFloat();
}

static Expr requireFinite(Expr x, Expr result) {
  return nanOutside(abs(x) < kInfinity, result);
}

template <typename Number>
static Expr getSine(Expr x, const Rotation<Number> &rotation) {
  auto [quadrant, sine, cosine] = rotation;
  Expr result = toSingle(sine.unless(isOdd(quadrant), cosine));
  return requireFinite(x, flipSign(result, (quadrant << 62) ^ x.toBits()));
}

template <typename Number>
static Expr getCosine(Expr x, const Rotation<Number> &rotation) {
  auto [quadrant, sine, cosine] = rotation;
  Expr result = toSingle(cosine.unless(isOdd(quadrant), sine));
  return requireFinite(x, flipSign(result, (quadrant + 1) << 62));
}

template <typename Number>
static Expr getTangent(Expr x, const Rotation<Number> &rotation) {
  auto [quadrant, sine, cosine] = rotation;
  Expr swaps = isOdd(quadrant);
  Number numerator = sine.unless(swaps, cosine);
  Expr result = toSingle(numerator / cosine.unless(swaps, sine));
  return requireFinite(x, flipSign(result, (quadrant << 63) ^ x.toBits()));
}

Expr functions::emitSin(Expr x) { return getSine(x, emitRotation(x)); }

Expr functions::emitCos(Expr x) { return getCosine(x, emitRotation(x)); }

Expr functions::emitTan(Expr x) { return getTangent(x, emitRotation(x)); }

Expr functions::emitNarrowSin(Expr x) {
  return getSine(x, emitNarrowRotation(x));
}

Expr functions::emitNarrowCos(Expr x) {
  return getCosine(x, emitNarrowRotation(x));
}

Expr functions::emitNarrowTan(Expr x) {
  return getTangent(x, emitNarrowRotation(x));
}
