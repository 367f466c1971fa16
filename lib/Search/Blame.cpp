//===- Blame.cpp - Which part of a model causes its error -----------------===//
//
// Independent errors add up in their squares, which gives the estimates.
//
//===----------------------------------------------------------------------===//

#include "Findings.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

/// Up to this many groups are all measured. So are that many beside a model's
/// weights.
static constexpr size_t kFewGroups = 128;
/// Of more, this many leaders are, if about so many trials can find them.
static constexpr size_t kLeaders = 12, kMaxEstimates = 320;

namespace {
/// Neighbouring groups that are measured together.
struct Span {
  size_t begin, end;

  size_t size() const { return end - begin; }
};

class BlameSearch : public Search {
public:
  BlameSearch(std::vector<ChoicePoint> given, BlameOptions options);

  bool hasResult() const override {
    return findError(keep({})) && findError(keepAllBut({}));
  }
  std::optional<Policy> getPolicy() const override;
  SearchResult describe(const SearchContext &context) const override;

private:
  /// Each stage returns whether it has ended, and can then be called again.
  bool advance() override {
    return measure({keep({}), keepAllBut({})}) && estimate() &&
           measureLeaders() && findCure() && shrinkCure();
  }
  bool estimate();
  bool measureLeaders();
  bool findCure();
  bool shrinkCure();

  Choices keep(ArrayRef<size_t> kept) const;
  Choices keepAllBut(Span span) const;
  /// The spans whose parts are the most likely to be leaders.
  SmallVector<size_t> chooseSpans() const;
  std::vector<Blame::Entry> rank() const;
  bool cures(ArrayRef<size_t> kept) const {
    return errors.at(keep(kept)) <= options.maxError;
  }
  size_t getIndex(const Blame::Entry &entry) const {
    return entry.group - groups.data();
  }

  BlameOptions options;
  std::vector<Group> groups;

  /// They cover the groups, and each has been measured.
  std::vector<Span> spans;
  bool hasEstimates = false;
  /// The groups by falling guilt, once the leaders are measured.
  std::vector<size_t> order;
  /// The least that is known to cure, in that order. At first it is all.
  std::vector<size_t> cure;
  bool hasCure = false;
  /// Shrinking tries to drop `step` groups that end at `end`.
  size_t step = 0, end = 0;
  bool hasShrunk = false;
};
} // namespace

BlameSearch::BlameSearch(std::vector<ChoicePoint> given, BlameOptions options)
    : Search(std::move(given)), options(std::move(options)),
      groups(formGroups(points, this->options.by)), spans{{0, groups.size()}} {
  for (auto [index, group] : enumerate(groups))
    for (size_t point : group.points)
      groupOf[point] = index;
  append_range(cure, seq(groups.size()));
}

Search::Choices BlameSearch::keep(ArrayRef<size_t> kept) const {
  Choices choices(groups.size(), 1);
  for (size_t group : kept)
    choices[group] = kNoRounding;
  return choices;
}

Search::Choices BlameSearch::keepAllBut(Span span) const {
  Choices choices(groups.size(), kNoRounding);
  std::fill_n(&choices[span.begin], span.size(), 1);
  return choices;
}

//===----------------------------------------------------------------------===//
// Ranking
//===----------------------------------------------------------------------===//

SmallVector<size_t> BlameSearch::chooseSpans() const {
  constexpr size_t kAtOnce = 4;
  // One group may have all of a span's error, or each an equal share. The
  // promise of a span lies between the two.
  std::vector<std::pair<double, size_t>> promising;
  std::vector<double> singles;
  for (Span span : spans)
    if (span.size() == 1)
      singles.push_back(errors.at(keepAllBut(span)));
  llvm::sort(singles, std::greater());
  double bar = singles.size() < kLeaders ? 0 : singles[kLeaders - 1];
  for (auto [index, span] : enumerate(spans))
    if (double error = errors.at(keepAllBut(span));
        span.size() > 1 && (error > bar || spans.size() == 1))
      promising.emplace_back(-error / std::pow(span.size(), 0.25), index);
  llvm::sort(promising);
  return to_vector(make_second_range(ArrayRef(promising).take_front(kAtOnce)));
}

bool BlameSearch::estimate() {
  constexpr size_t kFirstParts = 64, kParts = 4;
  while (groups.size() > kFewGroups && !hasEstimates) {
    SmallVector<size_t> chosen = chooseSpans();
    std::vector<Span> finer;
    std::vector<Choices> trials;
    for (auto [index, span] : enumerate(spans)) {
      size_t parts = !is_contained(chosen, index) ? 1
                     : spans.size() == 1 ? kFirstParts
                                         : std::min(kParts, span.size());
      for (size_t part : seq(parts))
        trials.push_back(keepAllBut(
            finer.emplace_back(span.begin + span.size() * part / parts,
                               span.begin + span.size() * (part + 1) / parts)));
    }
    if (!measure(trials))
      return false;
    spans = std::move(finer);
    hasEstimates = chosen.empty() || errors.size() >= kMaxEstimates;
  }
  return true;
}

std::vector<Blame::Entry> BlameSearch::rank() const {
  double total = errors.at(keep({}));
  std::vector<Blame::Entry> entries;
  for (Span span : spans) {
    // The others share what the span's measured groups leave of its error.
    double whole = errors.at(keepAllBut(span)), left = whole * whole;
    SmallVector<std::optional<double>> known;
    for (size_t group : seq(span.begin, span.end))
      if (std::optional<double> alone =
              known.emplace_back(findError(keepAllBut({group, group + 1}))))
        left -= *alone * *alone;
    // Infinity less infinity says nothing.
    double share = std::sqrt(std::fmax(left, 0) / count(known, std::nullopt));
    for (auto [group, alone] : zip_equal(seq(span.begin, span.end), known)) {
      std::optional<double> without = findError(keep(group));
      double own = alone.value_or(share);
      double rest = std::isinf(total)
                        ? total
                        : std::sqrt(std::fmax(total * total - own * own, 0));
      entries.push_back(
          {&groups[group], own, without.value_or(rest), alone && without});
    }
  }
  llvm::sort(entries, [](const Blame::Entry &a, const Blame::Entry &b) {
    return std::tie(b.alone, a.group) < std::tie(a.alone, b.group);
  });
  return entries;
}

bool BlameSearch::measureLeaders() {
  auto holdsOps = [&](const Group &group) {
    return points[group.points.front()].op.opClass != OpClass::Argument;
  };
  bool hasFewOps = std::cmp_less_equal(count_if(groups, holdsOps), kFewGroups);
  while (order.empty()) {
    std::vector<Blame::Entry> entries = rank();
    std::vector<Choices> trials;
    for (auto [place, entry] : enumerate(entries))
      if (size_t group = getIndex(entry);
          !entry.isMeasured &&
          (place < kLeaders || groups.size() <= kFewGroups ||
           (hasFewOps && holdsOps(*entry.group))))
        append_values(trials, keepAllBut({group, group + 1}), keep(group));
    // Where many estimates are too high, each measurement brings up the next.
    if (trials.empty() ||
        (groups.size() > kFewGroups && errors.size() >= 2 * kMaxEstimates))
      for (const Blame::Entry &entry : entries)
        order.push_back(getIndex(entry));
    else if (!measure(trials))
      return false;
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Curing
//===----------------------------------------------------------------------===//

bool BlameSearch::findCure() {
  if (hasCure || !options.maxError || (!cures(cure) && !cures({})))
    return true;
  std::optional<size_t> single;
  for (size_t group : order)
    if (findError(keep(group)) && cures(group) &&
        (!single ||
         groups[group].points.size() < groups[*single].points.size()))
      single = group;
  if (cures({})) {
    cure.clear();
  } else if (single) {
    cure = {*single};
  } else {
    // Doubles the number of leaders until they cure, and then bisects.
    size_t fails = 0, works = order.size();
    while (works - fails > 1) {
      size_t count = std::min(2 * fails + 1, (fails + works) / 2);
      ArrayRef<size_t> leaders = ArrayRef(order).take_front(count);
      if (!measure(keep(leaders)))
        return false;
      (cures(leaders) ? works : fails) = count;
      cure = ArrayRef(order).take_front(works);
    }
  }
  hasCure = true;
  end = cure.size();
  step = std::max<size_t>(cure.size() / 8, 1);
  return true;
}

/// Drops runs of groups, the least guilty first, until no single one can go.
bool BlameSearch::shrinkCure() {
  while (end > 0) {
    size_t begin = end - std::min(step, end);
    std::vector<size_t> rest = cure;
    rest.erase(rest.begin() + begin, rest.begin() + end);
    if (!measure(keep(rest)))
      return false;
    if (cures(rest)) {
      cure = std::move(rest);
      hasShrunk = true;
    }
    end = begin;
    if (end == 0 && (std::exchange(hasShrunk, false) || step > 1)) {
      step = std::max<size_t>(step / 4, 1);
      end = cure.size();
    }
  }
  return true;
}

std::optional<Policy> BlameSearch::getPolicy() const {
  if (!options.maxError)
    return std::nullopt;
  SmallVector<const Group *> kept;
  for (size_t group : cure)
    kept.push_back(&groups[group]);
  llvm::sort(kept);
  Policy policy = options.policy;
  std::vector<Rule> rules = keepGroups(kept, points, options.by);
  policy.rules.insert(policy.rules.begin(), rules.begin(), rules.end());
  return policy;
}

SearchResult BlameSearch::describe(const SearchContext &context) const {
  SearchResult result = startResult(context);
  Blame blame{options.by, errors.at(keep({})), errors.at(keepAllBut({})),
              rank(), options.maxError};
  if (context.cure)
    blame.cure = context.cure;
  else if (std::optional<Policy> policy = getPolicy())
    blame.cure = {std::move(*policy), cure.size(),
                  context.error.value_or(errors.at(keep(cure)))};
  present(blame, context, result);
  return result;
}

Expected<std::unique_ptr<Search>>
mlir::fmt::createBlameSearch(std::vector<ChoicePoint> points,
                             BlameOptions options) {
  if (!(options.maxError.value_or(0) >= 0))
    return createStringError("the largest error cannot be negative");
  if (points.empty())
    return createStringError("nothing in the model is rounded, so nothing is "
                             "to blame; give a format, a dtype or a policy");
  return std::make_unique<BlameSearch>(std::move(points), std::move(options));
}
