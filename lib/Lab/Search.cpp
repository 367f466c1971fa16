//===- Search.cpp - Formats that explain some data ------------------------===//
//
// The data bounds the widths and the bias. Within those bounds, every
// combination of the other parameters is tried. That is quick because data that
// refuted one format is asked first about the next, and because a format is
// only checked if it would add a value to some parameter's candidates.
//
//===----------------------------------------------------------------------===//

#include "Search.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

namespace {
/// The parameters as numbers, in the order of Parameter.
using Coordinates = std::array<int, 9>;

class Search {
public:
  Search(const SearchData &data, const Known &known);

  Expected<Identification> run();

private:
  std::vector<FloatSpec> getLayouts(int mantissa) const;
  bool fits(const FloatSpec &spec);
  void consider(const FloatSpec &spec);
  std::optional<FloatSpec> findNearest(ArrayRef<FloatSpec> layouts) const;

  const SearchData &data;
  const Known &known;
  /// Each combination of the keyword parameters, the plainest first.
  std::vector<FloatSpec> behaviours;
  std::vector<size_t> witnesses;
  std::vector<FloatSpec> found;
  std::array<std::set<int>, std::tuple_size_v<Coordinates>> seen;
};
} // namespace

static Coordinates getCoordinates(const FloatSpec &spec) {
  return {static_cast<int>(spec.exponent),
          static_cast<int>(spec.mantissa),
          spec.bias,
          spec.isSigned,
          static_cast<int>(spec.subnormals),
          static_cast<int>(spec.specials),
          static_cast<int>(spec.rounding),
          static_cast<int>(spec.randomBits),
          static_cast<int>(spec.overflow)};
}

static int countDifferences(const FloatSpec &lhs, const FloatSpec &rhs) {
  int count = 0;
  for (auto [left, right] : zip_equal(getCoordinates(lhs), getCoordinates(rhs)))
    count += left != right;
  return count;
}

/// The widths and the bias of `layout`, and the rest of `behaviour`.
static FloatSpec combine(const FloatSpec &layout, FloatSpec behaviour) {
  behaviour.exponent = layout.exponent;
  behaviour.mantissa = layout.mantissa;
  behaviour.bias = layout.bias;
  return behaviour;
}

Search::Search(const SearchData &data, const Known &known)
    : data(data), known(known), behaviours{known.spec} {
  auto vary = [&]<typename T>(Parameter parameter, T FloatSpec::*field,
                              const SmallVector<T> &values) {
    if (known.has(parameter))
      return;
    for (FloatSpec spec : std::exchange(behaviours, {})) {
      for (T value : values) {
        spec.*field = value;
        behaviours.push_back(spec);
      }
    }
  };
  SmallVector<Rounding> modes = getEnumerators<Rounding>();
  erase_if(modes, [&](Rounding mode) {
    return !data.isRandom && FloatSpec{.rounding = mode}.isStochastic();
  });
  vary(Parameter::Signed, &FloatSpec::isSigned, {true, false});
  vary(Parameter::Subnormals, &FloatSpec::subnormals,
       getEnumerators<Subnormals>());
  vary(Parameter::Specials, &FloatSpec::specials, getEnumerators<Specials>());
  vary(Parameter::Rounding, &FloatSpec::rounding, modes);
  vary(Parameter::Overflow, &FloatSpec::overflow, getEnumerators<Overflow>());
  if (!known.has(Parameter::Overflow))
    erase_if(behaviours, std::mem_fn(&FloatSpec::hasRedundantOverflow));
}

/// The widths and biases to try, the most usual first.
std::vector<FloatSpec> Search::getLayouts(int mantissa) const {
  constexpr int kNearEnd = 6;
  std::vector<FloatSpec> layouts;
  for (int exponent = 1; exponent <= kMaxExponentBits; ++exponent) {
    if (known.has(Parameter::Exponent) &&
        exponent != static_cast<int>(known.spec.exponent))
      continue;
    auto [low, high] = known.has(Parameter::Bias)
                           ? std::pair(known.spec.bias, known.spec.bias)
                           : data.getBiases(exponent, mantissa);
    int usual = (1 << (exponent - 1)) - 1;
    for (int bias = low; bias <= high; ++bias)
      if (bias - low < kNearEnd || high - bias < kNearEnd + mantissa ||
          bias == usual)
        layouts.push_back({static_cast<unsigned>(exponent),
                           static_cast<unsigned>(mantissa), bias});
  }
  llvm::sort(layouts, [](const FloatSpec &lhs, const FloatSpec &rhs) {
    auto getOddity = [](const FloatSpec &spec) {
      int usual = (1 << (spec.exponent - 1)) - 1;
      return std::tuple(std::abs(spec.bias - usual), spec.exponent, spec.bias);
    };
    return getOddity(lhs) < getOddity(rhs);
  });
  return layouts;
}

bool Search::fits(const FloatSpec &spec) {
  if (errorToBool(spec.verify()))
    return false;
  for (size_t &witness : witnesses) {
    if (!data.explains(spec, witness)) {
      std::swap(witness, witnesses.front());
      return false;
    }
  }
  for (size_t index = 0; index < data.size; ++index) {
    if (!data.explains(spec, index)) {
      witnesses.push_back(index);
      return false;
    }
  }
  return true;
}

void Search::consider(const FloatSpec &spec) {
  Coordinates coordinates = getCoordinates(spec);
  bool isNew = false;
  for (size_t index = 0; !isNew && index < seen.size(); ++index)
    isNew = !seen[index].contains(coordinates[index]);
  if (!isNew || !fits(spec))
    return;
  found.push_back(spec);
  for (auto [values, value] : zip_equal(seen, coordinates))
    values.insert(value);
}

/// Moves to a neighbour that explains more of the data, while there is one.
std::optional<FloatSpec>
Search::findNearest(ArrayRef<FloatSpec> layouts) const {
  std::optional<FloatSpec> best;
  size_t fewest = data.size + 1;
  // Items that failed move to the front, where they end most later counts
  // early.
  auto order = to_vector(seq(data.size));
  auto offer = [&](const FloatSpec &spec) {
    if (errorToBool(spec.verify()))
      return;
    size_t failures = 0;
    for (size_t index = 0; index < data.size && failures < fewest; ++index)
      if (!data.explains(spec, order[index]))
        std::swap(order[index], order[failures++]);
    if (failures < fewest)
      std::tie(best, fewest) = std::pair(spec, failures);
  };
  for (const FloatSpec &behaviour : behaviours)
    for (size_t index = 0; !best && index < layouts.size(); ++index)
      offer(combine(layouts[index], behaviour));

  for (std::optional<FloatSpec> start; start != best;) {
    start = best;
    for (const FloatSpec &layout : layouts)
      offer(combine(layout, *start));
    // The same range often has another bias under other specials.
    FloatSpec centre = *best;
    for (const FloatSpec &layout : layouts)
      if (countDifferences(combine(layout, centre), centre) <= 1 &&
          std::abs(layout.bias - centre.bias) <= 1)
        for (const FloatSpec &behaviour : behaviours)
          if (countDifferences(combine(centre, behaviour), centre) == 1)
            offer(combine(layout, behaviour));
  }
  return best;
}

Expected<Identification> Search::run() {
  std::set<int> mantissas = data.mantissas;
  bool isWidthKnown = known.has(Parameter::Mantissa);
  if (isWidthKnown)
    mantissas = {static_cast<int>(known.spec.mantissa)};
  std::vector<FloatSpec> tried;
  for (int mantissa : mantissas) {
    std::vector<FloatSpec> layouts = getLayouts(mantissa);
    for (const FloatSpec &layout : layouts)
      for (const FloatSpec &behaviour : behaviours)
        consider(combine(layout, behaviour));
    append_range(tried, layouts);
  }
  // What stays open is open over a whole range, of which only a part was tried.
  for (FloatSpec spec : std::vector(found)) {
    for (FloatSpec wider = spec;
         !isWidthKnown && ++wider.mantissa <= kMaxMantissaBits;)
      consider(wider);
    for (spec.bias = kMinBias;
         !known.has(Parameter::Bias) && spec.bias <= kMaxBias; ++spec.bias)
      consider(spec);
  }
  if (!found.empty())
    return Identification{found.front(), found, {}};

  std::optional<FloatSpec> nearest = findNearest(tried);
  if (!nearest)
    return createStringError("no format has what --known says and the range "
                             "that the data shows");
  Identification result{*nearest, {}, {}};
  for (size_t index = 0; index < data.size; ++index)
    if (!data.explains(*nearest, index))
      result.contradictions.push_back(index);
  return result;
}

Expected<Identification> lab::search(const SearchData &data,
                                     const Known &known) {
  return Search(data, known).run();
}
