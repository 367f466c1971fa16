//===- FloatSpec.h - The numbers of a float format --------------*- C++ -*-===//
//
// A set of values and a rule for rounding into it, without name or provenance.
// docs/semantics.md defines each parameter.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_FORMAT_FLOATSPEC_H
#define FMT_MLIR_FORMAT_FLOATSPEC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <cstdint>
#include <optional>

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace mlir::fmt {

struct Codebook;

enum class Subnormals : uint8_t {
  Gradual,
  FlushBefore,
  FlushAfter,
  None,
  NoZero
};
enum class Specials : uint8_t { IEEE, FN, FNUZ, P3109, Finite };
enum class Rounding : uint8_t {
  NearestEven,
  NearestAway,
  TowardZero,
  Up,
  Down,
  Odd,
  Stochastic,
  StochasticA,
  StochasticB
};
enum class Overflow : uint8_t {
  Standard,
  Special,
  Saturate,
  SaturateOverflow,
  P3109
};

/// How users spell each enumerator of the argument's type, in order.
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Subnormals);
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Specials);
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Rounding);
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Overflow);

template <typename T>
concept KeywordEnum = requires(T value) { getKeywords(value); };

template <KeywordEnum T>
llvm::StringRef toKeyword(T value) {
  return getKeywords(value)[static_cast<size_t>(value)];
}

template <KeywordEnum T>
std::optional<T> fromKeyword(llvm::StringRef keyword) {
  for (auto [index, candidate] : llvm::enumerate(getKeywords(T{})))
    if (candidate == keyword)
      return static_cast<T>(index);
  return std::nullopt;
}

struct FloatSpec {
  unsigned exponent = 0;
  unsigned mantissa = 0;
  int bias = 0;
  bool isSigned = true;
  Subnormals subnormals = Subnormals::Gradual;
  Specials specials = Specials::IEEE;
  Rounding rounding = Rounding::NearestEven;
  unsigned randomBits = 16;
  Overflow overflow = Overflow::Standard;
  /// If set, it has the values. `mantissa`, `isSigned` and `specials` then only
  /// describe them, and `exponent` and `bias` are 0.
  const Codebook *codebook = nullptr;

  bool operator==(const FloatSpec &) const = default;

  /// The spec of one of LLVM's float types, up to IEEE double.
  static std::optional<FloatSpec> get(const llvm::fltSemantics &semantics);

  static FloatSpec get(const Codebook &codebook);

  /// Refuses impossible combinations. Everything below needs a valid spec.
  llvm::Error verify() const;

  /// The number of bits in a code.
  unsigned getWidth() const;

  bool hasInfinity() const {
    return specials == Specials::IEEE || specials == Specials::P3109;
  }
  bool hasNaN() const { return specials != Specials::Finite; }
  bool hasZero() const { return subnormals != Subnormals::NoZero; }
  bool hasNegativeZero() const {
    return isSigned && hasZero() && !codebook && specials != Specials::FNUZ &&
           specials != Specials::P3109;
  }
  /// Whether the negation of each value is a value.
  bool isSymmetric() const;
  bool isStochastic() const { return rounding >= Rounding::Stochastic; }
  /// Whether `overflow` is `p3109` where another setting does the same.
  bool hasRedundantOverflow() const {
    return overflow == Overflow::P3109 &&
           (!hasInfinity() || (isSigned && rounding != Rounding::Odd));
  }

  /// The exponent of the lowest normal binade: 1 - bias, or -bias where the
  /// exponent field 0 is a normal binade.
  int getMinExponent() const;
  /// The largest finite value.
  double getMax() const;
  /// The exponent of the largest finite value.
  int getMaxExponent() const;
  /// The smallest positive value that is not subnormal.
  double getMinNormal() const;
  /// The smallest positive value that rounding can give.
  double getMinPositive() const;

  /// The smallest positive subnormal, where rounding can give one.
  std::optional<double> getMinSubnormal() const;
  /// The distance from 1 to the next number of this precision.
  double getEpsilon() const;
  /// The least bound on the magnitudes that can underflow.
  double getUnderflowCliff() const;

  /// The codes of the largest finite value, of +infinity and of NaN. The last
  /// two need a format that has one.
  uint64_t getMaxCode() const;
  uint64_t getInfinityCode() const;
  uint64_t getNaNCode() const;

  /// Whether every finite value is exactly a value of `semantics`.
  bool fitsIn(const llvm::fltSemantics &semantics) const;

  /// Whether `earlier` has the same set of values, so that rounding its results
  /// to this format changes none of them.
  bool hasValuesOf(const FloatSpec &earlier) const;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_FORMAT_FLOATSPEC_H
