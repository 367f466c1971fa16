//===- TestValues.cpp - Formats and values that break rounding ------------===//
//
// The standard fixes the output of mt19937_64 but not of its distributions, so
// numbers are drawn from it directly.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Format/TestValues.h"
#include "fmt-mlir/Format/Codebook.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace mlir::fmt;

static int drawBetween(std::mt19937_64 &generator, int low, int high) {
  return low + static_cast<int>(generator() % (high - low + 1));
}

template <KeywordEnum T>
static T drawKeyword(std::mt19937_64 &generator) {
  return static_cast<T>(generator() % getKeywords(T{}).size());
}

FloatSpec mlir::fmt::getRandomSpec(std::mt19937_64 &generator,
                                   const RandomSpecOptions &options) {
  const fltSemantics &carrier =
      options.fitsIn ? *options.fitsIn : APFloat::IEEEdouble();
  int precision = static_cast<int>(APFloat::semanticsPrecision(carrier));
  while (true) {
    FloatSpec spec;
    spec.exponent =
        drawBetween(generator, 1, static_cast<int>(options.maxExponent));
    // Narrow mantissas have the most special cases.
    int widest = std::min(static_cast<int>(options.maxMantissa),
                          generator() % 2 ? 4 : precision - 1);
    spec.mantissa = drawBetween(generator, 0, widest);
    // Most biases are near the usual one. The rest put the format at an end of
    // the carrier's range.
    int fields = 1 << spec.exponent;
    int anchors[] = {fields / 2,
                     fields / 2,
                     fields / 2,
                     fields / 2,
                     fields - APFloat::semanticsMaxExponent(carrier),
                     precision - APFloat::semanticsMinExponent(carrier) -
                         static_cast<int>(spec.mantissa)};
    spec.bias = anchors[generator() % std::size(anchors)];
    spec.bias += drawBetween(generator, -8, 8);
    spec.isSigned = generator() % 4 != 0;
    spec.subnormals = generator() % 3 ? drawKeyword<Subnormals>(generator)
                                      : Subnormals::Gradual;
    spec.specials = drawKeyword<Specials>(generator);
    spec.rounding = drawKeyword<Rounding>(generator);
    spec.overflow = static_cast<Overflow>(
        generator() % (static_cast<int>(Overflow::P3109) + options.p3109));
    if (spec.isStochastic())
      spec.randomBits = drawBetween(generator, 1, 32);
    if (!errorToBool(spec.verify()) && spec.fitsIn(carrier) &&
        (options.stochastic || !spec.isStochastic()))
      return spec;
  }
}

namespace {

/// Collects distinct values of the carrier, each under its first label.
class ValueSet {
public:
  ValueSet(const FloatSpec &spec, const fltSemantics &carrier)
      : spec(spec), carrier(carrier) {}

  void add(const APFloat &magnitude, const Twine &label) {
    double value = magnitude.convertToDouble();
    if (!seen.insert(bit_cast<uint64_t>(value)).second)
      return;
    values.push_back({value, label.str()});
    values.push_back({-value, label.str()});
  }

  /// Adds the value of `code`, or with `isTie` the point half way to the next
  /// code, and the carrier's values on either side. Codes continue past both
  /// ends of the format.
  void addAround(int64_t code, bool isTie, const Twine &label) {
    addAround(getGridPoint(code, isTie), label);
  }

  void addAround(APFloat below, const Twine &label) {
    bool inexact = false;
    below.convert(carrier, APFloat::rmTowardZero, &inexact);
    APFloat above = below;
    above.next(/*nextDown=*/false);
    if (!inexact) {
      add(below, label);
      below.next(/*nextDown=*/true);
    }
    neighbours.emplace_back(abs(below), ("below " + label).str());
    neighbours.emplace_back(above, ("above " + label).str());
  }

  void addCodeAndTie(int64_t code, const Twine &label) {
    addAround(code, false, label);
    addAround(code, true,
              Twine(code % 2 ? "an odd" : "an even") + " code's tie, after " +
                  label);
  }

  /// Neighbours come last, since one may have a better label of its own.
  std::vector<TestValue> take() {
    for (const auto &[magnitude, label] : neighbours)
      add(magnitude, label);
    return std::move(values);
  }

private:
  APFloat getGridPoint(int64_t code, bool isTie) const {
    int64_t field = code >> spec.mantissa;
    uint64_t units = code - field * (int64_t{1} << spec.mantissa);
    if (field == 0 && spec.subnormals == Subnormals::Gradual)
      field = 1;
    else
      units += uint64_t{1} << spec.mantissa;
    int exponent = static_cast<int>(field - spec.bias - spec.mantissa - 1);
    return scalbn(APFloat(APFloat::IEEEquad(), 2 * units + isTie), exponent,
                  APFloat::rmTowardZero);
  }

  const FloatSpec &spec;
  const fltSemantics &carrier;
  DenseSet<uint64_t> seen;
  std::vector<TestValue> values;
  std::vector<std::pair<APFloat, std::string>> neighbours;
};

} // namespace

/// Adds the ends of `codebook`, what is next to zero, and some random entries.
static void addEntries(ValueSet &set, const Codebook &codebook, uint64_t seed,
                       unsigned numRandom) {
  auto add = [&](size_t index, const Twine &label) {
    auto [value, code, boundary] = codebook.entries[index];
    set.addAround(abs(APFloat(value)), label);
    set.addAround(abs(APFloat(boundary)), "the tie after " + label);
  };
  size_t size = codebook.getFinite().size();
  add(size, "the maximum");
  add(1, "the minimum");
  add(0, "one step under the range");
  add(codebook.find(0), "zero");
  add(codebook.find(0) + 1, "the smallest positive value");
  std::mt19937_64 generator(seed);
  for (unsigned index = 0; index < numRandom; ++index)
    add(1 + generator() % size, "a random code");
}

std::vector<TestValue> mlir::fmt::getTestValues(const FloatSpec &spec,
                                                const fltSemantics &carrier,
                                                uint64_t seed,
                                                unsigned numRandom) {
  ValueSet set(spec, carrier);
  set.add(APFloat::getZero(carrier), "zero");
  set.add(APFloat::getInf(carrier), "infinity");
  set.add(APFloat::getQNaN(carrier), "NaN");
  if (spec.codebook) {
    addEntries(set, *spec.codebook, seed, numRandom);
    return set.take();
  }

  // The last code of a 64-bit format has no successor in an int64_t.
  auto max = static_cast<int64_t>(
      std::min<uint64_t>(spec.getMaxCode(), INT64_MAX - 1));
  int64_t binade = int64_t{1} << spec.mantissa;
  bool hasSubnormalField = spec.getMinExponent() != -spec.bias;
  int64_t minNormal = hasSubnormalField ? binade : spec.hasZero();
  int64_t smallest = spec.subnormals == Subnormals::Gradual ? 1 : minNormal;
  set.addAround(max, false, "the maximum");
  set.addAround(minNormal, false, "the smallest normal");
  set.addAround(smallest - 1, true, "the tie at the cliff");
  set.addAround(max, true, "the tie at overflow");
  set.addAround(max + 1, false, "one step over the range");
  set.addCodeAndTie(minNormal, "the smallest normal");
  if (smallest < minNormal) {
    set.addCodeAndTie(smallest, "the smallest subnormal");
    set.addCodeAndTie(minNormal - 1, "the largest subnormal");
  } else {
    set.addAround(smallest - 1, false, "one step under the range");
  }
  if (minNormal < max) {
    set.addCodeAndTie(minNormal + 1, "the second normal");
    set.addCodeAndTie(max - 1, "the second largest value");
  }

  // At most 16 binades, evenly spread, and the one that starts at 1.
  int64_t lastField = max >> spec.mantissa;
  for (int64_t field = 1; field <= lastField; ++field) {
    if (field % (lastField / 16 + 1) != 0 && field != spec.bias)
      continue;
    set.addCodeAndTie(field * binade, "a power of two");
    set.addCodeAndTie(field * binade - 1, "the top of a binade");
  }
  set.add(APFloat::getSmallest(carrier), "the carrier's smallest value");
  set.add(APFloat::getSmallestNormalized(carrier),
          "the carrier's smallest normal");
  set.add(APFloat::getLargest(carrier), "the carrier's maximum");

  std::mt19937_64 generator(seed);
  int lowest = spec.getMinExponent() - static_cast<int>(spec.mantissa) - 3;
  for (unsigned index = 0; index < numRandom; ++index) {
    set.addCodeAndTie(static_cast<int64_t>(generator() % (max + 1)),
                      "a random code");
    APFloat ordinary(
        bit_cast<double>(bit_cast<uint64_t>(1.0) | generator() >> 12));
    ordinary = scalbn(ordinary,
                      drawBetween(generator, lowest, spec.getMaxExponent() + 1),
                      APFloat::rmTowardZero);
    bool inexact = false;
    ordinary.convert(carrier, APFloat::rmTowardZero, &inexact);
    set.add(ordinary, "an ordinary value");
  }
  return set.take();
}
