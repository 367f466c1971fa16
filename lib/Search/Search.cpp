//===- Search.cpp - What all searches share -------------------------------===//

#include "fmt-mlir/Search/Search.h"
#include "fmt-mlir/Report/Table.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

std::vector<Search::Trial> Search::ask() {
  wanted.clear();
  advance();
  std::vector<Trial> trials;
  for (const Choices &choices : wanted)
    append_range(trials.emplace_back(), map_range(groupOf, [&](size_t group) {
                   return choices[group];
                 }));
  return trials;
}

void Search::tell(ArrayRef<double> measured) {
  for (auto [choices, error] : zip(wanted, measured))
    errors.emplace(choices, std::isnan(error) ? HUGE_VAL : error);
}

bool Search::measure(ArrayRef<Choices> trials) {
  // A caller may hold the results of all that it is asked for at once.
  constexpr size_t kMaxAtOnce = 32;
  for (const Choices &choices : trials)
    if (wanted.size() < kMaxAtOnce && !errors.contains(choices) &&
        !is_contained(wanted, choices))
      wanted.push_back(choices);
  return wanted.empty();
}

std::optional<double> Search::findError(const Choices &choices) const {
  auto found = errors.find(choices);
  return found == errors.end() ? std::nullopt : std::optional(found->second);
}

SearchResult Search::startResult(const SearchContext &context) const {
  SearchResult result;
  raw_string_ostream os(result.text);
  for (const GradedFormat &format : context.formats)
    printBriefly(os, format);
  result.json = describeFormats(context.formats);
  result.json["model"] = toJSONText(context.model);
  result.json["metric"] = toJSONText(context.metric);
  result.json["trials"] = errors.size();
  result.json["complete"] = wanted.empty();
  if (context.nonFiniteReference)
    result.warnings.push_back(
        "the reference has " +
        spellCount(context.nonFiniteReference, "infinite or NaN value") +
        ", of which the error says nothing");
  if (!wanted.empty())
    result.warnings.push_back("the search was interrupted after " +
                              spellCount(errors.size(), "trial") +
                              ", and this is its best result so far");
  return result;
}
