//===- Sweep.cpp - Losses as parameters vary ------------------------------===//

#include "FindingWriter.h"
#include "fmt-mlir/Comparison/Compare.h"
#include "fmt-mlir/Lab/Grid.h"
#include "fmt-mlir/Report/Histogram.h"
#include "fmt-mlir/Report/Html.h"
#include "fmt-mlir/Report/Progress.h"
#include "fmt-mlir/Support/OutputFile.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir::fmt;
using namespace mlir::fmt::lab;
using namespace llvm;

using Point = Grid::Point;

namespace {
/// What both kinds of sweep find.
struct Outcome {
  Curve curve;
  json::Array points;
  Table table;
  /// The best point's run, or the run behind a prediction.
  Report report;
};
} // namespace

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static json::Object describe(const Grid &grid, const Point &point) {
  json::Object object;
  for (auto [parameter, value] :
       zip_equal(grid.getParameters(), grid.getValues(point))) {
    std::optional<json::Value> literal = expectedToOptional(json::parse(value));
    object[parameter] = literal ? *literal : toJSONText(value);
  }
  return object;
}

static Outcome startOutcome(const Grid &grid, ArrayRef<const char *> titles) {
  std::string axis = join(grid.getParameters(), ", ");
  std::vector<Table::Column> columns = {
      {axis, kRight}, {"grade"}, {"cliff", kRight}, {"max", kRight}};
  for (const char *title : titles)
    columns.push_back({title, kRight});
  return {{axis, {}, 0, false}, {}, Table(columns), {}};
}

static void addPoint(Outcome &outcome, const Grid &grid, const Point &point,
                     Curve::Point found, json::Object object,
                     ArrayRef<std::string> cells) {
  const FloatSpec &spec = getElement(point.format).spec;
  std::vector<std::string> values = grid.getValues(point);
  found.label = join(values, ", ");
  found.line = join(drop_begin(values), ", ");
  object["parameters"] = describe(grid, point);
  object["format"] = toJSONText(getName(point.format));
  object["grade"] = toKeyword(found.grade);
  object["limits"] = getLimitsJSON(spec);
  std::vector<std::string> row = {found.label, toKeyword(found.grade).str(),
                                  spellRoughly(spec.getUnderflowCliff()),
                                  spellRoughly(spec.getMax())};
  append_range(row, cells);
  outcome.table.addRow(row);
  outcome.points.push_back(std::move(object));
  outcome.curve.points.push_back(std::move(found));
}

//===----------------------------------------------------------------------===//
// Running and predicting
//===----------------------------------------------------------------------===//

static Expected<Outcome>
runEachPoint(const Grid &grid, const Workload &workload, bool histogram) {
  Outcome outcome = startOutcome(
      grid, {"underflow", "subnormal", "overflow", "nan", "2-norm error"});
  Progress progress;
  progress.show("Running in f64");
  Expected<std::vector<NamedTensor>> reference = workload.runReference();
  if (!reference)
    return reference.takeError();
  progress.show("Compiling");
  if (!histogram)
    if (Error error = workload.prepare(map_to_vector<0>(
            grid.getPoints(), [](const Point &point) { return point.format; })))
      return error;
  Score best;
  uint64_t seed = workload.getOptions().run.seed;
  std::vector<NamedTensor> bestResults;
  for (auto [index, point] : enumerate(grid.getPoints())) {
    progress.show("Point", index, grid.getPoints().size());
    Expected<Trial> trial = workload.run(point.format, {histogram, {}});
    if (!trial)
      return trial.takeError();
    Report &report = trial->report;
    Accuracy accuracy;
    if (Error error =
            measureOverall(trial->results, *reference, seed).moveInto(accuracy))
      return error;
    Counts counts = sumCounts(report.counts.value());
    addPoint(outcome, grid, point,
             {"", report.getGrade().value(), counts, accuracy.norm},
             json::Object{{"counts", toJSON(counts)}, {"error", accuracy}},
             {spellCount(counts[Count::Underflow]),
              spellCount(counts[Count::Subnormal]),
              spellCount(counts[Count::Overflow]),
              spellCount(counts[Count::NaN]), spellRoughly(accuracy.norm)});
    if (Score score{counts}; index == 0 || score.isBetterThan(best)) {
      best = score;
      outcome.curve.best = index;
      outcome.report = std::move(report);
      bestResults = std::move(trial->results);
    }
  }
  if (Error error = compareResults(bestResults, *reference, seed)
                        .moveInto(outcome.report.accuracy))
    return error;
  if (Error error = workload.addWarnings(
          grid.getPoints()[outcome.curve.best].format, outcome.report))
    return error;
  return outcome;
}

static json::Object describe(const Prediction &prediction) {
  return json::Object{{"underflow", prediction.underflow},
                      {"overflow", prediction.overflow},
                      {"at_risk", prediction.atRisk}};
}

/// A site in another format than the subject's keeps the counts that it had.
static Prediction predictSite(const Report &report, size_t site,
                              const Format &subject, const Point &point) {
  const SiteCounts &counts = report.counts.value()[site];
  if (report.sites[site].format == subject.name)
    return Prediction::get(counts.histogram, getElement(point.format).spec);
  return {counts.counts[Count::Underflow], counts.counts[Count::Overflow], 0};
}

static Expected<Outcome> predictEachPoint(const Grid &grid,
                                          const AnyFormat &format,
                                          const Workload &workload) {
  const auto *subject = std::get_if<Format>(&format);
  if (!subject || grid.getParameters() != std::vector<std::string>{"bias"})
    return createStringError("--histogram predicts only the bias of a plain "
                             "format; leave it out to run each point");
  Outcome outcome = startOutcome(grid, {"underflow", "overflow", "at risk"});
  outcome.curve.predicted = true;
  Progress progress;
  progress.show("Running with histograms");
  Expected<Trial> trial = workload.run(format, {true, {}});
  if (!trial)
    return trial.takeError();
  outcome.report = std::move(trial->report);

  Score best;
  for (auto [index, point] : enumerate(grid.getPoints())) {
    Prediction total;
    json::Array sites;
    for (size_t id = 0; id < outcome.report.sites.size(); ++id) {
      Prediction site = predictSite(outcome.report, id, *subject, point);
      total.underflow += site.underflow;
      total.overflow += site.overflow;
      total.atRisk += site.atRisk;
      json::Object object = describe(site);
      object["id"] = id;
      if (site.underflow || site.overflow || site.atRisk)
        sites.push_back(std::move(object));
    }
    Curve::Point found{"", outcome.report.getGrade().value(), {}, {}};
    // No kernel ran at this point, so nothing earns it an A.
    found.grade = std::max(found.grade, Grade::B);
    found.counts[Count::Underflow] = total.underflow;
    found.counts[Count::Overflow] = total.overflow;
    Score score{found.counts, total.atRisk};
    addPoint(
        outcome, grid, point, found,
        json::Object{{"counts", describe(total)}, {"sites", std::move(sites)}},
        {spellCount(total.underflow), spellCount(total.overflow),
         spellCount(total.atRisk)});
    if (index == 0 || score.isBetterThan(best)) {
      best = score;
      outcome.curve.best = index;
    }
  }
  return outcome;
}

/// One overflow can cost more than a thousand underflows. Among the points with
/// less than half of the best one's error, gives the one that loses fewest.
static const Curve::Point *findMoreAccurate(const Curve &curve) {
  const Curve::Point *found = nullptr;
  for (const Curve::Point &point : curve.points)
    if (point.error && 2 * *point.error < curve.points[curve.best].error &&
        (!found || countLosses(point.counts) < countLosses(found->counts)))
      found = &point;
  return found;
}

/// The first of those with the least error, if errors were measured.
static std::optional<size_t> findLeastError(const Curve &curve) {
  if (curve.predicted)
    return std::nullopt;
  return std::ranges::min_element(curve.points, {}, &Curve::Point::error) -
         curve.points.begin();
}

Expected<Finding> lab::sweep(const AnyFormat &format, const Workload &workload,
                             const SweepOptions &options) {
  Expected<Grid> grid = Grid::fromFlags(format, options.vary);
  if (!grid)
    return grid.takeError();
  Expected<Outcome> outcome =
      options.predict ? predictEachPoint(*grid, format, workload)
                      : runEachPoint(*grid, workload, !options.html.empty());
  if (!outcome)
    return outcome.takeError();
  const Curve &curve = outcome->curve;
  if (!options.html.empty())
    if (Error error = writeText(options.html, [&](raw_ostream &os) {
          writeHtml(os, outcome->report, &curve);
        }))
      return error;

  FindingWriter finding(outcome->report.formats);
  Grade worst = Grade::A;
  for (const Curve::Point &point : curve.points)
    worst = std::max(worst, point.grade);
  finding.json["grade"] = toKeyword(worst);
  finding.json["predicted"] = curve.predicted;
  finding.json["points"] = std::move(outcome->points);
  finding.json["best"] = describe(*grid, grid->getPoints()[curve.best]);
  std::optional<size_t> least = findLeastError(curve);
  finding.json["least_error"] =
      least ? json::Value(describe(*grid, grid->getPoints()[*least])) : nullptr;
  finding.json["skipped"] =
      json::Array(map_range(grid->getSkipped(), toJSONText));
  finding.json["report"] = toJSON(outcome->report);

  if (curve.predicted)
    finding.os << "A prediction from the exponents of one run. Values at risk "
                  "share a binade\nwith an end of the range.\n";
  outcome->table.print(finding.os);
  for (const std::string &reason : grid->getSkipped())
    finding.os << "Skipped: " << makePrintable(reason) << "\n";
  finding.os << "\nBest: " << curve.axis << " = "
             << makePrintable(curve.points[curve.best].label) << "\n";
  if (const Curve::Point *other = findMoreAccurate(curve))
    finding.os << "It loses the fewest values, but " << curve.axis << " = "
               << makePrintable(other->label) << " has a far smaller error.\n";
  if (least)
    finding.os << "Least error: " << curve.axis << " = "
               << makePrintable(curve.points[*least].label) << "\n";
  finding.os << (curve.predicted ? "\nThe run had " : "\nThe best run had ");
  printCounts(finding.os, outcome->report);
  return finding.take();
}
