//===- Reference.cpp - Plain rounding, one value at a time ----------------===//
//
// Only integer or exact arithmetic, so that the host's rounding mode and
// flush-to-zero setting cannot change a result.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Format/Codebook.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <limits>

using namespace llvm;
using namespace mlir::fmt;
using reference::Rounded;

namespace {

using Int128 = __int128;
using UInt128 = unsigned __int128;

/// An input. A finite one is significand * 2^(exponent - 127), with the top bit
/// of the significand set. Its lowest bit is set if any bit below it was.
struct Input {
  enum Kind : uint8_t { Zero, Finite, Infinite, NaN };
  Kind kind;
  bool negative;
  UInt128 significand = 0;
  int64_t exponent = 0;
};

/// What is stored for an input, and what happened on the way.
struct Outcome {
  uint64_t code;
  bool inexact = true;
  bool underflow = false;
  bool overflow = false;
};

} // namespace

constexpr uint64_t kHalf = uint64_t{1} << 63;
constexpr uint64_t kF64Fraction = (uint64_t{1} << 52) - 1;
constexpr uint64_t kF64Infinity = uint64_t{0x7ff} << 52;

/// The input +-magnitude * 2^exponent.
static Input makeInput(bool negative, UInt128 magnitude, int64_t exponent) {
  if (magnitude == 0)
    return {Input::Zero, negative};
  auto high = static_cast<uint64_t>(magnitude >> 64);
  unsigned top =
      high ? 64 + Log2_64(high) : Log2_64(static_cast<uint64_t>(magnitude));
  return {Input::Finite, negative, magnitude << (127 - top), exponent + top};
}

static Input makeInput(bool negative, const APInt &magnitude,
                       int64_t exponent) {
  unsigned excess = std::max(magnitude.getActiveBits(), 128U) - 128;
  APInt kept = magnitude.lshr(excess).zextOrTrunc(128);
  if (magnitude.countr_zero() < excess)
    kept.setBit(0);
  UInt128 high = kept.extractBitsAsZExtValue(64, 64);
  return makeInput(negative, high << 64 | kept.extractBitsAsZExtValue(64, 0),
                   exponent + excess);
}

/// Shifts right, and sets the lowest bit if a set bit was lost.
static UInt128 shiftRightSticky(UInt128 value, int64_t amount) {
  if (amount >= 128)
    return value != 0;
  UInt128 kept = value >> amount;
  return kept | (kept << amount != value);
}

/// Whether a magnitude that lies fraction / 2^64 of the way from one code to
/// the next goes to the next.
static bool roundsUp(const FloatSpec &spec, bool negative, bool codeIsOdd,
                     uint64_t fraction, uint32_t random) {
  if (fraction == 0)
    return false;
  unsigned bits = spec.randomBits;
  uint64_t one = uint64_t{1} << bits;
  uint64_t r = random & (one - 1);
  uint64_t scaled = fraction >> (64 - bits);
  uint64_t rest = fraction << bits;
  switch (spec.rounding) {
  case Rounding::NearestEven:
    return fraction > kHalf || (fraction == kHalf && codeIsOdd);
  case Rounding::NearestAway:
    return fraction >= kHalf;
  case Rounding::TowardZero:
    return false;
  case Rounding::Up:
    return !negative;
  case Rounding::Down:
    return negative;
  case Rounding::Odd:
    return !codeIsOdd;
  case Rounding::Stochastic:
    return scaled + (rest > kHalf || (rest == kHalf && scaled % 2)) + r >= one;
  case Rounding::StochasticA:
    return scaled + r >= one;
  case Rounding::StochasticB:
    return (fraction >> (63 - bits)) + 2 * r + 1 >= 2 * one;
  }
  llvm_unreachable("unknown rounding");
}

static uint64_t getSignBit(const FloatSpec &spec) {
  return uint64_t{spec.isSigned} << (spec.exponent + spec.mantissa);
}

static uint64_t withSign(const FloatSpec &spec, bool negative, uint64_t code) {
  if (code == 0 && spec.hasZero() && !spec.hasNegativeZero())
    return 0;
  return negative ? code | getSignBit(spec) : code;
}

/// What is stored for an infinity, or for a finite input beyond the range.
static Outcome leaveRange(const FloatSpec &spec, const Input &input) {
  bool finite = input.kind == Input::Finite;
  bool isP3109 = spec.overflow == Overflow::P3109;
  bool saturates = spec.overflow == Overflow::Saturate ||
                   spec.overflow == Overflow::SaturateOverflow;
  bool avoidsNaN = saturates || isP3109;
  if (input.negative && !spec.isSigned)
    return {.code = spec.hasNaN() && !avoidsNaN ? spec.getNaNCode() : 0,
            .overflow = finite};

  bool inward =
      spec.rounding == Rounding::TowardZero ||
      (spec.rounding == Rounding::Odd && !isP3109) ||
      spec.rounding == (input.negative ? Rounding::Up : Rounding::Down);
  bool givesMax =
      (avoidsNaN && !spec.hasInfinity()) ||
      (finite ? saturates || (inward && spec.overflow != Overflow::Special)
              : spec.overflow == Overflow::Saturate);
  if (givesMax || !spec.hasNaN())
    return {.code = withSign(spec, input.negative, spec.getMaxCode()),
            .overflow = finite};
  if (spec.hasInfinity())
    return {.code = withSign(spec, input.negative, spec.getInfinityCode()),
            .inexact = finite,
            .overflow = finite};
  return {.code = spec.getNaNCode(), .overflow = finite};
}

static Outcome roundFinite(const FloatSpec &spec, const Input &input,
                           uint32_t random) {
  Outcome underflow{.code = withSign(spec, input.negative, 0),
                    .underflow = true};
  bool lacksSign = input.negative && !spec.isSigned;
  if (lacksSign && !spec.hasZero())
    return leaveRange(spec, input);
  int64_t binade = input.exponent;
  if (binade < spec.getMinExponent()) {
    if (spec.subnormals == Subnormals::FlushBefore || !spec.hasZero())
      return underflow;
    if (spec.subnormals == Subnormals::Gradual)
      binade = spec.getMinExponent();
  }

  // The magnitude in units of the last place, with 64 bits after the point.
  UInt128 units = shiftRightSticky(
      input.significand, 63 - spec.mantissa + (binade - input.exponent));
  auto fraction = static_cast<uint64_t>(units);
  // Codes are continued in both directions, so this one may be negative.
  Int128 binadeSize = Int128{1} << spec.mantissa;
  Int128 code =
      (binade + spec.bias - 1) * binadeSize + static_cast<Int128>(units >> 64);
  code += roundsUp(spec, input.negative, code % 2 != 0, fraction, random);

  Int128 smallest =
      spec.subnormals == Subnormals::FlushAfter ? binadeSize : spec.hasZero();
  if (code < smallest)
    return underflow;
  if (lacksSign || code > spec.getMaxCode())
    return leaveRange(spec, input);
  return {.code = withSign(spec, input.negative, static_cast<uint64_t>(code)),
          .inexact = fraction != 0};
}

static Outcome getOutcome(const FloatSpec &spec, const Input &input,
                          uint32_t random) {
  switch (input.kind) {
  case Input::Zero:
    return {.code = withSign(spec, input.negative, 0),
            .inexact = !spec.hasZero()};
  case Input::Finite:
    return roundFinite(spec, input, random);
  case Input::Infinite:
    return leaveRange(spec, input);
  case Input::NaN:
    return {.code = spec.hasNaN() ? spec.getNaNCode() : spec.getMaxCode(),
            .inexact = false};
  }
  llvm_unreachable("unknown kind of input");
}

/// A finite input, rounded to odd in f64 and kept just outside of f32's range.
/// It then compares with each value and boundary of a codebook as it did.
static double toDouble(const Input &input) {
  if (input.kind == Input::Zero)
    return 0;
  auto units = static_cast<uint64_t>(shiftRightSticky(input.significand, 75));
  auto exponent =
      static_cast<int>(std::clamp<int64_t>(input.exponent, -200, 200));
  double magnitude = std::ldexp(static_cast<double>(units), exponent - 52);
  return input.negative ? -magnitude : magnitude;
}

/// The position of the entry that `x` rounds to, which may be an overflow.
static size_t chooseEntry(const FloatSpec &spec, double x, uint32_t random) {
  const Codebook &book = *spec.codebook;
  size_t below = book.find(x);
  const Codebook::Entry &entry = book.entries[below];
  if (x <= entry.value || below + 1 == book.entries.size())
    return below;
  if (book.kind == Codebook::Kind::Table)
    return below + (x > entry.boundary);
  bool negative = x < 0;
  size_t inner = below + negative, outer = below + !negative;
  uint64_t fraction = x == entry.boundary                      ? kHalf
                      : std::abs(x) > std::abs(entry.boundary) ? kHalf + 1
                                                               : 1;
  if (book.kind == Codebook::Kind::Integer)
    fraction = static_cast<uint64_t>(
        std::ceil(std::ldexp(std::abs(x - book.entries[inner].value), 64)));
  return roundsUp(spec, negative, book.entries[inner].code % 2, fraction,
                  random)
             ? outer
             : inner;
}

static Outcome lookUp(const FloatSpec &spec, const Input &input,
                      uint32_t random) {
  const Codebook &book = *spec.codebook;
  if (input.kind == Input::NaN)
    return {.code = book.nan.value_or(book.getHighest().code),
            .inexact = false};
  bool finite = input.kind != Input::Infinite;
  size_t last = book.entries.size() - 1, index = input.negative ? 0 : last;
  double x = toDouble(input);
  if (finite)
    index = chooseEntry(spec, x, random);
  if (index != 0 && index != last) {
    const Codebook::Entry &entry = book.entries[index];
    bool isRaised =
        book.kind == Codebook::Kind::Posit && std::abs(x) < book.smallest;
    return {.code = entry.code,
            .inexact = entry.value != x,
            .underflow = x != 0 && (entry.value == 0 || isRaised)};
  }
  bool saturates = spec.overflow == Overflow::Saturate ||
                   (finite && spec.overflow == Overflow::SaturateOverflow);
  if (book.infinity && !saturates)
    return {.code = *(index ? book.infinity : book.negativeInfinity),
            .inexact = finite,
            .overflow = finite};
  if (book.nan && !finite && spec.overflow <= Overflow::Special)
    return {.code = *book.nan};
  return {.code = (index ? book.getHighest() : book.getLowest()).code,
          .overflow = finite};
}

static Rounded roundInput(const FloatSpec &spec, const Input &input,
                          uint32_t random) {
  Outcome outcome = (spec.codebook ? lookUp : getOutcome)(spec, input, random);
  Rounded result{reference::decode(spec, outcome.code), outcome.code, {}};
  bool isNaN = spec.hasNaN() && outcome.code == spec.getNaNCode();
  uint64_t magnitude = outcome.code & ~getSignBit(spec);
  result.counts[Count::Total] = 1;
  result.counts[Count::Underflow] = outcome.underflow;
  result.counts[Count::Subnormal] = spec.subnormals == Subnormals::Gradual &&
                                    magnitude != 0 &&
                                    magnitude >> spec.mantissa == 0;
  result.counts[Count::Overflow] = outcome.overflow;
  result.counts[Count::NaN] = isNaN || input.kind == Input::NaN;
  result.counts[Count::Inexact] = outcome.inexact;
  return result;
}

Rounded reference::round(const FloatSpec &spec, double value, uint32_t random) {
  auto bits = bit_cast<uint64_t>(value);
  bool negative = bits >> 63;
  uint64_t fraction = bits & kF64Fraction;
  int field = static_cast<int>(bits >> 52 & 0x7ff);
  if (field == 0x7ff)
    return roundInput(spec, {fraction ? Input::NaN : Input::Infinite, negative},
                      random);
  UInt128 significand = field ? fraction | uint64_t{1} << 52 : fraction;
  return roundInput(spec,
                    makeInput(negative, significand, std::max(field, 1) - 1075),
                    random);
}

Rounded reference::round(const FloatSpec &spec, const APSInt &value,
                         uint32_t random) {
  const APInt &bits = value;
  bool negative = value.isNegative();
  return roundInput(spec, makeInput(negative, negative ? -bits : bits, 0),
                    random);
}

Expected<Rounded> reference::round(const FloatSpec &spec, StringRef text,
                                   uint32_t random) {
  // Every f64 and every tie between two can be written out in this many digits.
  constexpr size_t kMaxLength = 2048;
  if (text.size() > kMaxLength)
    return createStringError("a number can have at most " + Twine(kMaxLength) +
                             " characters");
  StringRef digits = text.trim();
  bool negative = digits.consume_front("-");
  if (!negative)
    digits.consume_front("+");
  if (digits.equals_insensitive("inf") || digits.equals_insensitive("infinity"))
    return roundInput(spec, {Input::Infinite, negative}, random);
  if (digits.equals_insensitive("nan"))
    return roundInput(spec, {Input::NaN, negative}, random);

  // Cutting to 113 bits, with a sticky bit, keeps all that any mode looks at.
  APFloat quad(APFloat::IEEEquad());
  auto notNumber = [&](const Twine &reason) {
    return createStringError(
        "'" + text + "' is not a number such as 1.5e-3 or 0x1.8p-9" + reason);
  };
  if (digits.find_first_of(".0123456789") != 0)
    return notNumber("");
  Expected<APFloat::opStatus> status =
      quad.convertFromString(digits, APFloat::rmTowardZero);
  if (!status)
    return notNumber(": " + toString(status.takeError()));
  APInt bits = quad.bitcastToAPInt();
  auto field = static_cast<int64_t>(bits.extractBitsAsZExtValue(15, 112));
  APInt significand = bits.trunc(113);
  significand.setBitVal(112, field != 0);
  if (*status & APFloat::opInexact)
    significand.setBit(0);
  return roundInput(spec,
                    makeInput(negative, significand,
                              std::max<int64_t>(field, 1) - 16383 - 112),
                    random);
}

/// The bits of the f64 significand * 2^exponent, which must be one.
static uint64_t composeF64(uint64_t significand, int exponent) {
  if (significand == 0)
    return 0;
  int top = static_cast<int>(Log2_64(significand));
  int field = exponent + top + 1023;
  if (field < 1)
    return significand << (exponent + 1074);
  return static_cast<uint64_t>(field) << 52 |
         (significand << (52 - top) & kF64Fraction);
}

double reference::decode(const FloatSpec &spec, uint64_t code) {
  code &= maskTrailingOnes<uint64_t>(spec.getWidth());
  if (spec.codebook)
    return spec.codebook->values[code];
  uint64_t magnitude = code & ~getSignBit(spec);
  uint64_t sign = uint64_t{magnitude != code} << 63;
  uint64_t fraction = code & maskTrailingOnes<uint64_t>(spec.mantissa);
  if (spec.specials == Specials::IEEE && magnitude > spec.getMaxCode())
    return bit_cast<double>(sign | kF64Infinity |
                            fraction << (52 - spec.mantissa));
  if (spec.hasNaN() &&
      (code == spec.getNaNCode() || magnitude == spec.getNaNCode()))
    return std::numeric_limits<double>::quiet_NaN();
  if (magnitude > spec.getMaxCode())
    return bit_cast<double>(sign | kF64Infinity);
  if (magnitude == 0 && spec.hasZero())
    return bit_cast<double>(sign);

  int binade = static_cast<int>(magnitude >> spec.mantissa) - spec.bias;
  if (binade < spec.getMinExponent())
    binade = spec.getMinExponent();
  else
    fraction |= uint64_t{1} << spec.mantissa;
  return bit_cast<double>(
      sign | composeF64(fraction, binade - static_cast<int>(spec.mantissa)));
}
