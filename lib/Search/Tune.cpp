//===- Tune.cpp - Which format goes where ---------------------------------===//
//
// Each operand is first rounded alone. Taking those errors as costs that add up
// gives a path from the fewest bits to the least error. Costs only say what to
// try next: each point that counts is a measured mix.
//
//===----------------------------------------------------------------------===//

#include "Findings.h"
#include "Operands.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

/// Up to this many mixes, or operands in a format, are all measured.
static constexpr double kFewTrials = 256;
/// Up to this many operands, single errors cancel or add by chance, so many
/// more mixes are worth a trial.
static constexpr size_t kFewOperands = 24;

namespace {
/// Another format for one operand.
struct Change {
  size_t operand;
  uint8_t choice;
};

class TuneSearch : public Search {
public:
  TuneSearch(std::vector<ChoicePoint> given, TuneOptions options);

  bool hasResult() const override { return !getFrontier().empty(); }
  std::optional<Policy> getPolicy() const override {
    return getPolicy(getBest());
  }
  SearchResult describe(const SearchContext &context) const override;

private:
  /// Each stage returns whether it has ended, and can then be called again.
  bool advance() override;
  bool measureCosts();
  bool walkPath();
  bool refine();

  Choices getUniform(uint8_t choice) const { return Choices(size, choice); }
  Choices getSingle(Change change) const;
  Choices getCheapest() const;
  double getBits(Change change) const;
  double getBits(const Choices &choices) const;
  Policy getPolicy(const Choices &choices) const;

  /// The measured mixes that no other beats, by rising bits.
  std::vector<const Choices *> getFrontier() const;
  /// The best of them within the budget, or else the nearest to it.
  const Choices &getBest() const;

  double toCost(double error) const;
  void estimateCosts(ArrayRef<Change> measured, uint8_t coarsest);
  double getCost(Change change) const {
    return costs[change.operand][change.choice - 1];
  }
  void findPath();
  Choices follow(size_t steps) const;
  /// Calls `visit` on each mix that differs from `choices` in at most `depth`
  /// of `free`, with the differences in bits and cost.
  void forEachNeighbour(
      Choices &choices, ArrayRef<size_t> free, size_t depth, double bits,
      double cost,
      function_ref<void(const Choices &, double, double)> visit) const;
  std::vector<Choices> chooseNeighbours() const;

  TuneOptions options;
  Operands operands;
  size_t size;
  /// The choices that round.
  Choices formats;
  double numElements = 0;

  /// Errors add up in this power, for each operand and format.
  double power = 2;
  std::vector<std::vector<double>> costs;
  /// From the cheapest mix on, what lowers the cost most for its bits.
  std::optional<std::vector<Change>> path;
  std::vector<Choices> neighbours;
  size_t numRefinements = 0;
};
} // namespace

TuneSearch::TuneSearch(std::vector<ChoicePoint> given, TuneOptions options)
    : Search(std::move(given)), options(std::move(options)), operands(points),
      size(operands.get().size()) {
  for (auto [index, operand] : enumerate(operands.get())) {
    numElements += static_cast<double>(operand.elements);
    for (size_t point : operand.points)
      groupOf[point] = index;
  }
  append_range(formats, seq_inclusive<size_t>(1, this->options.formats.size()));
  numElements = std::max(numElements, 1.0);
}

//===----------------------------------------------------------------------===//
// Mixes
//===----------------------------------------------------------------------===//

Search::Choices TuneSearch::getSingle(Change change) const {
  Choices choices = getUniform(kNoRounding);
  choices[change.operand] = change.choice;
  return choices;
}

Search::Choices TuneSearch::getCheapest() const {
  Choices choices;
  for (const Operand &operand : operands.get())
    choices.push_back(min_element(operand.bits) - operand.bits.begin() + 1);
  return choices;
}

/// In all. Sums of these are exact.
double TuneSearch::getBits(Change change) const {
  return static_cast<double>(
      operands.get()[change.operand].bits[change.choice - 1]);
}

double TuneSearch::getBits(const Choices &choices) const {
  double bits = 0;
  for (auto [operand, choice] : enumerate(choices))
    bits += getBits(Change{operand, choice});
  return bits;
}

Policy TuneSearch::getPolicy(const Choices &choices) const {
  Policy policy = options.policy;
  policy.rules =
      operands.getRules(choices, options.formats, policy.rules.front().match);
  append_range(policy.rules, drop_begin(options.policy.rules));
  return policy;
}

std::vector<const Search::Choices *> TuneSearch::getFrontier() const {
  std::vector<std::tuple<double, double, const Choices *>> mixes;
  for (const auto &[choices, error] : errors)
    if (!is_contained(choices, kNoRounding))
      mixes.emplace_back(getBits(choices), error, &choices);
  llvm::sort(mixes, [](const auto &a, const auto &b) {
    return std::tie(get<0>(a), get<1>(a), *get<2>(a)) <
           std::tie(get<0>(b), get<1>(b), *get<2>(b));
  });
  std::vector<const Choices *> frontier;
  for (auto [bits, error, choices] : mixes)
    if (frontier.empty() || error < errors.at(*frontier.back()))
      frontier.push_back(choices);
  return frontier;
}

const Search::Choices &TuneSearch::getBest() const {
  std::vector<const Choices *> frontier = getFrontier();
  if (options.maxBits)
    std::ranges::reverse(frontier);
  return **std::find_if(
      frontier.begin(), frontier.end() - 1, [&](const Choices *choices) {
        return options.maxBits
                   ? getBits(*choices) / numElements <= options.maxBits
                   : errors.at(*choices) <= options.maxError;
      });
}

//===----------------------------------------------------------------------===//
// Costs
//===----------------------------------------------------------------------===//

/// It is finite, so that differences mean something.
double TuneSearch::toCost(double error) const {
  constexpr double kHuge = 1e6;
  double floor = errors.at(getUniform(kNoRounding));
  double excess = std::fmax(error - floor, 0);
  return std::pow(std::isinf(excess) ? kHuge * (1 + std::abs(floor)) : excess,
                  power);
}

/// What is not measured is taken from `coarsest`, by the ratio that the two
/// formats have on the whole model.
void TuneSearch::estimateCosts(ArrayRef<Change> measured, uint8_t coarsest) {
  auto getWhole = [&](uint8_t choice) {
    return toCost(errors.at(getUniform(choice)));
  };
  auto getAlone = [&](Change change) {
    return toCost(errors.at(getSingle(change)));
  };
  // A norm adds up in its square, and a divergence or a loss as it is.
  auto getMisfit = [&](double candidate) {
    power = candidate;
    double sum = 0;
    for (size_t operand : seq(size))
      sum += getAlone({operand, coarsest});
    return std::abs(std::log(sum / getWhole(coarsest))) / power;
  };
  power = getMisfit(1) < getMisfit(2) ? 1 : 2;

  costs.assign(size, {});
  for (size_t operand : seq(size))
    for (uint8_t choice : formats)
      costs[operand].push_back(
          getAlone({operand, coarsest}) *
          std::fmin(getWhole(choice) / getWhole(coarsest), 1));
  for (Change change : measured)
    costs[change.operand][change.choice - 1] = getAlone(change);
}

bool TuneSearch::measureCosts() {
  constexpr size_t kChecked = 128;
  if (path)
    return true;
  auto getError = [&](uint8_t choice) { return errors.at(getUniform(choice)); };
  // An infinite error gives no ratio.
  uint8_t coarsest = *max_element(formats, [&](uint8_t a, uint8_t b) {
    return std::pair(std::isfinite(getError(a)), getError(a)) <
           std::pair(std::isfinite(getError(b)), getError(b));
  });
  bool areFew =
      static_cast<double>(size * options.formats.size()) <= kFewTrials;
  std::vector<Change> measured, estimated;
  for (size_t operand : seq(size))
    for (uint8_t choice : formats)
      (areFew || choice == coarsest || std::isinf(getError(choice)) ? measured
                                                                    : estimated)
          .push_back({operand, choice});
  auto measureAlone = [&] {
    std::vector<Choices> trials;
    trials.reserve(measured.size());
    for (Change change : measured)
      trials.push_back(getSingle(change));
    if (!measure(trials))
      return false;
    estimateCosts(measured, coarsest);
    return true;
  };
  if (!measureAlone())
    return false;

  // The estimates that are the most likely to be worth more bits.
  auto getKey = [&](Change change) {
    return std::tuple(-getCost(change) / (getBits(change) + 1), change.operand,
                      change.choice);
  };
  llvm::sort(estimated,
             [&](Change a, Change b) { return getKey(a) < getKey(b); });
  append_range(measured, ArrayRef(estimated).take_front(kChecked));
  if (!measureAlone())
    return false;
  findPath();
  return true;
}

//===----------------------------------------------------------------------===//
// The path
//===----------------------------------------------------------------------===//

void TuneSearch::findPath() {
  std::multimap<double, Change, std::greater<>> steps;
  for (auto [operand, cheapest] : enumerate(getCheapest())) {
    // Along the lower convex hull of its formats, so its gains only fall.
    for (Change from{operand, cheapest};;) {
      std::pair best(0.0, from);
      for (uint8_t choice : formats) {
        Change to{operand, choice};
        double gain =
            (getCost(from) - getCost(to)) / (getBits(to) - getBits(from));
        if (getBits(to) >= getBits(from) && gain > best.first)
          best = {gain, to};
      }
      if (best.first == 0)
        break;
      from = steps.insert(best)->second;
    }
  }
  append_range(path.emplace(), make_second_range(steps));
}

Search::Choices TuneSearch::follow(size_t steps) const {
  Choices choices = getCheapest();
  for (Change change : ArrayRef(path.value()).take_front(steps))
    choices[change.operand] = change.choice;
  return choices;
}

bool TuneSearch::walkPath() {
  constexpr size_t kSamples = 12;
  ArrayRef<Change> steps = path.value();
  std::vector<Choices> trials;
  for (size_t sample : seq_inclusive<size_t>(1, kSamples))
    trials.push_back(follow(steps.size() * sample / kSamples));
  if (options.maxBits) {
    Choices &choices = trials.emplace_back(getCheapest());
    double bits = getBits(choices);
    for (Change to : steps) {
      double more =
          getBits(to) - getBits(Change{to.operand, choices[to.operand]});
      if ((bits + more) / numElements <= options.maxBits) {
        choices[to.operand] = to.choice;
        bits += more;
      }
    }
  }
  if (!measure(trials))
    return false;

  for (size_t fails = 0, works = steps.size();
       options.maxError && works - fails > 1;) {
    size_t middle = (fails + works) / 2;
    if (!measure(follow(middle)))
      return false;
    (errors.at(follow(middle)) <= options.maxError ? works : fails) = middle;
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Refining
//===----------------------------------------------------------------------===//

void TuneSearch::forEachNeighbour(
    Choices &choices, ArrayRef<size_t> free, size_t depth, double bits,
    double cost,
    function_ref<void(const Choices &, double, double)> visit) const {
  visit(choices, bits, cost);
  if (depth == 0)
    return;
  for (auto [index, operand] : enumerate(free)) {
    Change from{operand, choices[operand]};
    for (uint8_t choice : formats) {
      if (choice == from.choice)
        continue;
      Change to{operand, choices[operand] = choice};
      forEachNeighbour(choices, free.drop_front(index + 1), depth - 1,
                       bits + getBits(to) - getBits(from),
                       cost + getCost(to) - getCost(from), visit);
    }
    choices[operand] = from.choice;
  }
}

/// The mixes near the best one that are the most likely to beat it.
std::vector<Search::Choices> TuneSearch::chooseNeighbours() const {
  constexpr size_t kMaxFree = 48, kAtOnce = 16;
  constexpr double kMaxNeighbours = 60000, kSlack = 1.4;
  Choices best = getBest();
  // Of many operands, those on the path near the best mix may change.
  auto free = to_vector(seq(size));
  if (size > kMaxFree) {
    ArrayRef<Change> steps = path.value();
    size_t reached = count_if(steps, [&](Change to) {
      return getBits(to) <= getBits(Change{to.operand, best[to.operand]});
    });
    free.clear();
    for (Change to : steps.drop_front(reached - std::min(reached, kMaxFree / 2))
                         .take_front(kMaxFree))
      if (!is_contained(free, to.operand))
        free.push_back(to.operand);
  }
  size_t depth = 0;
  for (double level = 1, total = 1; depth < free.size(); ++depth) {
    level *= static_cast<double>((free.size() - depth) *
                                 (options.formats.size() - 1)) /
             static_cast<double>(depth + 1);
    total += level;
    if (total > kMaxNeighbours)
      break;
  }

  double error = errors.at(best), bits = getBits(best), cost = 0;
  for (auto [operand, choice] : enumerate(best))
    cost += getCost({operand, choice});
  bool savesBits = options.maxError && error <= options.maxError;
  double bar = toCost(savesBits ? options.maxError.value() : error);
  double scale = cost > 0 ? toCost(error) / cost : 1;
  // Those that should do come first, by their bits, and the rest by their cost.
  std::map<std::pair<double, double>, Choices> found;
  forEachNeighbour(
      best, free, depth, bits, cost,
      [&](const Choices &choices, double newBits, double newCost) {
        newCost *= scale;
        std::pair key(savesBits ? std::max(newCost, bar) : newCost, newBits);
        if (newCost > bar * std::pow(kSlack, power) ||
            (savesBits && newBits >= bits) ||
            newBits / numElements > options.maxBits.value_or(HUGE_VAL) ||
            (found.size() == kAtOnce && key >= found.rbegin()->first) ||
            errors.contains(choices))
          return;
        found.emplace(key, choices);
        if (found.size() > kAtOnce)
          found.erase(std::prev(found.end()));
      });
  auto chosen = make_second_range(found);
  return {chosen.begin(), chosen.end()};
}

bool TuneSearch::refine() {
  constexpr size_t kForFew = 512, kForMany = 32;
  while (measure(neighbours)) {
    if (numRefinements >= (size <= kFewOperands ? kForFew : kForMany))
      return true;
    neighbours = chooseNeighbours();
    if (neighbours.empty())
      return true;
    numRefinements += neighbours.size();
  }
  return false;
}

bool TuneSearch::advance() {
  Choices cheapest = getCheapest();
  std::vector<Choices> trials{cheapest, getUniform(kNoRounding)};
  for (uint8_t choice : formats)
    trials.push_back(getUniform(choice));
  if (!measure(trials))
    return false;
  if (options.maxBits ? getBits(cheapest) / numElements > options.maxBits
                      : errors.at(cheapest) <= options.maxError)
    return true;
  if (std::pow(options.formats.size(), size) > kFewTrials)
    return measureCosts() && walkPath() && refine();

  costs.assign(size, std::vector<double>(options.formats.size()));
  forEachNeighbour(cheapest, to_vector(seq(size)), size, 0, 0,
                   [&](const Choices &choices, double, double) {
                     trials.push_back(choices);
                   });
  return measure(trials);
}

SearchResult TuneSearch::describe(const SearchContext &context) const {
  Tuning tuning{options.maxError, options.maxBits};
  const Choices &best = getBest();
  for (const Choices *choices : getFrontier()) {
    double error = errors.at(*choices);
    if (choices == &best) {
      tuning.chosen = tuning.frontier.size();
      error = context.error.value_or(error);
    }
    tuning.frontier.push_back(
        {getBits(*choices) / numElements, error, getPolicy(*choices)});
  }
  for (const AnyFormat &format : options.formats)
    tuning.shares.push_back({getName(format).str()});
  for (auto [operand, choice] : zip_equal(operands.get(), best)) {
    tuning.shares[choice - 1].operands += operand.points.size();
    tuning.shares[choice - 1].elements += operand.elements;
  }
  SearchResult result = startResult(context);
  present(tuning, context, result);
  return result;
}

Error TuneOptions::verify() const {
  constexpr size_t kMaxFormats = 32;
  if (formats.empty() || formats.size() > kMaxFormats)
    return createStringError("give from 1 to " + Twine(kMaxFormats) +
                             " formats to choose from");
  if (maxError.has_value() == maxBits.has_value())
    return createStringError(
        "give one budget: the largest error, or the most bits");
  if (!(maxError.value_or(maxBits.value_or(0)) >= 0))
    return createStringError("the budget cannot be negative");
  if (policy.rules.empty() || policy.rules.front().match.ops.empty() ||
      any_of(policy.rules.front().match.ops, [](OpClass each) {
        return is_contained(
            {OpClass::Argument, OpClass::Constant, OpClass::Return}, each);
      }))
    return createStringError("only contractions, reductions and elementwise "
                             "ops have operands to tune; match those");
  return Error::success();
}

Expected<std::unique_ptr<Search>>
mlir::fmt::createTuneSearch(std::vector<ChoicePoint> points,
                            TuneOptions options) {
  if (Error error = options.verify())
    return error;
  if (points.empty())
    return createStringError("the model has no op that the match selects, by "
                             "default a contraction, so nothing can be tuned");
  for (const ChoicePoint &point : points)
    if (!point.elements || point.bits.size() != options.formats.size() ||
        point.input >= point.numInputs)
      return createStringError(
          point.location + ": an operand has a dynamic shape, so its bits "
                           "cannot be counted; give the model static shapes");
  return std::make_unique<TuneSearch>(std::move(points), std::move(options));
}
