//===- Oracle.cpp - Rounding and counting with MPFR -----------------------===//

#include "Support/Oracle.h"

#include <cmath>

using namespace mlir::fmt;
using oracle::Real;
using oracle::Result;

/// Enough for 53 bits, 33 of a stochastic mode and a sticky one.
constexpr mpfr_prec_t kPrecision = 120;

bool oracle::isSame(double lhs, double rhs) {
  return std::isnan(lhs) ? std::isnan(rhs)
                         : lhs == rhs && std::signbit(lhs) == std::signbit(rhs);
}

static bool goesUpAtRandom(const FloatSpec &spec, mpfr_ptr fraction,
                           uint64_t random) {
  bool isB = spec.rounding == Rounding::StochasticB;
  unsigned bits = spec.randomBits + isB;
  mpfr_mul_2ui(fraction, fraction, bits, MPFR_RNDN);
  uint64_t scaled = mpfr_get_ui(
      fraction, spec.rounding == Rounding::Stochastic ? MPFR_RNDN : MPFR_RNDD);
  return scaled + (isB ? 2 * random + 1 : random) >= uint64_t{1} << bits;
}

/// Rounds a positive `x` to the format's grid, which has no top, and no bottom
/// unless subnormals are gradual. Gives whether that changed it.
static bool roundToGrid(const FloatSpec &spec, mpfr_ptr x, bool negative,
                        uint32_t random) {
  long binade = mpfr_get_exp(x) - 1;
  if (spec.subnormals == Subnormals::Gradual)
    binade = std::max<long>(binade, 1 - spec.bias);
  long quantum = binade - spec.mantissa;
  mpfr_div_2si(x, x, quantum, MPFR_RNDN);
  uint64_t units = mpfr_get_ui(x, MPFR_RNDZ);
  mpfr_sub_ui(x, x, units, MPFR_RNDN);
  bool inexact = !mpfr_zero_p(x);
  // Without a mantissa, a code ends in its exponent field.
  bool isOdd = spec.mantissa == 0 && units != 0 ? (binade + spec.bias) % 2 != 0
                                                : units % 2 != 0;
  int side = mpfr_cmp_d(x, 0.5);
  auto goesUp = [&] {
    switch (spec.rounding) {
    case Rounding::NearestEven:
      return side == 0 ? isOdd : side > 0;
    case Rounding::NearestAway:
      return side >= 0;
    case Rounding::TowardZero:
      return false;
    case Rounding::Up:
      return !negative;
    case Rounding::Down:
      return negative;
    case Rounding::Odd:
      return !isOdd;
    default:
      return goesUpAtRandom(spec, x, random);
    }
  };
  mpfr_set_ui_2exp(x, units + (inexact && goesUp()), quantum, MPFR_RNDN);
  return inexact;
}

/// What an infinity, or a finite value outside the range, is stored as.
static double leaveRange(const FloatSpec &spec, bool negative, bool finite) {
  double sign = negative ? -1 : 1;
  double max = sign * spec.getMax();
  double special = spec.hasInfinity() ? sign * INFINITY
                   : spec.hasNaN()    ? NAN
                                      : max;
  if (negative && !spec.isSigned) {
    max = spec.hasZero() ? 0 : spec.getMinPositive();
    bool saturates = spec.overflow >= Overflow::Saturate;
    return spec.hasNaN() && !saturates ? NAN : max;
  }
  switch (spec.overflow) {
  case Overflow::Standard:
    return finite && llvm::is_contained(
                         {Rounding::TowardZero, Rounding::Odd,
                          negative ? Rounding::Up : Rounding::Down},
                         spec.rounding)
               ? max
               : special;
  case Overflow::Special:
    return special;
  case Overflow::Saturate:
    return max;
  case Overflow::SaturateOverflow:
    return !finite && spec.hasInfinity() ? special : max;
  case Overflow::P3109: {
    Rounding inward = negative ? Rounding::Up : Rounding::Down;
    bool stays =
        spec.rounding == Rounding::TowardZero || spec.rounding == inward;
    return !spec.hasInfinity() || (finite && stays) ? max : special;
  }
  }
  llvm_unreachable("unknown overflow");
}

/// What a zero, or a value below the range, is stored as.
static double getSmallest(const FloatSpec &spec, bool negative) {
  if (spec.hasZero())
    return negative && spec.hasNegativeZero() ? -0.0 : 0.0;
  return negative && spec.isSigned ? -spec.getMinPositive()
                                   : spec.getMinPositive();
}

static Result roundFinite(const FloatSpec &spec, mpfr_ptr x, uint32_t random) {
  bool negative = mpfr_signbit(x);
  bool lacksSign = negative && !spec.isSigned;
  mpfr_abs(x, x, MPFR_RNDN);
  auto isTiny = [&] { return mpfr_cmp_d(x, spec.getMinPositive()) < 0; };
  bool wasTiny = isTiny();
  Result result{};
  result.counts[Count::Inexact] = 1;
  bool inexact = roundToGrid(spec, x, negative, random);
  bool underflows = !spec.hasZero() ? wasTiny && !lacksSign
                    : spec.subnormals == Subnormals::FlushBefore ? wasTiny
                                                                 : isTiny();
  if (underflows) {
    result.value = getSmallest(spec, negative);
    result.counts[Count::Underflow] = 1;
  } else if (lacksSign || mpfr_cmp_d(x, spec.getMax()) > 0) {
    result.value = leaveRange(spec, negative, /*finite=*/true);
    result.counts[Count::Overflow] = 1;
  } else {
    result.value = mpfr_get_d(x, MPFR_RNDN) * (negative ? -1 : 1);
    result.counts[Count::Inexact] = inexact;
    result.counts[Count::Subnormal] = mpfr_cmp_d(x, spec.getMinNormal()) < 0;
  }
  return result;
}

Result oracle::round(const FloatSpec &spec, Computation compute,
                     uint32_t random) {
  // The mode of an exact result shows only in the sign of a zero sum.
  Real x(0, kPrecision);
  if (compute(x, MPFR_RNDZ) == 0) {
    compute(x, spec.rounding == Rounding::Down ? MPFR_RNDD : MPFR_RNDN);
  } else {
    mpfr_prec_round(x, kPrecision + 1, MPFR_RNDZ);
    mpfr_signbit(x) ? mpfr_nextbelow(x) : mpfr_nextabove(x);
  }

  Result result{};
  if (mpfr_nan_p(x)) {
    result.value = spec.hasNaN() ? NAN : spec.getMax();
    result.counts[Count::NaN] = 1;
  } else if (mpfr_inf_p(x)) {
    result.value = leaveRange(spec, mpfr_signbit(x), /*finite=*/false);
    result.counts[Count::Inexact] = !std::isinf(result.value);
  } else if (mpfr_zero_p(x)) {
    result.value = getSmallest(spec, mpfr_signbit(x));
    result.counts[Count::Inexact] = result.value != 0;
  } else {
    result = roundFinite(spec, x, random);
  }
  result.counts[Count::Total] = 1;
  result.counts[Count::NaN] |= std::isnan(result.value);
  return result;
}

Result oracle::round(const FloatSpec &spec, double value, uint32_t random) {
  auto set = [&](mpfr_ptr x, mpfr_rnd_t mode) {
    return mpfr_set_d(x, value, mode);
  };
  return round(spec, set, random);
}
