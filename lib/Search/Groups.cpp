//===- Groups.cpp - The parts of a model that blame names -----------------===//

#include "Groups.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace mlir::fmt;
using namespace llvm;

ArrayRef<StringLiteral> mlir::fmt::getKeywords(Grouping) {
  static constexpr StringLiteral kKeywords[] = {"line", "layer", "site"};
  return kKeywords;
}

static bool isArgument(const OpInfo &op) {
  return op.opClass == OpClass::Argument;
}

std::vector<Group> mlir::fmt::formGroups(ArrayRef<ChoicePoint> points,
                                         Grouping by) {
  std::vector<Group> groups;
  std::map<std::tuple<bool, std::string, std::string>, size_t> indices;
  for (auto [index, point] : enumerate(points)) {
    const OpInfo &op = point.op;
    std::string name = op.names.front();
    std::string line = op.line ? op.file + ":" + utostr(op.line) : "";
    std::tuple key(isArgument(op), name, line);
    if (by == Grouping::Layer && !isArgument(op)) {
      name = op.modules.front().empty() ? "(top level)" : op.modules.front();
      key = {false, name, ""};
    } else if (by == Grouping::Line && !isArgument(op) && op.line) {
      key = {false, "", line};
    }
    auto [found, isNew] = indices.try_emplace(key, groups.size());
    if (isNew)
      groups.push_back({name, by == Grouping::Site ? point.location : line});
    Group &group = groups[found->second];
    group.hasOtherNames |= name != group.name;
    // A line is better known by its product than by a transposition before it.
    if (by == Grouping::Line && op.opClass == OpClass::Contraction &&
        none_of(group.points, [&](size_t earlier) {
          return points[earlier].op.opClass == OpClass::Contraction;
        }))
      group.name = name;
    group.points.push_back(index);
    if (by != Grouping::Layer && !isArgument(op))
      group.line = {op.file, op.line};
  }
  return groups;
}

//===----------------------------------------------------------------------===//
// Rules
//===----------------------------------------------------------------------===//

static void addGlob(Match &match, std::string glob) {
  if (match.name.empty())
    match.name = std::move(glob);
  else if (glob != match.name && !is_contained(match.otherNames, glob))
    match.otherNames.push_back(std::move(glob));
}

void mlir::fmt::addName(Match &match, StringRef name) {
  addGlob(match, escapeGlob(name));
}

/// The matches that take all of `group`, from the simplest to the narrowest.
static std::vector<Match>
listMatches(const Group &group, ArrayRef<ChoicePoint> points, Grouping by) {
  const OpInfo &first = points[group.points.front()].op;
  Match names, lines, paths;
  bool hasNames = true, hasLines = true;
  std::set<std::pair<StringRef, unsigned>> seen;
  for (size_t index : group.points) {
    const OpInfo &op = points[index].op;
    hasNames &= !op.names.front().empty();
    hasLines &= op.line != 0;
    addName(names, op.names.front());
    if (seen.emplace(op.file, op.line).second) {
      lines.lines.push_back(
          {escapeGlob(sys::path::filename(op.file)), op.line});
      paths.lines.push_back({escapeGlob(op.file), op.line});
    }
  }
  if (isArgument(first)) {
    names.ops = {OpClass::Argument};
    return {names};
  }

  std::vector<Match> matches;
  auto add = [&](Match match) {
    matches.push_back(match);
    match.ops = {OpClass::Constant, OpClass::Contraction, OpClass::Reduction,
                 OpClass::Elementwise, OpClass::Return};
    matches.push_back(std::move(match));
  };
  if (by == Grouping::Layer && !first.modules.front().empty()) {
    Match layer;
    layer.modules = {escapeGlob(first.modules.front())};
    add(layer);
  }
  if (hasNames && (by != Grouping::Line || !hasLines))
    add(names);
  if (hasLines)
    for (Match &match : std::array{lines, paths}) {
      if (hasNames && by != Grouping::Line)
        std::tie(match.name, match.otherNames) =
            std::tie(names.name, names.otherNames);
      add(match);
    }
  if (matches.empty())
    add({});
  return matches;
}

/// Whether `match` has one key apart from `op`, and which.
static std::optional<int> getOnlyKey(const Match &match) {
  std::array has{!match.name.empty(), !match.lines.empty(),
                 !match.modules.empty()};
  if (count(has, true) != 1)
    return std::nullopt;
  return find(has, true) - has.begin();
}

static void addRule(std::vector<Rule> &rules, const Match &match) {
  auto like = find_if(rules, [&](const Rule &rule) {
    return rule.match.ops == match.ops && getOnlyKey(match) &&
           getOnlyKey(rule.match) == getOnlyKey(match);
  });
  if (like == rules.end()) {
    rules.emplace_back().match = match;
    rules.back().keep = true;
    return;
  }
  if (!match.name.empty())
    addGlob(like->match, match.name);
  for (const std::string &glob : match.otherNames)
    addGlob(like->match, glob);
  append_range(like->match.lines, match.lines);
  append_range(like->match.modules, match.modules);
}

std::vector<Rule> mlir::fmt::keepGroups(ArrayRef<const Group *> groups,
                                        ArrayRef<ChoicePoint> points,
                                        Grouping by) {
  std::vector<bool> isKept(points.size());
  for (const Group *group : groups)
    for (size_t point : group->points)
      isKept[point] = true;
  auto takesNoOther = [&](const Match &match) {
    return all_of(seq(points.size()), [&](size_t index) {
      return isKept[index] || !match.matches(points[index].op);
    });
  };
  std::vector<Rule> rules;
  if (!groups.empty() && takesNoOther({})) {
    addRule(rules, {});
    return rules;
  }
  // A module's rule may take its weights too, so arguments come last.
  for (bool ofArguments : {false, true})
    for (const Group *group : groups) {
      const OpInfo &op = points[group->points.front()].op;
      auto takesIt = [&](const Rule &rule) { return rule.match.matches(op); };
      if (isArgument(op) != ofArguments ||
          (ofArguments && any_of(rules, takesIt)))
        continue;
      std::vector<Match> matches = listMatches(*group, points, by);
      addRule(rules,
              *std::find_if(matches.begin(), matches.end() - 1, takesNoOther));
    }
  return rules;
}
