//===- NarrowFunctions.cpp - Shorter code for results of 24 bits ----------===//
//
// The functions that models use most, in plain f64 with a relative error of
// about 1e-10 at most. Rounded to f32, their results are nearly always
// correctly rounded, subnormals included.
//
//===----------------------------------------------------------------------===//

#include "Emitters.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

/// Returns k and p such that exp(x) = 2^k * (1 + p).
static std::pair<Expr, Expr> reduceExp(Expr x) {
  Whole k = roundProduct(x, std::numbers::log2e);
  Expr r = fma(k.real, -std::numbers::ln2, x);
  Coefficients series = tabulate(1, 10, [](int n) { return 1 / factorial(n); });
  return {k.integer, r * evaluate(r, series)};
}

/// Neither overflows nor vanishes, so a later rounding counts that it does.
static Expr emitFiniteExp(Expr x) {
  auto [k, p] = reduceExp(x.max(-745.0).min(709.78));
  // Two factors reach the subnormals and the last binade.
  Expr half = (k + 2048) >> 1;
  Expr scale = getPowerOfTwo(half - 1024);
  return fma(p, scale, scale) * getPowerOfTwo(k - half + 1024);
}

Expr functions::emitNarrowExp(Expr x) {
  return emitFiniteExp(x)
      .unless(x.eq(-kInfinity), 0.0)
      .unless(x.eq(kInfinity), x);
}

Expr functions::emitNarrowExpm1(Expr x) {
  auto [k, p] = reduceExp(x.max(-40.0).min(710.0));
  // Half of the result reaches the last binade.
  Expr scale = getPowerOfTwo(k - 1);
  Expr result = fma(p, scale, scale - 0.5) * 2.0;
  return nanOutside(isNumber(x), result.unless(isVeryTiny(x), x));
}

Expr functions::emitNarrowTanh(Expr x) {
  auto [k, p] = reduceExp(abs(x).min(20.0) * 2.0);
  Expr scale = getPowerOfTwo(k);
  Expr expm1 = fma(p, scale, scale - 1.0);
  return copySign(expm1 / (expm1 + 2.0), x);
}

/// log(2^exponent * m), given s = (m - 1) / (m + 1): log(m) is 2 * atanh(s).
static Expr emitLogSeries(Expr exponent, Expr s) {
  Expr series =
      evaluate(s * s, tabulate(0, 7, [](int n) { return 2.0 / (2 * n + 1); }));
  return fma(toReal(exponent), std::numbers::ln2, s * series);
}

Expr functions::emitNarrowLog(Expr x) {
  auto [m, exponent] = factorize(x);
  return emitLogSeries(exponent, (m - 1.0) / (m + 1.0))
      .unless(~(x < kInfinity), x)
      .unless(x < 0.0, std::numeric_limits<double>::quiet_NaN())
      .unless(x.eq(0.0), -kInfinity);
}

Expr functions::emitNarrowLog1p(Expr x) {
  auto [m, exponent] = factorize(x + 1.0);
  // Near zero, the sum has lost bits of x that matter.
  Expr fraction = (m - 1.0).unless(exponent.eq(0), x);
  Expr result = emitLogSeries(exponent, fraction / (m + 1.0))
                    .unless(isVeryTiny(x) | x.eq(kInfinity), x)
                    .unless(x.eq(-1.0), -kInfinity);
  return nanOutside(x >= -1.0, result);
}

/// For |x| up to 1/2.
static Expr emitErfSeries(Expr x) {
  return x * evaluate(x * x, tabulate(0, 8, [](int n) {
                        return 2 * alternate(n) * std::numbers::inv_sqrtpi /
                               (factorial(n) * (2 * n + 1));
                      }));
}

/// erfc(|x|).
static Expr emitErfcTail(Expr x) {
  // A Chebyshev fit of erfc(a) * exp(a^2) * (a + 3) in t = (a - 3) / (a + 3).
  static constexpr double kFit[] = {
      1.0740069070872051,      -0.8833944535407279,    0.590228356888558,
      -0.3104672465870199,     0.11952777507777798,    -0.02682741495205487,
      -0.0012126156334869448,  0.003034959234515921,   -0.0005471353473668099,
      -0.00027885241976468287, 0.00010422504062275012, 3.234222175833405e-05,
      -1.2831620208065796e-05, -4.6524602558736334e-06};
  Expr a = abs(x).min(28.0);
  Expr inverse = a.like(1.0) / (a + 3.0);
  Expr tail =
      evaluate((a - 3.0) * inverse, kFit) * inverse * emitFiniteExp(-(a * a));
  return tail.max(std::numeric_limits<double>::denorm_min())
      .unless(x.eq(kInfinity), 0.0);
}

static Expr isNearZero(Expr x) { return abs(x) < 0.5; }

Expr functions::emitNarrowErf(Expr x) {
  return copySign(x.like(1.0) - emitErfcTail(x), x)
      .unless(isNearZero(x), emitErfSeries(x));
}

Expr functions::emitNarrowErfc(Expr x) {
  Expr tail = emitErfcTail(x);
  return tail.unless(x < 0.0, x.like(2.0) - tail)
      .unless(isNearZero(x), x.like(1.0) - emitErfSeries(x));
}
