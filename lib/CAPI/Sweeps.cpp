//===- Sweeps.cpp - The C interface of sweeps -----------------------------===//

#include "Support.h"
#include "fmt-mlir/Lab/Grid.h"
#include "fmt-mlir/Lab/Sharing.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;
using namespace mlir::fmt::lab;

static const json::Array *getList(const json::Value &value, StringLiteral key,
                                  json::Path path) {
  const json::Object *object = value.getAsObject();
  const json::Array *list = object ? object->getArray(key) : nullptr;
  if (!list)
    path.field(key).report("expected a list");
  return list;
}

/// A parameter's value, which may be stated with its provenance, as a key that
/// sorts.
static std::variant<double, std::string> getSortKey(const json::Value &value) {
  if (const json::Object *stated = value.getAsObject())
    if (const json::Value *bare = stated->get("value"))
      return getSortKey(*bare);
  if (std::optional<double> number = value.getAsNumber())
    return *number;
  if (std::optional<StringRef> text = value.getAsString())
    return text->str();
  return formatv("{0}", value).str();
}

// LLVM's JSON finds these by the namespace of their arguments.
namespace mlir::fmt::lab {

static bool fromJSON(const json::Value &value, Grid::Axis &axis,
                     json::Path path) {
  json::ObjectMapper mapper(value, path);
  const json::Array *values = getList(value, "values", path);
  if (!values)
    return false;
  for (const json::Value &each : *values)
    axis.values.push_back(formatv("{0}", each));
  return mapper.map("parameter", axis.parameter);
}

static bool fromJSON(const json::Value &value, Variant &variant,
                     json::Path path) {
  if (!errorToBool(joinErrors(
          readFormat(getMemberText(value, "format")).moveInto(variant.format),
          readResolvedPolicy(getMemberText(value, "policy"))
              .moveInto(variant.policy))))
    return true;
  path.report("expected a format and a resolved policy");
  return false;
}

static bool fromJSON(const json::Value &value, Score &score, json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::map<std::string, uint64_t> totals;
  const json::Array *parameters = getList(value, "parameters", path);
  if (!parameters || !mapper.map("totals", totals))
    return false;
  append_range(score.parameters, map_range(*parameters, getSortKey));
  for (Count count : getEnumerators<Count>())
    score.counts[count] = totals[toKeyword(count).str()];
  return true;
}

} // namespace mlir::fmt::lab

bool fmtSweepListPoints(const char *format, const char *axes,
                        FmtBytes *answer) {
  auto list = [&](raw_ostream &os, const AnyFormat &base) -> Error {
    auto parsed = json::parse<std::vector<Grid::Axis>>(axes, "axes");
    if (!parsed)
      return parsed.takeError();
    Expected<Grid> grid = Grid::fromKeys(base, *parsed);
    if (!grid)
      return grid.takeError();
    json::Array points;
    for (const Grid::Point &point : grid->getPoints())
      points.push_back(json::Object{{"format", toJSON(point.format)},
                                    {"choices", point.choices}});
    os << json::Value(std::move(points));
    return Error::success();
  };
  return respondAbout(format, answer, list);
}

bool fmtSweepPlanSharing(const char *text, size_t size, const char *name,
                         const char *entry, const char *points,
                         FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    auto variants = json::parse<std::vector<Variant>>(points, "points");
    if (!variants)
      return variants.takeError();
    auto plan = planSharing(*variants, [&](const Policy &policy) {
      return emulateText({text, size}, name, entry, policy);
    });
    if (plan)
      os << json::Value(*plan);
    return plan.takeError();
  });
}

bool fmtSweepFindBest(const char *points, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    auto scores = json::parse<std::vector<Score>>(points, "points");
    if (!scores)
      return scores.takeError();
    if (scores->empty())
      return createStringError("the sweep has no points");
    os << min_element(*scores, std::mem_fn(&Score::isBetterThan)) -
              scores->begin();
    return Error::success();
  });
}
