//===- Html.cpp - Reports as one self-contained page ----------------------===//

#include "fmt-mlir/Report/Html.h"
#include "Charts.h"
#include "ModuleTree.h"
#include "fmt-mlir/Report/PageWriter.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Report/Verdict.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

namespace {
class Page : public PageWriter {
public:
  Page(raw_ostream &os, const Report &report) : PageWriter(os), report(report) {
    if (report.hasHistograms())
      for (const Layer &total : getFormatTotals(report))
        charts.try_emplace(total.format, total);
  }

  void writeVerdict();
  void writeModules();
  void writeCurve(const Curve &curve);
  void writeTotals();
  void writeLayers();
  void writeAccuracy();
  void writeFormats();
  void writeSites();

private:
  void addCounts(Row &row, const SiteCounts &site, const Format *format) const;

  const Report &report;
  std::map<const Format *, HistogramChart> charts;
};
} // namespace

static std::string getLegend(ArrayRef<StringRef> names) {
  std::string legend;
  for (StringRef name : names)
    legend += formatv(R"(<i class="{0}">{0}</i>)", name);
  return legend;
}

void Page::addCounts(Row &row, const SiteCounts &site,
                     const Format *format) const {
  if (report.formats.size() > 1)
    row.emplace_back("format", Cell::text(format ? format->name : ""));
  if (!charts.empty()) {
    std::optional<BiasRange> range;
    std::string picture;
    if (format) {
      range = BiasRange::getLossless(site.histogram, format->spec);
      picture = charts.at(format).draw(site.histogram);
    }
    row.emplace_back("exponents", Cell::picture(picture));
    row.emplace_back(
        "lossless biases (predicted)",
        Cell::number(range ? range->lowest.value_or(INT_MIN) : INT_MAX,
                     spellBiases(range)));
  }
  for (Count count : {Count::Underflow, Count::Subnormal, Count::Overflow,
                      Count::NaN, Count::Total})
    row.emplace_back(toKeyword(count), Cell::count(site.counts[count]));
}

void Page::writeVerdict() {
  constexpr size_t kLines = 3;
  Verdict verdict(report);
  os << formatv(R"(<section id="verdict" class="{0}"><h2>{1}</h2>)",
                toKeyword(verdict.status), escapeHtml(verdict.summary));
  if (!verdict.cause.empty())
    os << "<p><b>First origin:</b> " << escapeHtml(verdict.cause) << "</p>";
  std::vector<LineCounts> lines;
  if (report.counts)
    lines = rankLines(report);
  for (const LineCounts &line : ArrayRef(lines).take_front(kLines)) {
    const SiteInfo &worst = report.sites[line.sites.front()];
    if (uint64_t lost = countLosses(line.counts) - line.counts[Count::NaN])
      os << formatv("<p><b>{0}</b> loses {1}, most of all in {2}</p>",
                    escapeHtml(line.location.empty()
                                   ? "Code without a line"
                                   : shortenLocation(line.location)),
                    spellCount(lost, "value"), escapeHtml(worst.name));
  }
  os << "<ul>";
  for (const std::string &advice : verdict.advice)
    os << "<li>" << escapeHtml(advice);
  os << "</ul></section>\n";
}

void Page::writeModules() {
  writeHeading("Modules", "Each with all that is inside it. The filter applies "
                          "to the tables below too.");
  os << R"(<p><input id="filter" type="search" aria-label="Filter" )"
        R"(placeholder="Filter by module, op or line"></p>)";
  writeModuleTree(os, report);

  std::vector<Row> rows;
  for (const NonFiniteOrigin &origin : report.getOrigins())
    rows.push_back({{"order", Cell::count(rows.size() + 1)},
                    {"place", Cell::text(origin.name, origin.location)},
                    {"kind", Cell::text(toKeyword(origin.kind))},
                    {"count", Cell::count(origin.count)}});
  if (!rows.empty())
    writeHeading("Origins", "Each place that made an infinity or a NaN, and "
                            "did not only pass one on.");
  writeTable("origins", rows);
}

void Page::writeCurve(const Curve &curve) {
  std::string best = curve.axis + " = " + curve.points[curve.best].label;
  writeHeading((curve.predicted ? "Predicted losses by " : "Losses by ") +
                   curve.axis,
               "The best is " + best + ". " +
                   (curve.predicted
                        ? "This is a prediction from the exponents of one run, "
                          "which the rest of the page shows."
                        : "The rest of the page shows that run."));
  os << drawCurve(curve) << "<p>" << getLegend({"underflow", "overflow", "nan"})
     << "</p><details><summary>Every point</summary>\n";
  std::vector<Row> rows;
  for (const Curve::Point &point : curve.points) {
    Row &row = rows.emplace_back();
    row.emplace_back(curve.axis, Cell::text(point.label));
    row.emplace_back("grade", Cell::text(toKeyword(point.grade)));
    for (Count count : {Count::Underflow, Count::Overflow, Count::NaN})
      if (count != Count::NaN || !curve.predicted)
        row.emplace_back(toKeyword(count), Cell::count(point.counts[count]));
    if (point.error)
      row.emplace_back("relative 2-norm", Cell::error(*point.error));
  }
  writeTable("points", rows);
  os << "</details>\n";
}

void Page::writeTotals() {
  Counts totals = sumCounts(report.counts.value());
  os << "<div class=\"totals\">";
  for (Count count : getEnumerators<Count>())
    os << formatv(R"(<div><b class="{0}">{1}</b>{2}</div>)",
                  totals[count] ? toKeyword(count) : "",
                  spellCount(totals[count]),
                  count == Count::Total ? "roundings" : toKeyword(count));
  os << "</div>\n";
  if (charts.empty())
    return;
  for (const Layer &total : getFormatTotals(report)) {
    os << "<h2>Values that arrive at " << escapeHtml(total.format->name)
       << "</h2><p>The shaded band is the format's range. Heights are "
          "logarithmic."
       << getLegend({"underflow", "subnormal", "normal", "overflow"}) << "</p>"
       << charts.at(total.format).drawLarge(total.counts.histogram) << "\n";
  }
}

void Page::writeLayers() {
  std::vector<Row> rows;
  for (const Layer &layer : getLayers(report)) {
    Row &row = rows.emplace_back();
    row.emplace_back("layer", Cell::text(layer.name));
    row.emplace_back("sites", Cell::count(layer.numSites));
    addCounts(row, layer.counts, layer.format);
  }
  writeHeading("Layers", "In program order. A click on a title sorts a table.");
  writeTable("layers", rows);
}

void Page::writeAccuracy() {
  std::vector<Row> rows;
  auto addRow = [&](const Accuracy &result) {
    rows.push_back({{"result", Cell::text(result.name)},
                    {"relative 2-norm", Cell::error(result.norm)},
                    {"p50", Cell::error(result.p50)},
                    {"95% interval of p50",
                     Cell::number(result.medianLow,
                                  spellRoughly(result.medianLow) + " to " +
                                      spellRoughly(result.medianHigh))},
                    {"p90", Cell::error(result.p90)},
                    {"p99", Cell::error(result.p99)},
                    {"max", Cell::error(result.max)},
                    {"non-finite", Cell::count(result.nonFinite)},
                    {"elements", Cell::count(result.elements)}});
  };
  if (report.accuracy->results.size() > 1)
    addRow(report.accuracy->overall);
  for_each(report.accuracy->results, addRow);
  writeHeading("Relative error", "Against the same computation in f64.");
  writeTable("accuracy", rows);
}

void Page::writeFormats() {
  std::vector<Row> rows;
  auto addRows = [&](StringRef name, ArrayRef<Setting> settings) {
    for (const Setting &setting : settings)
      rows.push_back(
          {{"format", Cell::text(name)},
           {"parameter", Cell::text(setting.name)},
           {"value", Cell::text(setting.value)},
           {"provenance", Cell::text(toKeyword(setting.origin.provenance))},
           {"source", Cell::text(setting.origin.source)}});
  };
  for (const GradedFormat &format : report.formats)
    addRows(getName(format.format), getSettings(format.format));
  for (auto [index, accumulator] : enumerate(report.getAccumulators()))
    addRows("accumulator " + std::to_string(index + 1), accumulator);
  writeHeading("Provenance", rows.empty() ? "The model ran as written."
                                          : "Where each parameter came from.");
  writeTable("provenance", rows);
  for (const std::string &warning : report.warnings)
    os << "<p>" << escapeHtml(StringRef(warning).split('\n').first) << "</p>\n";
}

void Page::writeSites() {
  std::vector<Row> rows;
  for (size_t index : rankSites(report)) {
    const SiteInfo &site = report.sites[index];
    std::string detail = site.location + " " + site.op + " " + site.role;
    if (site.tensor != site.name)
      detail += " " + site.tensor;
    Row &row = rows.emplace_back();
    row.emplace_back("id", Cell::number(index, std::to_string(index)));
    row.emplace_back("site", Cell::text(site.name, StringRef(detail).trim()));
    addCounts(row, report.counts.value()[index], report.findFormat(site));
  }
  writeHeading(
      "Sites",
      "Each place that rounds, with causes and the most losses first.");
  writeTable("sites", rows);
}

void mlir::fmt::writeHtml(raw_ostream &os, const Report &report,
                          const Curve *curve) {
  Page page(os, report);
  page.begin((curve ? "Sweep of " : "") + report.model, report.formats);
  if (curve)
    page.writeCurve(*curve);
  else
    page.writeVerdict();
  bool hasCounts = report.counts && !report.sites.empty();
  if (hasCounts) {
    page.writeTotals();
    page.writeModules();
    page.writeLayers();
  }
  if (report.accuracy)
    page.writeAccuracy();
  page.writeFormats();
  if (hasCounts)
    page.writeSites();
  page.end();
}
