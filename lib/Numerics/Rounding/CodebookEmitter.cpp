//===- CodebookEmitter.cpp - Codebooks as arith ops -----------------------===//
//
// The reference looks a value up among all codes. Here each kind computes, and
// only a table is searched. The ends of the range and the counts are common.
//
//===----------------------------------------------------------------------===//

#include "CodebookEmitter.h"

#include "fmt-mlir/Format/Codebook.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// The arithmetic of one kind of codebook.
struct Scheme {
  /// Gives a value of the format, or one beyond its range for an overflow.
  Expr (*round)(const FloatSpec &spec, Expr x, Expr random);
  /// These two need only be right for finite values that are not zero.
  Expr (*encode)(const Codebook &book, Expr value);
  Expr (*decode)(const Codebook &book, Expr code);
};
} // namespace

static Expr getMagnitude(Expr x) {
  return x.toBits() & (FloatLayout(x.getElementType()).getSignBit() - 1);
}

static Expr withSignOf(Expr x, Expr magnitude) {
  return (magnitude |
          (x.toBits() & FloatLayout(x.getElementType()).getSignBit()))
      .toFloat();
}

static Expr getLowBits(Expr count) { return (count.like(1) << count) - 1; }

static Expr toF32(Expr integer) {
  return integer.cast<arith::SIToFPOp>(integer.getBuilder().getF32Type());
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

/// The nearest integer to a magnitude that is far below 2^mantissa.
static Expr roundToEven(Expr magnitude) {
  double large =
      std::ldexp(1, FloatLayout(magnitude.getElementType()).mantissa);
  return magnitude + large - large;
}

static Expr roundToZero(Expr magnitude) {
  Expr nearest = roundToEven(magnitude);
  return nearest.unless(nearest > magnitude, nearest - 1.0);
}

static Expr drawsUp(const FloatSpec &spec, Expr fraction, Expr random) {
  Type f64 = fraction.getBuilder().getF64Type();
  double one = std::ldexp(1, static_cast<int>(spec.randomBits));
  Expr scaled = fraction.resize(f64) * one, steps = roundToZero(scaled);
  if (spec.rounding == Rounding::Stochastic)
    steps = roundToEven(scaled);
  else if (spec.rounding == Rounding::StochasticB)
    steps = steps.unless(scaled - steps >= 0.5, steps + 1.0);
  Expr drawn = (random >> (32 - spec.randomBits)).cast<arith::UIToFPOp>(f64);
  return steps + drawn >= one;
}

static Expr roundInteger(const FloatSpec &spec, Expr x, Expr random) {
  Expr magnitude = x.apply<math::AbsFOp>().min(0x1p20);
  if (spec.rounding == Rounding::NearestEven)
    return withSignOf(x, roundToEven(magnitude).toBits());
  Expr whole = roundToZero(magnitude), fraction = magnitude - whole, goesUp;
  if (spec.isStochastic())
    goesUp = drawsUp(spec, fraction, random);
  else if (spec.rounding == Rounding::NearestAway)
    goesUp = fraction >= 0.5;
  else if (spec.rounding == Rounding::Odd)
    goesUp = (roundToEven(whole * 0.5) * 2.0).eq(whole);
  else if (spec.rounding != Rounding::TowardZero)
    goesUp = spec.rounding == Rounding::Up ? x > 0.0 : x < 0.0;
  if (goesUp)
    whole = whole.unless(goesUp & (fraction > 0.0), whole + 1.0);
  return withSignOf(x, whole.toBits());
}

static Expr encodeInteger(const Codebook &book, Expr value) {
  // The low bits of this sum are the integer's, in two's complement.
  return (value + 0x1.8p23).toBits() & ((1U << book.width) - 1);
}

static Expr decodeInteger(const Codebook &book, Expr code) {
  auto lowest = static_cast<int>(book.getLowest().value);
  return toF32((code ^ -lowest) + lowest);
}

//===----------------------------------------------------------------------===//
// Posits
//===----------------------------------------------------------------------===//

namespace {
/// A magnitude as a posit sees it. Below the regime, a float has the same bits.
struct PositFields {
  PositFields(const Codebook &book, Expr x) {
    FloatLayout layout(x.getElementType());
    one = layout.getBits(1);
    Expr magnitude = getMagnitude(x)
                         .max(layout.getBits(book.smallest))
                         .min(layout.getBits(book.getHighest().value));
    unbiased = magnitude - one;
    regime = unbiased.apply<arith::ShRSIOp>(layout.mantissa + 2);
    Expr length = (regime + 2).unless(regime < 0, -regime + 1);
    kept = (-length + (book.width - 1)).max(0);
    dropped = -kept + (layout.mantissa + 2);
  }

  uint64_t one;
  Expr unbiased, regime;
  /// How many bits of the exponent and the fraction there is room for, or not.
  Expr kept, dropped;
};
} // namespace

static Expr roundPosit(const FloatSpec &spec, Expr x, Expr) {
  PositFields posit(*spec.codebook, x);
  // Without room for more, the code ends in the bit that ends the regime.
  Expr parity = ((posit.unbiased >> posit.dropped) & 1)
                    .unless(posit.kept.eq(0),
                            posit.regime >> (posit.regime.getWidth() - 1));
  Expr mask = getLowBits(posit.dropped);
  Expr rounded = ((posit.unbiased + (mask >> 1) + parity) & ~mask) + posit.one;
  Expr keepsInput = x.eq(0) | (x.apply<math::AbsFOp>() > spec.getMax());
  return withSignOf(x, rounded).unless(keepsInput, x);
}

static Expr encodePosit(const Codebook &book, Expr value) {
  PositFields posit(book, value);
  Expr run =
      (getLowBits(posit.regime.max(0) + 1) << 1).unless(posit.regime < 0, 1);
  Expr rest = (posit.unbiased >> posit.dropped) & getLowBits(posit.kept);
  Expr code = ((run << posit.kept) | rest).min(book.getHighest().code);
  return code.unless(value < 0.0, -code + (1U << book.width));
}

static Expr decodePosit(const Codebook &book, Expr code) {
  FloatLayout layout(code.getBuilder().getF32Type());
  uint32_t half = 1U << (book.width - 1);
  Expr isNegative = code >= half;
  code = code.unless(isNegative, -code + 2 * half);
  Expr isLarge = code >= half / 2;
  Expr afterRun = code.unless(isLarge, code ^ (half - 1));
  Expr left =
      (toF32(afterRun * 2 + 1).toBits() >> layout.mantissa) - layout.bias;
  Expr run = -left + (book.width - 1), kept = (left - 1).max(0);
  Expr regime = (-run).unless(isLarge, run - 1);
  Expr rest = (code & getLowBits(kept)) << (-kept + (layout.mantissa + 2));
  Expr value =
      ((regime << (layout.mantissa + 2)) + rest + layout.getBits(1)).toFloat();
  return value.unless(isNegative, -value);
}

//===----------------------------------------------------------------------===//
// HiFloat8
//===----------------------------------------------------------------------===//

namespace {
/// The codes from `prefix` on have exponents of `exponentBits`, whose
/// magnitudes start at half of 2 to that. Those below the first are powers of
/// two.
struct HiFloatRange {
  int prefix, exponentBits, mantissa;
};
} // namespace

static constexpr HiFloatRange kHiFloatRanges[] = {
    {0x08, 0, 3}, {0x10, 1, 3}, {0x20, 2, 3}, {0x40, 3, 2}, {0x60, 4, 1}};
static constexpr int kHiFloatTinyBias = 23;

static Expr roundHiFloat(const FloatSpec &spec, Expr x, Expr) {
  FloatLayout layout(x.getElementType());
  Expr magnitude = getMagnitude(x).min(layout.getBits(2 * spec.getMax()));
  Expr exponent = (magnitude >> layout.mantissa) - layout.bias;
  Expr size = exponent.max(-exponent),
       half = size.like(layout.getHiddenBit() >> 4);
  for (int first : {4, 8, 16})
    half = half.unless(size >= first, half + half);
  double smallest = spec.getMinPositive();
  Expr rounded = ((magnitude + half) & -(half + half))
                     .max(layout.getBits(smallest))
                     .unless(magnitude < layout.getBits(smallest / 2), 0);
  return withSignOf(x, rounded);
}

static Expr encodeHiFloat(const Codebook &, Expr value) {
  FloatLayout layout(value.getElementType());
  Expr magnitude = getMagnitude(value);
  Expr exponent = (magnitude >> layout.mantissa) - layout.bias;
  Expr size = exponent.max(-exponent), code;
  for (auto [prefix, exponentBits, mantissa] : kHiFloatRanges) {
    int first = (1 << exponentBits) / 2;
    Expr field = size.unless(exponent > 0, size - first);
    Expr fraction =
        (magnitude >> (layout.mantissa - mantissa)) & ((1 << mantissa) - 1);
    Expr own = (field << mantissa) + fraction + prefix;
    code = code ? code.unless(size >= first, own) : own;
  }
  code = code.unless(size >= 16, exponent + kHiFloatTinyBias);
  return code.unless(value < 0.0, code | 0x80);
}

static Expr decodeHiFloat(const Codebook &, Expr code) {
  FloatLayout layout(code.getBuilder().getF32Type());
  Expr low = code & 0x7f;
  Expr bits = (low + (layout.bias - kHiFloatTinyBias)) << layout.mantissa;
  for (auto [prefix, exponentBits, mantissa] : kHiFloatRanges) {
    int first = (1 << exponentBits) / 2;
    Expr field = (low - prefix) >> mantissa;
    Expr exponent = (-field).unless(field < first, field + first);
    Expr fraction = (low & ((1 << mantissa) - 1))
                    << (layout.mantissa - mantissa);
    bits =
        bits.unless(low >= prefix,
                    ((exponent + layout.bias) << layout.mantissa) | fraction);
  }
  return (bits | (code >> 7 << 31)).toFloat();
}

//===----------------------------------------------------------------------===//
// Tables
//===----------------------------------------------------------------------===//

static Expr roundToTable(const FloatSpec &spec, Expr x, Expr) {
  ArrayRef<Codebook::Entry> entries = spec.codebook->entries;
  Expr value = x.like(-HUGE_VAL);
  for (auto [below, above] : llvm::zip(entries, entries.drop_front()))
    value = value.unless(x > below.boundary,
                         &above == &entries.back() ? HUGE_VAL : above.value);
  return value;
}

static Expr encodeByTable(const Codebook &book, Expr value) {
  Expr code = value.constant(value.getBuilder().getI32Type(), 0);
  for (const Codebook::Entry &entry : book.getFinite().drop_front())
    code = code.unless(value >= entry.value, entry.code);
  return code;
}

static Expr decodeByTable(const Codebook &book, Expr code) {
  Expr value =
      code.constant(code.getBuilder().getF32Type(), book.getLowest().value);
  for (const Codebook::Entry &entry : book.getFinite().drop_front())
    value = value.unless(code >= entry.code, entry.value);
  return value;
}

//===----------------------------------------------------------------------===//
// All kinds
//===----------------------------------------------------------------------===//

static const Scheme &getScheme(const Codebook &book) {
  // In the order of Codebook::Kind.
  static constexpr Scheme kSchemes[] = {
      {roundInteger, encodeInteger, decodeInteger},
      {roundPosit, encodePosit, decodePosit},
      {roundHiFloat, encodeHiFloat, decodeHiFloat},
      {roundToTable, encodeByTable, decodeByTable}};
  return kSchemes[llvm::to_underlying(book.kind)];
}

EmittedRounding fmt::emitCodebookRounding(const FloatSpec &spec, Expr x,
                                          Expr random) {
  const Codebook &book = *spec.codebook;
  Expr magnitude = x.apply<math::AbsFOp>();
  Expr isNaN = ~x.eq(x), isInfinite = magnitude.eq(HUGE_VAL);
  // The sum drops the sign of a zero.
  Expr rounded = getScheme(book).round(spec, x, random) + 0.0;
  Expr value = rounded.max(book.getLowest().value).min(spec.getMax());

  PerCount<Expr> events;
  Expr overflows = value.ne(rounded) & (magnitude < HUGE_VAL);
  events[Count::Overflow] = overflows;
  Expr isLost = book.kind == Codebook::Kind::Posit ? magnitude < book.smallest
                                                   : rounded.eq(0);
  events[Count::Underflow] = isLost & x.ne(0);
  events[Count::NaN] = isNaN;
  if (book.infinity && spec.overflow != Overflow::Saturate) {
    Expr givesInfinity = spec.overflow == Overflow::SaturateOverflow
                             ? isInfinite
                             : isInfinite | overflows;
    value = value.unless(givesInfinity, x * HUGE_VAL);
  } else if (book.nan && spec.overflow <= Overflow::Special) {
    events[Count::NaN] = isNaN | isInfinite;
  }
  value = value.unless(events[Count::NaN], book.nan ? NAN : spec.getMax());
  events[Count::Inexact] = ~(value.eq(x) | isNaN);
  return {value.resize(x.getBuilder().getF32Type()), events};
}

/// The codes that no scheme computes.
static SmallVector<uint32_t> getSpecialCodes(const Codebook &book) {
  SmallVector<uint32_t> codes;
  for (std::optional<uint32_t> code :
       {book.infinity, book.negativeInfinity, book.nan})
    if (code)
      codes.push_back(*code);
  if (book.hasZero)
    codes.push_back(book.entries[book.find(0)].code);
  return codes;
}

Expr fmt::emitCodebookEncode(const Codebook &book, Expr value) {
  Expr code = getScheme(book).encode(book, value);
  for (uint32_t special : getSpecialCodes(book))
    code = code.unless(special == book.nan ? ~value.eq(value)
                                           : value.eq(book.values[special]),
                       special);
  return code;
}

Expr fmt::emitCodebookDecode(const Codebook &book, Expr code) {
  Expr value = getScheme(book).decode(book, code);
  for (uint32_t special : getSpecialCodes(book))
    value = value.unless(code.eq(special), book.values[special]);
  return value;
}
