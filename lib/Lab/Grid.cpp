//===- Grid.cpp - The points of a sweep, and the best of them -------------===//

#include "fmt-mlir/Lab/Grid.h"
#include "fmt-mlir/Report/Table.h"

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

/// A slip in a flag's range could ask for billions.
static constexpr size_t kMaxPoints = 4096;

static std::optional<int> getNumber(StringRef text) {
  int number = 0;
  return text.trim().getAsInteger(10, number) ? std::nullopt
                                              : std::optional(number);
}

static Error makeTooManyError() {
  return createStringError("a sweep can have at most " +
                           spellCount(kMaxPoints) + " points");
}

/// Puts numbers in ascending order, and keywords after them as they were given.
static Expected<Grid::Axis> parseAxis(StringRef text) {
  auto [parameter, list] = text.split('=');
  auto fail = [&] {
    return createStringError("--vary " + text +
                             ": expected a rising range or a list, as in "
                             "bias=24..40 or rounding=up,down");
  };
  Grid::Axis axis{parameter.trim().str(), {}};
  std::vector<int> numbers;
  SmallVector<StringRef> items;
  list.split(items, ',');
  for (StringRef item : items) {
    auto [from, to] = item.split("..");
    bool isRange = item.contains("..");
    std::optional<int> first = getNumber(from);
    std::optional<int> last = isRange ? getNumber(to) : first;
    if (item.trim().empty() || (isRange && !(first && first <= last)))
      return fail();
    if (!first && !is_contained(axis.values, item.trim()))
      axis.values.push_back(item.trim().str());
    for (int64_t number = first.value_or(1); number <= last.value_or(0);
         ++number) {
      if (numbers.size() == kMaxPoints)
        return makeTooManyError();
      numbers.push_back(static_cast<int>(number));
    }
  }
  llvm::sort(numbers);
  numbers.erase(unique(numbers), numbers.end());
  auto spelled = map_range(numbers, [](int n) { return std::to_string(n); });
  axis.values.insert(axis.values.begin(), spelled.begin(), spelled.end());
  return axis;
}

void Grid::addAxis(const Axis &axis) {
  axes.push_back(axis);
  for (const Point &start : std::exchange(points, {}))
    for (size_t choice = 0; choice < axis.values.size(); ++choice)
      points.emplace_back(start).choices.push_back(choice);
}

Expected<Grid> Grid::fromFlags(const AnyFormat &format,
                               ArrayRef<std::string> vary) {
  if (vary.empty())
    return createStringError("say what to vary, as in --vary bias=24..40");
  Grid grid(format);
  for (const std::string &text : vary) {
    Expected<Axis> axis = parseAxis(text);
    if (!axis)
      return axis.takeError();
    if (is_contained(grid.getParameters(), axis->parameter))
      return createStringError("'" + axis->parameter +
                               "' is varied twice; give one list, with commas");
    if (grid.points.size() * axis->values.size() > kMaxPoints)
      return makeTooManyError();
    grid.addAxis(*axis);
    for (Point &point : grid.points)
      if (Error error = applyOverride(point.format, axis->parameter,
                                      axis->values[point.choices.back()]))
        return createStringError("--vary " + text + ": " +
                                 toString(std::move(error)));
  }
  erase_if(grid.points, [&](const Point &point) {
    Error error = verify(point.format);
    if (!error)
      return false;
    grid.skipped.push_back(toString(std::move(error)));
    return true;
  });
  if (grid.points.empty())
    return createStringError("no point of the sweep is a possible format: " +
                             grid.skipped.front());
  return grid;
}

Expected<Grid> Grid::fromKeys(const AnyFormat &format, ArrayRef<Axis> axes) {
  Grid grid(format);
  for (const Axis &axis : axes)
    grid.addAxis(axis);
  bool variesBase = is_contained(grid.getParameters(), "base");
  for (Point &point : grid.points) {
    // The order of the keys shows in a format's name, so this is no
    // json::Object.
    std::string document;
    raw_string_ostream os(document);
    json::OStream writer(os);
    writer.object([&] {
      if (!variesBase)
        writer.attribute("base", toJSON(format));
      for (auto [axis, choice] : zip_equal(axes, point.choices)) {
        writer.attributeBegin(axis.parameter);
        writer.rawValue(axis.values[choice]);
        writer.attributeEnd();
      }
    });
    if (Error error =
            parseAnyFormatDocument(document, "").moveInto(point.format))
      return error;
  }
  return grid;
}

std::vector<std::string> Grid::getParameters() const {
  std::vector<std::string> parameters;
  parameters.reserve(axes.size());
  for (const Axis &axis : axes)
    parameters.push_back(axis.parameter);
  return parameters;
}

std::vector<std::string> Grid::getValues(const Point &point) const {
  std::vector<std::string> values;
  for (auto [axis, choice] : zip_equal(axes, point.choices))
    values.push_back(axis.values[choice]);
  return values;
}

bool Score::isBetterThan(const Score &earlier) const {
  auto rank = [](const Score &score) {
    return std::tuple(countLosses(score.counts), score.atRisk,
                      score.parameters);
  };
  return rank(*this) < rank(earlier);
}
