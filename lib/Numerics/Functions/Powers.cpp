//===- Powers.cpp - pow and cbrt ------------------------------------------===//

#include "Emitters.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::fmt;
using namespace mlir::fmt::functions;

/// Infinities count as whole.
static Expr isWhole(Expr x) { return x.apply<math::FloorOp>().eq(x); }

/// a^y, for an a of at least 0 and a y other than 0.
static Expr emitPositivePow(Expr a, Expr y) {
  // exp turns an absolute error into a relative one, so an argument near 745
  // needs ten more bits than the result.
  DoubleDouble log = emitPreciseLog(a);
  log.high = log.high.unless(a.eq(0.0), -kInfinity).unless(a.eq(kInfinity), a);
  return emitRoundedExp(log * y).unless(a.eq(1.0), 1.0);
}

Expr functions::emitPow(Expr x, Expr y) {
  Expr a = abs(x);
  Expr result = emitPositivePow(a, y);
  Expr isWholePower = isWhole(y);
  Expr isOdd = isWholePower & ~isWhole(y * 0.5);
  result = result.unless(isOdd, copySign(result, x));

  Expr takesAnyPower = (x >= 0.0) | a.eq(kInfinity);
  Expr isReal = (takesAnyPower & isNumber(y)) | (isWholePower & isNumber(x));
  return nanOutside(isReal, result).unless(x.eq(1.0) | y.eq(0.0), 1.0);
}

Expr functions::emitCbrt(Expr x) {
  // |x| = m * 2^(3 * third), where m = mantissa * 2^rest and rest is -1, 0
  // or 1.
  Expr a = abs(x);
  auto [mantissa, exponent] = factorize(a);
  Expr third = roundProduct(toReal(exponent), 1.0 / 3).integer;
  Expr rest = exponent - (third + third + third);
  Expr m = mantissa * getPowerOfTwo(rest);

  // The binomial series and the root of 2^rest give 11 bits.
  Expr root =
      evaluate(mantissa - 1.0, {1.0, 1.0 / 3, -1.0 / 9, 5.0 / 81, -10.0 / 243});
  root = root * x.like(1.0).unless(rest > 0, 1.26).unless(rest < 0, 0.7937);
  // A step of Halley's method triples them.
  Expr cube = root * root * root;
  root = root * (fma(m, 2.0, cube) / fma(cube, 2.0, m));
  // A step of Newton's doubles them, given a residual that is as precise.
  DoubleDouble square = DoubleDouble(root) * root;
  Expr residual = fma(square.low, root, fma(square.high, root, -m));
  root = root - residual / (square.high * 3.0);

  Expr result = copySign(root * getPowerOfTwo(third), x);
  return nanOutside(isNumber(x), result.unless(a.eq(0.0) | a.eq(kInfinity), x));
}
