//===- FloatSpec.cpp - Constraints, codes and limits of a format ----------===//

#include "fmt-mlir/Format/FloatSpec.h"
#include "fmt-mlir/Format/Codebook.h"
#include "fmt-mlir/Format/Reference.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/MathExtras.h"
#include <cmath>
#include <tuple>

using namespace llvm;
using namespace mlir::fmt;

/// The error for a numbered constraint of docs/semantics.md.
static Error violates(unsigned constraint, const Twine &message) {
  return createStringError(message + " (constraint F" + Twine(constraint) +
                           ")");
}

/// How many codes at the top of the positive range are infinity or NaN.
static uint64_t getNumReservedCodes(const FloatSpec &spec) {
  switch (spec.specials) {
  case Specials::IEEE:
    return uint64_t{1} << spec.mantissa;
  case Specials::FN:
    return 1;
  case Specials::FNUZ:
    return spec.isSigned ? 0 : 1;
  case Specials::P3109:
    return spec.isSigned ? 1 : 2;
  case Specials::Finite:
    return 0;
  }
  llvm_unreachable("unknown specials");
}

static uint64_t getNumPositiveCodes(const FloatSpec &spec) {
  return uint64_t{1} << (spec.exponent + spec.mantissa);
}

static uint64_t getMinNormalCode(const FloatSpec &spec) {
  if (spec.subnormals == Subnormals::NoZero)
    return 0;
  return spec.subnormals == Subnormals::None ? 1 : uint64_t{1} << spec.mantissa;
}

/// The exponent of the lowest bit of any code's value, with a bias of 0.
static int getUnbiasedQuantum(const FloatSpec &spec) {
  return static_cast<int>(getMinNormalCode(spec) >> spec.mantissa) -
         static_cast<int>(spec.mantissa);
}

FloatSpec FloatSpec::get(const Codebook &codebook) {
  FloatSpec spec;
  spec.mantissa = codebook.precision - 1;
  spec.isSigned = codebook.getLowest().value < 0;
  spec.subnormals = codebook.hasZero ? Subnormals::None : Subnormals::NoZero;
  spec.specials = codebook.infinity ? Specials::P3109
                  : codebook.nan    ? Specials::FNUZ
                                    : Specials::Finite;
  if (codebook.kind == Codebook::Kind::HiFloat)
    spec.rounding = Rounding::NearestAway;
  spec.codebook = &codebook;
  return spec;
}

unsigned FloatSpec::getWidth() const {
  return codebook ? codebook->width : isSigned + exponent + mantissa;
}

bool FloatSpec::isSymmetric() const {
  return codebook ? codebook->isSymmetric : isSigned;
}

Error FloatSpec::verify() const {
  if (randomBits < 1 || randomBits > 32)
    return violates(3, "random_bits must be from 1 to 32, but is " +
                           Twine(randomBits));
  if (codebook) {
    if (codebook->kind != Codebook::Kind::Integer &&
        rounding != get(*codebook).rounding)
      return violates(9, "of the formats that are no floats, only integers "
                         "have a choice of rounding");
    return Error::success();
  }
  if (exponent < 1 || exponent > 11)
    return violates(1,
                    "exponent must be from 1 to 11, but is " + Twine(exponent));
  if (mantissa > 52)
    return violates(2,
                    "mantissa must be from 0 to 52, but is " + Twine(mantissa));
  if (specials == Specials::IEEE && mantissa == 0)
    return violates(4, "specials=ieee needs a mantissa bit to tell NaN from "
                       "infinity; use fn, fnuz, p3109 or finite");
  if (isSigned && !hasZero() &&
      (specials == Specials::FNUZ || specials == Specials::P3109))
    return violates(5, "specials=" + toKeyword(specials) +
                           " puts NaN in the code of -0, which is a number "
                           "under subnormals=no_zero; use ieee, fn or finite");
  if (getNumPositiveCodes(*this) <=
      getNumReservedCodes(*this) + getMinNormalCode(*this))
    return violates(6, "specials=" + toKeyword(specials) +
                           " leaves no code for a normal number; add exponent "
                           "bits, or use specials=finite");

  int lowest = static_cast<int>(getMaxCode() >> mantissa) - 1023;
  int highest = getUnbiasedQuantum(*this) + 1074;
  if (bias < lowest || bias > highest) {
    if (lowest > highest)
      return violates(7, "the values fit f64 with no bias; use fewer exponent "
                         "or mantissa bits");
    return violates(7, "bias must be from " + Twine(lowest) + " to " +
                           Twine(highest) +
                           " for the values to fit f64, but is " + Twine(bias));
  }
  return Error::success();
}

int FloatSpec::getMinExponent() const {
  if (codebook)
    return std::ilogb(codebook->smallest);
  bool firstFieldIsNormal =
      subnormals == Subnormals::None || subnormals == Subnormals::NoZero;
  return firstFieldIsNormal ? -bias : 1 - bias;
}

int FloatSpec::getMaxExponent() const {
  if (codebook)
    return std::ilogb(getMax());
  return static_cast<int>(getMaxCode() >> mantissa) - bias;
}

double FloatSpec::getMax() const {
  return reference::decode(*this, getMaxCode());
}

double FloatSpec::getMinNormal() const {
  if (codebook)
    return codebook->smallest;
  return reference::decode(*this, getMinNormalCode(*this));
}

double FloatSpec::getMinPositive() const {
  return getMinSubnormal().value_or(getMinNormal());
}

std::optional<double> FloatSpec::getMinSubnormal() const {
  if (subnormals != Subnormals::Gradual || mantissa == 0)
    return std::nullopt;
  return reference::decode(*this, 1);
}

double FloatSpec::getEpsilon() const {
  if (codebook) {
    size_t one = codebook->find(1);
    one = std::min(one, codebook->entries.size() - 2);
    return codebook->entries[one + 1].value - codebook->entries[one].value;
  }
  return std::ldexp(1.0, -static_cast<int>(mantissa));
}

double FloatSpec::getUnderflowCliff() const {
  double smallest = getMinPositive();
  if (codebook) {
    bool isNearest = rounding <= Rounding::NearestAway &&
                     codebook->kind != Codebook::Kind::Posit;
    return !hasZero()  ? 0
           : isNearest ? codebook->entries[codebook->find(0)].boundary
                       : smallest;
  }
  if (subnormals == Subnormals::FlushBefore || !hasZero())
    return smallest;

  // The distance to the grid point below, which is the highest that underflows.
  double gap = smallest;
  uint64_t code = 1;
  if (subnormals != Subnormals::Gradual) {
    code = getMinNormalCode(*this);
    bool startsBinade = (code & maskTrailingOnes<uint64_t>(mantissa)) == 0;
    gap = std::ldexp(getEpsilon(), std::ilogb(smallest) - startsBinade);
  }
  if (rounding == Rounding::NearestEven || rounding == Rounding::NearestAway)
    return (2 * (smallest - gap) + gap) / 2;
  if (rounding == Rounding::Odd && code % 2 == 1)
    return smallest - gap;
  return smallest;
}

uint64_t FloatSpec::getMaxCode() const {
  if (codebook)
    return codebook->getHighest().code;
  return getNumPositiveCodes(*this) - getNumReservedCodes(*this) - 1;
}

uint64_t FloatSpec::getInfinityCode() const {
  assert(hasInfinity() && "the format has no infinity");
  return codebook ? codebook->infinity.value() : getMaxCode() + 1;
}

uint64_t FloatSpec::getNaNCode() const {
  assert(hasNaN() && "the format has no NaN");
  if (codebook)
    return codebook->nan.value();
  if (specials == Specials::IEEE)
    return getInfinityCode() | uint64_t{1} << (mantissa - 1);
  bool replacesNegativeZero = isSigned && specials != Specials::FN;
  return getNumPositiveCodes(*this) - (replacesNegativeZero ? 0 : 1);
}

bool FloatSpec::fitsIn(const fltSemantics &semantics) const {
  int precision = static_cast<int>(APFloat::semanticsPrecision(semantics));
  if (static_cast<int>(mantissa) >= precision ||
      (codebook ? codebook->lowestBit : getUnbiasedQuantum(*this) - bias) <
          APFloat::semanticsMinExponent(semantics) - precision + 1 ||
      (isSigned && !APFloat::semanticsHasSignedRepr(semantics)) ||
      (hasZero() && !APFloat::semanticsHasZero(semantics)))
    return false;
  APFloat max(getMax());
  bool losesInfo = false;
  return max.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo) ==
             APFloat::opOK &&
         max.isFinite();
}

bool FloatSpec::hasValuesOf(const FloatSpec &earlier) const {
  if (hasInfinity() && overflow == Overflow::Saturate &&
      earlier.overflow != Overflow::Saturate)
    return false;
  auto describe = [](const FloatSpec &spec) {
    return std::tuple(spec.codebook, spec.mantissa, spec.isSigned,
                      spec.getMax(), spec.getMinPositive(), spec.getMinNormal(),
                      spec.hasZero(), spec.hasNegativeZero(),
                      spec.hasInfinity(), spec.hasNaN());
  };
  return describe(*this) == describe(earlier);
}
