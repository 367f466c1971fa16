//===- Reports.cpp - The C interface of reports ---------------------------===//

#include "Support.h"
#include "fmt-mlir/Report/Html.h"
#include "fmt-mlir/Report/Merge.h"
#include <cmath>

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;

void capi::writeCounts(raw_ostream &os, ArrayRef<SiteCounts> sites) {
  auto write = [&](ArrayRef<uint64_t> numbers) {
    os.write(reinterpret_cast<const char *>(numbers.data()),
             numbers.size() * sizeof(uint64_t));
  };
  for (const SiteCounts &site : sites) {
    write(site.counts);
    write(site.cutTerms + site.absorbed);
    write(site.histogram);
  }
}

static Error readCounts(ArrayRef<uint64_t> table, Report &report) {
  size_t numSites = report.sites.size(), columns = kNumCounts + 1;
  if (table.size() != numSites * columns)
    columns += HistogramLayout::kNumBins;
  if (table.size() != numSites * columns)
    return createStringError("the counts do not fit the sites");
  for (auto [info, site] : zip(report.sites, report.counts.emplace(numSites))) {
    site.read(info, table);
    site.histogram = table.take_front(columns).drop_front(kNumCounts + 1);
    table = table.drop_front(columns);
  }
  return Error::success();
}

namespace mlir::fmt {
bool fromJSON(const json::Value &value, GradedFormat &graded, json::Path path) {
  json::ObjectMapper mapper(value, path);
  std::string grade;
  if (!mapper || !mapper.map("grade", grade) ||
      !mapper.map("basis", graded.basis))
    return false;
  if (!errorToBool(joinErrors(
          readFormat(getMemberText(value, "document")).moveInto(graded.format),
          parseKeyword<Grade>("grade", grade).moveInto(graded.grade))))
    return true;
  path.report("expected a graded format");
  return false;
}

/// LLVM's JSON finds this by the namespace of its argument.
static bool fromJSON(const json::Value &value, Report &report,
                     json::Path path) {
  json::ObjectMapper mapper(value, path);
  if (!mapper)
    return false;
  // JSON has no infinity.
  if (value.getAsObject()->getString("error"))
    report.error = HUGE_VAL;
  else if (!mapper.map("error", report.error))
    return false;
  return mapper.map("origins", report.origins) &&
         mapper.map("non_finite_results", report.nonFiniteResults) &&
         mapper.map("changed_integers", report.changedIntegers) &&
         mapper.mapOptional("unread_results", report.hasUnreadResults) &&
         mapper.mapOptional("device", report.timing.device) &&
         mapper.map("model", report.model) &&
         mapper.map("formats", report.formats) &&
         mapper.map("sites", report.sites) &&
         mapper.map("warnings", report.warnings) &&
         mapper.map("compile_s", report.timing.compileSeconds) &&
         mapper.map("run_s", report.timing.runSeconds);
}
} // namespace mlir::fmt

static json::Value listWorstSites(const Report &report) {
  json::Array worst;
  if (report.counts)
    for (size_t site : rankSites(report))
      if (countLosses((*report.counts)[site].counts))
        worst.push_back(site);
  return worst;
}

static StringRef spellGrade(const Report &report) {
  std::optional<Grade> grade = report.getGrade();
  return grade ? toKeyword(*grade) : "";
}

bool fmtReportRender(const char *report, const uint64_t *counts,
                     size_t numCounts, const char *form, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<Report> parsed = json::parse<Report>(report, "report");
    if (!parsed)
      return parsed.takeError();
    if (counts)
      if (Error error = readCounts({counts, numCounts}, *parsed))
        return error;
    if (StringRef(form) == "json")
      os << toJSON(*parsed);
    else if (StringRef(form) == "verdict")
      printVerdict(os, *parsed);
    else if (StringRef(form) == "summary")
      printSummary(os, *parsed);
    else if (StringRef(form) == "html")
      writeHtml(os, *parsed);
    else if (StringRef(form) == "worst")
      os << listWorstSites(*parsed);
    else if (StringRef(form) == "grade")
      os << spellGrade(*parsed);
    else
      return makeUnknownError(
          "form", form,
          {"json", "verdict", "summary", "html", "worst", "grade"});
    return Error::success();
  });
}

bool fmtReportMerge(const char *first, const char *second, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &os) -> Error {
    Expected<Report> total = json::parse<Report>(first, "report");
    if (!total)
      return total.takeError();
    Expected<Report> other = json::parse<Report>(second, "report");
    if (!other)
      return other.takeError();
    Expected<std::vector<size_t>> places = mergeLayout(*total, *other);
    if (!places)
      return places.takeError();
    os << json::Value(json::Object{
        {"formats", json::Array(map_range(total->formats, describeGraded))},
        {"warnings", total->warnings},
        {"places", *places}});
    return Error::success();
  });
}
