//===- Basics.h - Small steps on f64 values ---------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_NUMERICS_FUNCTIONS_BASICS_H
#define FMT_MLIR_LIB_NUMERICS_FUNCTIONS_BASICS_H

#include "fmt-mlir/Dialect/Expr.h"
#include <limits>

namespace mlir::fmt::functions {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

Expr fma(Expr a, Expr::Operand b, Expr::Operand c);
Expr abs(Expr x);
Expr copySign(Expr magnitude, Expr sign);

/// `result` inside the domain, and the positive quiet NaN outside. Machines
/// differ in the sign and payload of the NaNs that their arithmetic gives.
Expr nanOutside(Expr isInDomain, Expr result);
inline Expr isNumber(Expr x) { return x.eq(x); }

/// Whether f(x) rounds to x, for an f(x) = x + c * x^3 + ... with |c| below 1.
inline Expr isTiny(Expr x) { return abs(x) < 0x1p-30; }
/// The same for an f(x) = x + c * x^2 + ...
inline Expr isVeryTiny(Expr x) { return abs(x) < 0x1p-60; }

/// A whole number as f64 and as i64.
struct Whole {
  Expr real, integer;
};

/// The whole number nearest to x * factor. It is arbitrary, but not poison, if
/// that product is not below 2^51 in magnitude.
Whole roundProduct(Expr x, double factor);

/// Converts an i64 that fits in 32 bits.
Expr toReal(Expr integer);

/// For an i64 from -1022 to 1023.
Expr getPowerOfTwo(Expr exponent);

/// The number mantissa * 2^exponent, whose exponent is an i64.
struct Factors {
  Expr mantissa, exponent;
};

/// Gives a mantissa between sqrt(1/2) and sqrt(2), for a finite x above 0.
Factors factorize(Expr x);

/// A polynomial's coefficients, which start with the constant one.
using Coefficients = SmallVector<double, 16>;

/// The coefficients numbered from `begin` up to, but without, `end`.
Coefficients tabulate(int begin, int end,
                      function_ref<double(int)> coefficient);

/// Estrin's scheme, whose chain of dependent steps is short.
Expr evaluate(Expr x, ArrayRef<double> coefficients);

constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

/// (-1)^n.
constexpr double alternate(int n) { return n % 2 ? -1 : 1; }

} // namespace mlir::fmt::functions

#endif // FMT_MLIR_LIB_NUMERICS_FUNCTIONS_BASICS_H
