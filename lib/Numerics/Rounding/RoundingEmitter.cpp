//===- RoundingEmitter.cpp - Rounding as arith ops ------------------------===//
//
// Works on the bits of |x|. Adding an increment and clearing the low bits
// rounds in any mode, and a carry moves into the exponent by itself.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Numerics/Emitters.h"

#include "CodebookEmitter.h"
#include "Limits.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// The rounding of one value.
class RoundingEmitter {
public:
  RoundingEmitter(FormatAttr format, Expr input, Expr random, Expr chosen)
      : spec(format.getSpec()), carrier(format.getCarrierType()),
        x(carrier.isF64() ? input.resize(carrier) : input), random(random),
        layout(x.getElementType()), bits(x.toBits()),
        magnitude(bits & (layout.getSignBit() - 1)),
        limits(spec, layout, bits, chosen) {}

  Expr emitIsRare() const;
  EmittedRounding emitOrdinary() const;
  EmittedRounding emitGeneral() const;

private:
  Expr getIncrement(Expr significand, Expr exponent, Expr shift,
                    Expr mask) const;
  Expr getStochasticStep(Expr remainder, Expr shift) const;
  Expr roundByAddition() const;
  Expr roundToGrid() const;
  Expr getOverflowMagnitude() const;
  Expr::Operand getSpecial() const;
  /// Whether the format has more mantissa bits than the working type.
  bool isWider() const {
    return std::cmp_greater(spec.mantissa, layout.mantissa);
  }
  bool saturates() const {
    return spec.overflow == Overflow::Saturate ||
           spec.overflow == Overflow::SaturateOverflow;
  }
  /// Whether only a NaN becomes NaN.
  bool avoidsNaN() const {
    return saturates() || spec.overflow == Overflow::P3109;
  }

  FloatSpec spec;
  FloatType carrier;
  Expr x, random;
  FloatLayout layout;
  Expr bits, magnitude;
  Limits limits;
};
} // namespace

/// Whether the magnitude goes up, when `remainder` is its `shift` low bits.
Expr RoundingEmitter::getStochasticStep(Expr remainder, Expr shift) const {
  // Each mode's condition is k + R >= 2^N, where k is the discarded fraction
  // times 2^N, rounded to an integer in the mode's own way.
  Expr excess = shift - spec.randomBits;
  Expr drop = excess.max(0).min(layout.mantissa + 2);
  Expr scaled = remainder << (-excess).max(0).min(layout.width - 1);
  Expr mask = (drop.like(1) << drop) - 1;
  if (spec.rounding == Rounding::StochasticB)
    scaled = scaled + ((mask + 1) >> 1);
  else if (spec.rounding == Rounding::Stochastic)
    scaled = scaled + (mask >> 1) + ((scaled >> drop) & 1 & mask);
  Expr complement = ~random >> (32 - spec.randomBits);
  return (scaled >> drop)
      .isAboveUnsigned(complement.resize(bits.getElementType()));
}

/// What to add before clearing `mask`, which covers the `shift` low bits, or
/// the whole significand and one bit more if that is less.
Expr RoundingEmitter::getIncrement(Expr significand, Expr exponent, Expr shift,
                                   Expr mask) const {
  auto getCodeParity = [&] {
    Expr kept = significand >> shift.min(layout.mantissa + 2);
    if (spec.mantissa > 0)
      return kept & 1;
    // The one kept bit is the hidden one, and the code ends in the exponent.
    return kept & (exponent + (spec.bias - layout.bias)) & 1;
  };
  Expr none = mask.like(0);
  switch (spec.rounding) {
  case Rounding::NearestEven:
    return (mask >> 1) + (getCodeParity() & mask);
  case Rounding::NearestAway:
    return (mask + 1) >> 1;
  case Rounding::TowardZero:
    return none;
  case Rounding::Up:
    return mask.unless(bits < 0, 0);
  case Rounding::Down:
    return none.unless(bits < 0, mask);
  case Rounding::Odd:
    return none.unless(getCodeParity().eq(0), mask);
  case Rounding::Stochastic:
  case Rounding::StochasticA:
  case Rounding::StochasticB:
    return none.unless(getStochasticStep(significand & mask, shift), mask);
  }
  llvm_unreachable("unknown rounding mode");
}

/// Lets the FPU round: adding C, whose last place is the format's, rounds to
/// nearest even. Null where C does not fit, or the mode is another.
Expr RoundingEmitter::roundByAddition() const {
  int lowest = spec.getMinExponent();
  int highest = std::max(std::ilogb(spec.getMax()) + 1, lowest);
  int normalShift = layout.mantissa - static_cast<int>(spec.mantissa);
  if (limits.vary() || spec.rounding != Rounding::NearestEven ||
      spec.mantissa == 0 || spec.subnormals != Subnormals::Gradual ||
      normalShift < 2 || lowest + layout.bias < 1 ||
      highest + normalShift >= layout.bias)
    return {};
  Expr binade = (magnitude & layout.getInfinity())
                    .max(layout.getBits(std::ldexp(1, lowest)))
                    .min(layout.getBits(std::ldexp(1, highest)));
  Expr c = (binade + normalShift * layout.getHiddenBit()).toFloat();
  return (magnitude.toFloat() + c - c).toBits();
}

/// The magnitude on the format's grid, continued upward without end, and
/// downward too unless subnormals are gradual.
Expr RoundingEmitter::roundToGrid() const {
  if (Expr rounded = roundByAddition())
    return rounded;

  bool isGradual = spec.subnormals == Subnormals::Gradual;
  int lowest = spec.getMinExponent() + layout.bias;
  // Whether it matters where a subnormal of the working type has its first bit.
  bool needsTrueExponent = lowest - !isGradual < 1;
  Expr field = (magnitude >> layout.mantissa).max(1);
  Expr exponent = needsTrueExponent ? layout.getTrueExponent(magnitude) : field;
  Expr shift = field.like(limits.getShift());
  bool mayVanish = isGradual && (lowest > 1 || limits.vary());
  if (mayVanish || needsTrueExponent)
    shift = (isGradual ? exponent.max(limits.getLowestField()) : exponent) -
            field + shift;
  if (needsTrueExponent || isWider())
    shift = shift.max(0);

  Expr significand = layout.getSignificand(magnitude);
  Expr mask = (shift.like(1) << shift.min(layout.mantissa + 2)) - 1;
  Expr increment = getIncrement(significand, exponent, shift, mask);
  Expr rounded = (magnitude + increment) & ~mask;
  if (!mayVanish)
    return rounded;
  // Below the smallest subnormal the mask would reach into the exponent.
  Expr tiny = rounded.like(0).unless(significand + increment > mask,
                                     limits.getMinPositive());
  return rounded.unless(shift > layout.mantissa, tiny);
}

/// Infinity, else NaN unless that is avoided, else the maximum.
Expr::Operand RoundingEmitter::getSpecial() const {
  if (spec.hasInfinity())
    return layout.getInfinity();
  return spec.hasNaN() && !avoidsNaN() ? layout.getQuietNaN() : limits.getMax();
}

/// What a finite value beyond the maximum becomes.
Expr RoundingEmitter::getOverflowMagnitude() const {
  Expr special = bits.like(getSpecial()), max = bits.like(limits.getMax());
  if (saturates())
    return max;
  if (spec.overflow == Overflow::Special)
    return special;
  switch (spec.rounding) {
  case Rounding::TowardZero:
    return max;
  case Rounding::Odd:
    return spec.overflow == Overflow::P3109 ? special : max;
  case Rounding::Up:
    return special.unless(bits < 0, max);
  case Rounding::Down:
    return max.unless(bits < 0, special);
  default:
    return special;
  }
}

EmittedRounding RoundingEmitter::emitGeneral() const {
  PerCount<Expr> events;
  uint64_t infinity = layout.getInfinity();
  uint64_t smallest =
      spec.hasZero() ? 0 : layout.getBits(spec.getMinPositive());
  Expr rounded = roundToGrid();

  // The bottom of the range.
  Expr isNonZero = magnitude.ne(0);
  bool testsInput =
      spec.subnormals == Subnormals::FlushBefore || !spec.hasZero();
  Expr isLost = ~(testsInput ? magnitude : rounded)
                     .isAboveUnsigned(limits.getMinPositive(1));
  if (spec.subnormals != Subnormals::Gradual)
    rounded = rounded.unless(isLost, smallest);
  events[Count::Underflow] = isLost & isNonZero;

  // The top of the range.
  Expr isFinite = magnitude < infinity;
  Expr isNaN = magnitude > infinity;
  Expr overflows = rounded.isAboveUnsigned(limits.getMax());
  Expr result = rounded.unless(overflows, getOverflowMagnitude());
  result = result.unless(~isFinite, spec.overflow == Overflow::Saturate
                                        ? limits.getMax()
                                        : getSpecial());

  if (!spec.isSigned) {
    Expr isBelow = (bits < 0) & (spec.hasZero() ? ~isLost : isNonZero);
    result = result.unless(isBelow, spec.hasNaN() && !avoidsNaN()
                                        ? layout.getQuietNaN()
                                        : smallest);
    overflows = overflows | isBelow;
    events[Count::Underflow] = events[Count::Underflow] & ~isBelow;
  }
  events[Count::Overflow] = overflows & isFinite;
  result = result.unless(isNaN, spec.hasNaN() ? layout.getQuietNaN()
                                              : limits.getMax());
  events[Count::NaN] = spec.hasNaN() ? result > infinity : isNaN;
  if (spec.subnormals == Subnormals::Gradual && spec.mantissa > 0)
    events[Count::Subnormal] =
        result.like(limits.getMinNormal(1)).isAboveUnsigned(result - 1);

  if (spec.isSigned) {
    Expr dropsSign = events[Count::NaN];
    if (!spec.hasNegativeZero())
      dropsSign = dropsSign | result.eq(0);
    result = (result | (bits & layout.getSignBit())).unless(dropsSign, result);
  }
  Expr value = result.toFloat();
  events[Count::Inexact] = ~(value.eq(x) | isNaN);
  return {value.resize(carrier), events};
}

Expr RoundingEmitter::emitIsRare() const {
  uint64_t low =
      std::max(layout.getBits(spec.getMinNormal()), layout.getHiddenBit());
  uint64_t high = layout.getBits(spec.getMax());
  if (isWider() || low > high)
    return {};
  Expr::Operand first = low, span = high - low;
  if (limits.vary()) {
    first = limits.getMinNormal();
    span = bits.like(limits.getMax()) - first;
  }
  // To an unsigned format, a negative value looks like a huge one.
  Expr outside =
      ((spec.isSigned ? magnitude : bits) - first).isAboveUnsigned(span);
  if (!spec.hasZero())
    return outside;
  return outside & (spec.hasNegativeZero() ? magnitude : bits).ne(0);
}

EmittedRounding RoundingEmitter::emitOrdinary() const {
  Expr mask = bits.like(limits.getMask());
  // Zero needs no care: it has no remainder, so no increment carries.
  Expr increment =
      getIncrement(bits | layout.getHiddenBit(), magnitude >> layout.mantissa,
                   bits.like(limits.getShift()), mask);
  PerCount<Expr> events;
  events[Count::Inexact] = (bits & mask).ne(0);
  return {((bits + increment) & ~mask).toFloat().resize(carrier), events};
}

EmittedRounding fmt::emitRounding(FormatAttr format, Expr x, Expr random,
                                  Expr layout) {
  if (format.getCodebook())
    return emitCodebookRounding(format.getSpec(), x, random);
  return RoundingEmitter(format, x, random, layout).emitGeneral();
}

Expr fmt::emitIsRare(FormatAttr format, Expr x, Expr layout) {
  if (format.getCodebook())
    return {};
  return RoundingEmitter(format, x, {}, layout).emitIsRare();
}

EmittedRounding fmt::emitOrdinaryRounding(FormatAttr format, Expr x,
                                          Expr random, Expr layout) {
  return RoundingEmitter(format, x, random, layout).emitOrdinary();
}

Expr fmt::emitHistogramBin(Expr x) {
  using Layout = HistogramLayout;
  FloatLayout layout(x.getElementType());
  Expr magnitude = x.toBits() & (layout.getSignBit() - 1);
  Expr exponent =
      layout.getTrueExponent(magnitude).resize(x.getBuilder().getI32Type()) -
      layout.bias;
  return (exponent.max(Layout::kMinExponent).min(Layout::kMaxExponent) +
          (Layout::kFirstExponentBin - Layout::kMinExponent))
      .unless(magnitude.eq(0), Layout::kZeroBin)
      .unless(magnitude >= layout.getInfinity(), Layout::kNonFiniteBin);
}
