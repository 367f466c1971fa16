//===- DoubleDouble.h - Numbers as the sum of two f64 -----------*- C++ -*-===//
//
// A function does its last steps with about 100 bits and rounds once. Its error
// before that rounding is far below half an ulp, which is why a result that f64
// holds comes out exact.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_NUMERICS_FUNCTIONS_DOUBLEDOUBLE_H
#define FMT_MLIR_LIB_NUMERICS_FUNCTIONS_DOUBLEDOUBLE_H

#include "Basics.h"
#include <numbers>

namespace mlir::fmt::functions {

/// The nearest f64 to a number, and the nearest to what that leaves.
struct Constant {
  constexpr Constant(double high, double low = 0) : high(high), low(low) {}
  constexpr Constant operator/(double powerOfTwo) const {
    return {high / powerOfTwo, low / powerOfTwo};
  }

  double high, low;
};

inline constexpr Constant kThird(1.0 / 3, 0x1p-54 / 3);
inline constexpr Constant kLn2(std::numbers::ln2, 2.3190468138462996e-17);
inline constexpr Constant kHalfPi(std::numbers::pi / 2, 6.123233995736766e-17);

/// The number high + low. Results are not normalised, which saves steps. After
/// a sum that cancels, normalise before a step that needs `low` to be small: a
/// product, a division, a root or a polynomial.
struct DoubleDouble {
  DoubleDouble(Expr high, Expr low = {}) : high(high), low(low) {}

  DoubleDouble like(Constant constant) const;
  Expr round() const { return low ? high + low : high; }
  /// Makes `low` at most half an ulp of `high`.
  DoubleDouble normalize() const;

  // The sum, difference and product of two single f64 are exact.
  DoubleDouble operator+(DoubleDouble rhs) const;
  DoubleDouble operator-(DoubleDouble rhs) const { return *this + -rhs; }
  DoubleDouble operator*(DoubleDouble rhs) const;
  /// The inverse of `rhs` must be a normal number.
  DoubleDouble operator/(DoubleDouble rhs) const;
  DoubleDouble operator-() const { return {-high, low ? -low : low}; }

  /// A shorter sum, where this is 0 or has an exponent no less than `rhs` has.
  DoubleDouble plusSmaller(DoubleDouble rhs) const;
  /// Multiplies by a power of two, or by its negative.
  DoubleDouble scale(Expr::Operand factor) const;
  DoubleDouble sqrt() const;

  /// `replacement` where `condition` holds, and this elsewhere.
  DoubleDouble unless(Expr condition, DoubleDouble replacement) const;

  /// A null `low` is 0, and costs no ops.
  Expr high, low;
};

/// The polynomial whose coefficients are `head` and then `tail`. Only the terms
/// of `head` get more than f64's precision. Each of its coefficients must be
/// within a factor of two of the polynomial that starts with it.
DoubleDouble evaluate(DoubleDouble x, ArrayRef<Constant> head,
                      ArrayRef<double> tail);

/// The number value * 2^exponent, which may lie outside of f64's range.
struct Scaled {
  /// Rounds once, to a subnormal too. The value must not be negative, nor the
  /// exponent above 1200 in magnitude.
  Expr round() const;

  DoubleDouble value;
  Expr exponent;
};

} // namespace mlir::fmt::functions

#endif // FMT_MLIR_LIB_NUMERICS_FUNCTIONS_DOUBLEDOUBLE_H
