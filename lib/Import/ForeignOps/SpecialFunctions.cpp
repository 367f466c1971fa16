//===- SpecialFunctions.cpp - Functions that the math dialect lacks -------===//
//
// Textbook series, evaluated in f64. They are rare in models, so they are
// chosen for being easy to check, and not for speed.
//
//===----------------------------------------------------------------------===//

#include "SpecialFunctions.h"

#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>
#include <limits>
#include <numbers>

using namespace mlir;
using namespace mlir::fmt;
using std::numbers::pi;

static constexpr double kInfinity = std::numeric_limits<double>::infinity();
static constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// The Bernoulli numbers B2, B4, ...
static constexpr double kBernoulli[] = {1. / 6,   -1. / 30,    1. / 42,
                                        -1. / 30, 5. / 66,     -691. / 2730,
                                        7. / 6,   -3617. / 510};

/// From here on, series in those numbers are as accurate as f64.
static constexpr int kAsymptotic = 10;

static Expr abs(Expr x) { return x.apply<math::AbsFOp>(); }
static Expr exp(Expr x) { return x.apply<math::ExpOp>(); }
static Expr floor(Expr x) { return x.apply<math::FloorOp>(); }
static Expr log(Expr x) { return x.apply<math::LogOp>(); }
static Expr sqrt(Expr x) { return x.apply<math::SqrtOp>(); }
static Expr inverse(Expr x) { return x.like(1) / x; }
static Expr isInteger(Expr x) { return x.eq(floor(x)); }

static Expr choose(Expr condition, Expr::Operand yes, Expr no) {
  return no.unless(condition, yes);
}

/// The polynomial with the given coefficients, the constant one first.
static Expr evaluate(ArrayRef<double> coefficients, Expr x) {
  Expr sum = x.like(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = sum * x + coefficient;
  return sum;
}

/// The sum over k = 1, 2, ... of B2k / divisor(2k) / z^(2k-2).
static Expr sumBernoulli(Expr z, function_ref<double(double)> divisor) {
  SmallVector<double> coefficients;
  for (auto [i, number] : llvm::enumerate(kBernoulli))
    coefficients.push_back(number / divisor(2.0 * double(i + 1)));
  return evaluate(coefficients, inverse(z * z));
}

/// pi times the distance from the nearest integer, for the reflection formulas.
static Expr getAngle(Expr x) { return (x - x.apply<math::RoundEvenOp>()) * pi; }

/// Stirling's series.
static Expr logGamma(Expr x) {
  Expr reflects = x < 0.5, y = choose(reflects, -x + 1, x);
  Expr product = y;
  for (int i = 1; i < kAsymptotic; ++i)
    product = product * (y + i);
  Expr shifts = y < kAsymptotic, z = choose(shifts, y + kAsymptotic, y);
  Expr series = sumBernoulli(z, [](double n) { return n * (n - 1); }) / z;
  Expr result = (z - 0.5) * (log(z) - 1) + (std::log(2 * pi) - 1) / 2;
  result = result + series - log(choose(shifts, product, x.like(1)));
  result = choose(y.eq(1) | y.eq(2), 0, result);

  Expr logSine = log(abs(getAngle(x)).apply<math::SinOp>());
  result = choose(reflects, -logSine + std::log(pi) - result, result);
  return choose(reflects & isInteger(x), kInfinity, result);
}

static Expr digamma(Expr x) {
  Expr reflects = x < 0.5, y = choose(reflects, -x + 1, x);
  Expr z = y + kAsymptotic;
  Expr series = sumBernoulli(z, [](double n) { return n; }) / z;
  Expr result = log(z) - (series + 0.5) / z;
  for (int i = kAsymptotic - 1; i >= 0; --i)
    result = result - inverse(y + i);
  Expr reflected = result - inverse(getAngle(x).apply<math::TanOp>()) * pi;
  return choose(reflects, choose(isInteger(x), kNaN, reflected), result);
}

/// The Euler-Maclaurin formula, for q >= 0.
static Expr sumZeta(Expr s, Expr q) {
  Expr z = q + kAsymptotic;
  Expr factor = s / z / 2, tail = z / (s - 1) + 0.5;
  for (auto [i, number] : llvm::enumerate(kBernoulli)) {
    double n = 2.0 * double(i + 1);
    tail = tail + factor * number;
    factor = factor * (s + (n - 1)) * (s + n) / (z * z * ((n + 1) * (n + 2)));
  }
  Expr sum = tail * z.apply<math::PowFOp>(-s);
  for (int i = kAsymptotic - 1; i >= 0; --i)
    sum = sum + (q + i).apply<math::PowFOp>(-s);
  return choose(q.eq(kInfinity), 0, sum);
}

static Expr zeta(Expr s, Expr q) {
  // The terms with a negative base are a difference of two more such sums.
  Expr isNegative = q < 0, isEven = isInteger(s / 2);
  Expr fraction = q - floor(q);
  Expr sum = sumZeta(s, choose(isNegative, fraction, q));
  Expr head = sumZeta(s, -fraction + 1) - sumZeta(s, -q + 1);
  head = choose(isInteger(s), choose(isEven, head, -head), s.like(kNaN));
  sum = choose(isNegative, sum + head, sum);
  sum = choose((q < 1) & isInteger(q), choose(isEven, kInfinity, s.like(kNaN)),
               sum);
  return choose(s.eq(1), kInfinity, choose(s < 1, kNaN, sum));
}

Value fmt::buildLogGamma(ImplicitLocOpBuilder &builder, ValueRange operands) {
  return logGamma({builder, operands[0]});
}

Value fmt::buildDigamma(ImplicitLocOpBuilder &builder, ValueRange operands) {
  return digamma({builder, operands[0]});
}

Value fmt::buildZeta(ImplicitLocOpBuilder &builder, ValueRange operands) {
  return zeta({builder, operands[0]}, {builder, operands[1]});
}

Value fmt::buildPolygamma(ImplicitLocOpBuilder &builder, ValueRange operands) {
  Expr n{builder, operands[0]}, x{builder, operands[1]};
  Expr factorial = exp(logGamma(n + 1));
  Expr result = factorial * zeta(n + 1, x);
  result = choose(isInteger(n / 2), -result, result);
  result = choose(n.eq(0), digamma(x), result);
  return choose(n.eq(floor(abs(n))), result, x.like(kNaN));
}

Value fmt::buildErfInv(ImplicitLocOpBuilder &builder, ValueRange operands) {
  Expr signedY{builder, operands[0]}, y = abs(signedY);

  // Winitzki's approximation has two correct digits, and each step of Halley's
  // method triples them.
  constexpr double a = 0.147;
  Expr logarithm = (-y * y).apply<math::Log1pOp>();
  Expr t = logarithm / 2 + 2 / (pi * a), u = logarithm / -a;
  Expr x = sqrt(u / (sqrt(t * t + u) + t));
  for (int i = 0; i < 3; ++i) {
    Expr upperError = -y + 1 - x.apply<math::ErfcOp>();
    Expr error = choose(y < 0.5, x.apply<math::ErfOp>() - y, upperError);
    Expr step = error * exp(x * x) * (std::sqrt(pi) / 2);
    x = x - step / (x * step + 1);
  }
  return choose(y.eq(1), kInfinity, x).apply<math::CopySignOp>(signedY);
}

Value fmt::buildBesselI1e(ImplicitLocOpBuilder &builder, ValueRange operands) {
  Expr signedX{builder, operands[0]}, x = abs(signedX);

  // The power series and the asymptotic one both reach f64's accuracy at 20.
  SmallVector<double> power{0.5}, asymptotic{1};
  for (int k = 1; k <= 36; ++k)
    power.push_back(power.back() / (4 * k * (k + 1)));
  for (int k = 1; k <= 24; ++k)
    asymptotic.push_back(asymptotic.back() * ((2 * k - 1) * (2 * k - 1) - 4) /
                         (8 * k));
  Expr near = evaluate(power, x * x) * x * exp(-x);
  // 2 pi x could overflow.
  Expr far = evaluate(asymptotic, inverse(x)) / (sqrt(x * (pi / 8)) * 4);
  return choose(x < 20, near, far).apply<math::CopySignOp>(signedX);
}
