//===- Summary.cpp - Reports for a terminal -------------------------------===//

#include "fmt-mlir/Report/Histogram.h"
#include "fmt-mlir/Report/Report.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Report/Verdict.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::fmt;
using namespace llvm;

static constexpr Count kLosses[] = {Count::Underflow, Count::Overflow,
                                    Count::NaN};
static constexpr Table::Align kRight = Table::Align::Right;

static std::string spellShare(uint64_t part, uint64_t whole) {
  if (part == 0)
    return "";
  double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return percent < 0.01 ? "<0.01%" : formatv("{0:F2}%", percent).str();
}

static std::string spellSeconds(double seconds) {
  return seconds < 1 ? formatv("{0:F2} ms", seconds * 1e3).str()
                     : formatv("{0:F2} s", seconds).str();
}

/// Starts the first line with `lead`, and indents the others as far.
static void printWrapped(raw_ostream &os, ArrayRef<std::string> words,
                         std::string lead = "    ") {
  constexpr size_t kWidth = 80;
  std::string line;
  for (const std::string &word : words) {
    if (!line.empty() && lead.size() + line.size() + word.size() >= kWidth)
      os << std::exchange(lead, std::string(lead.size(), ' '))
         << std::exchange(line, "") << "\n";
    line += (line.empty() ? "" : " ") + word;
  }
  os << lead << line << "\n";
}

static void printParagraph(raw_ostream &os, StringRef text, std::string lead) {
  // A rule stays on one line, so that it can be copied.
  std::vector<std::string> words;
  bool isInRule = false;
  for (StringRef word : split(text, ' ')) {
    (isInRule ? words.back() += " " : words.emplace_back()) +=
        makePrintable(word);
    isInRule =
        StringRef(words.back()).count('{') > StringRef(words.back()).count('}');
  }
  printWrapped(os, words, std::move(lead));
}

/// Prints parameters, grouped by where they came from.
static void printSettings(raw_ostream &os, ArrayRef<Setting> all) {
  std::vector<std::pair<Origin, std::vector<std::string>>> groups;
  for (const Setting &setting : all) {
    auto group = find_if(groups, [&](const auto &candidate) {
      return candidate.first == setting.origin;
    });
    if (group == groups.end())
      group = groups.insert(group, {setting.origin, {}});
    group->second.push_back(setting.name + "=" + makePrintable(setting.value));
  }
  for (const auto &[origin, settings] : groups) {
    os << "  " << toKeyword(origin.provenance);
    if (!origin.source.empty())
      os << ": " << makePrintable(origin.source);
    os << "\n";
    printWrapped(os, settings);
  }
}

void mlir::fmt::printFormat(raw_ostream &os, const GradedFormat &format) {
  os << "Format " << makePrintable(getName(format.format)) << ": grade "
     << toKeyword(format.grade) << ", " << makePrintable(format.basis) << "\n";
  if (format.grade == Grade::C)
    os << "  No number from this format is valid.\n";
  printSettings(os, getSettings(format.format));
}

void mlir::fmt::printAccumulator(raw_ostream &os, ArrayRef<Setting> settings) {
  os << "Accumulator\n";
  printSettings(os, settings);
}

static void printTotals(raw_ostream &os, ArrayRef<SiteCounts> sites,
                        const Counts &totals) {
  os << spellCount(totals[Count::Total], "rounding") << " at "
     << spellCount(sites.size(), "site") << "\n";
  Table table({{""}, {"", kRight}, {"", kRight}, {""}});
  auto addRow = [&](Count count, const char *meaning) {
    table.addRow({toKeyword(count).str(), spellCount(totals[count]),
                  spellShare(totals[count], totals[Count::Total]), meaning});
  };
  addRow(Count::Underflow, "were too small, and were lost");
  addRow(Count::Subnormal, "kept only some of their precision");
  addRow(Count::Overflow, "were too large");
  addRow(Count::NaN, "were or became NaN");
  addRow(Count::Inexact, "changed at all");
  uint64_t cutTerms = 0;
  for (const SiteCounts &site : sites)
    cutTerms += site.cutTerms;
  if (cutTerms)
    table.addRow({"cut terms", spellCount(cutTerms), "",
                  "were too small to align in a matrix unit"});
  table.print(os);
}

namespace {
/// A table whose rows start with the kinds of loss that the run had.
class LossTable {
public:
  LossTable(const Counts &totals, ArrayRef<Table::Column> more)
      : totals(totals), table(getColumns(more)) {}

  void addRow(const Counts &counts, ArrayRef<std::string> more) {
    std::vector<std::string> cells;
    for (Count count : kLosses)
      cells.push_back(totals[count] ? spellCount(counts[count]) : "");
    cells.push_back(spellCount(counts[Count::Total]));
    append_range(cells, more);
    table.addRow(cells);
  }

  void print(raw_ostream &os, StringRef noun, size_t numLosing,
             size_t limit) const {
    os << "\nWorst " << noun << "s";
    if (numLosing > limit)
      os << " (" << limit << " of the " << spellCount(numLosing)
         << " that lose values)";
    os << "\n";
    table.print(os);
  }

private:
  static std::vector<Table::Column> getColumns(ArrayRef<Table::Column> more) {
    std::vector<Table::Column> columns;
    for (Count count : kLosses)
      columns.push_back({toKeyword(count).str(), kRight});
    columns.push_back({"of", kRight});
    append_range(columns, more);
    return columns;
  }

  const Counts &totals;
  Table table;
};
} // namespace

static std::vector<LineCounts> getLosingLines(const Report &report) {
  std::vector<LineCounts> lines = rankLines(report);
  erase_if(lines,
           [](const LineCounts &line) { return !countLosses(line.counts); });
  return lines;
}

static void printWorstLines(raw_ostream &os, const Report &report,
                            const Counts &totals, size_t limit) {
  std::vector<LineCounts> lines = getLosingLines(report);
  // With one site on each line, the table of sites says it all.
  if (all_of(lines, [](const LineCounts &line) {
        return line.sites.size() == 1 || line.location.empty();
      }))
    return;
  LossTable table(totals, {{"line"}, {"sites", kRight}, {"worst site"}});
  for (const LineCounts &line : ArrayRef(lines).take_front(limit))
    table.addRow(line.counts,
                 {line.location.empty() ? "(unknown)" : line.location,
                  spellCount(line.sites.size()),
                  report.sites[line.sites.front()].name});
  table.print(os, "source line", lines.size(), limit);
}

static void printWorstSites(raw_ostream &os, const Report &report,
                            ArrayRef<SiteCounts> counts, const Counts &totals,
                            size_t limit) {
  std::vector<size_t> order = rankSites(report);
  erase_if(order,
           [&](size_t index) { return !countLosses(counts[index].counts); });
  LossTable table(totals,
                  {{"location"}, {"rounds"}, {"to"}, {"tensor"}, {"name"}});
  for (size_t index : ArrayRef(order).take_front(limit)) {
    const SiteInfo &site = report.sites[index];
    table.addRow(counts[index].counts,
                 {site.location,
                  StringRef(site.op + " " + site.role).trim().str(),
                  report.formats.size() > 1 ? site.format : "", site.tensor,
                  site.name == site.tensor ? "" : site.name});
  }
  table.print(os, "site", order.size(), limit);
}

/// A long sum absorbs many terms, and one update only few. So the share ranks.
static void printAbsorption(raw_ostream &os, const Report &report,
                            size_t limit) {
  std::optional<uint64_t> total = report.countAbsorbed();
  if (!total)
    return;
  os << "\n" << spellCount(*total, "sum") << " absorbed a term\n";
  ArrayRef<SiteCounts> counts = report.counts.value();
  auto order = filter_to_vector(
      seq(counts.size()), [&](size_t site) { return counts[site].absorbed; });
  auto getShare = [&](size_t site) {
    return static_cast<double>(counts[site].absorbed) /
           static_cast<double>(counts[site].counts[Count::Total]);
  };
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::pair(-getShare(a), a) < std::pair(-getShare(b), b);
  });
  Table table({{"absorbed", kRight}, {"share", kRight}, {"line"}, {"name"}});
  for (size_t site : ArrayRef(order).take_front(limit))
    table.addRow(
        {spellCount(counts[site].absorbed),
         spellShare(counts[site].absorbed, counts[site].counts[Count::Total]),
         shortenLocation(report.sites[site].location),
         report.sites[site].name});
  if (*total)
    table.print(os);
}

static void printLayers(raw_ostream &os, const Report &report) {
  std::vector<Layer> layers = getLayers(report);
  std::vector<Layer> totals = getFormatTotals(report);
  if (layers.size() > totals.size())
    append_range(layers, totals);
  Table table({{"biases", kRight}, {"lost", kRight}, {"format"}, {"layer"}});
  for (const Layer &layer : layers)
    table.addRow({spellBiases(layer.getLosslessBiases()),
                  spellCount(countLosses(layer.counts.counts)),
                  totals.size() > 1 ? layer.format->name : "", layer.name});
  os << "\nLossless biases, predicted from this run's exponents\n";
  table.print(os);
}

static void printAccuracy(raw_ostream &os, const RunAccuracy &accuracy,
                          size_t limit) {
  std::vector<Accuracy> results = accuracy.results;
  os << "\nRelative error against f64";
  if (results.size() > limit) {
    os << " (the " << limit << " worst of "
       << spellCount(results.size(), "result") << ")";
    llvm::sort(results, [](const Accuracy &lhs, const Accuracy &rhs) {
      return std::tie(rhs.norm, lhs.name) < std::tie(lhs.norm, rhs.name);
    });
    results.resize(limit);
  }
  if (accuracy.results.size() > 1)
    results.push_back(accuracy.overall);
  Table table({{"2-norm", kRight},
               {"p50", kRight},
               {"95% interval of p50", kRight},
               {"p90", kRight},
               {"p99", kRight},
               {"max", kRight},
               {"non-finite", kRight},
               {"result"}});
  for (const Accuracy &result : results) {
    std::string nonFinite = spellCount(result.nonFinite);
    if (result.referenceNonFinite)
      nonFinite += " (" + spellCount(result.referenceNonFinite) + " in f64)";
    table.addRow({spellRoughly(result.norm), spellRoughly(result.p50),
                  spellRoughly(result.medianLow) + " to " +
                      spellRoughly(result.medianHigh),
                  spellRoughly(result.p90), spellRoughly(result.p99),
                  spellRoughly(result.max), nonFinite, result.name});
  }
  os << "\n";
  table.print(os);
}

void mlir::fmt::printCounts(raw_ostream &os, const Report &report,
                            size_t limit) {
  if (report.sites.empty()) {
    os << "Nothing was rounded: the model ran as written.\n";
    return;
  }
  if (!report.counts) {
    os << "Rounded at " << spellCount(report.sites.size(), "site")
       << ", without counting.\n";
    return;
  }
  Counts totals = sumCounts(*report.counts);
  printTotals(os, *report.counts, totals);
  if (countLosses(totals)) {
    printWorstLines(os, report, totals, limit);
    printWorstSites(os, report, *report.counts, totals, limit);
  } else {
    os << "\nNo rounding lost a value to underflow, overflow or NaN.\n";
  }
  printAbsorption(os, report, limit);
  if (report.hasHistograms())
    printLayers(os, report);
}

static void printTiming(raw_ostream &os, const Timing &timing) {
  os << "Compiled in " << spellSeconds(timing.compileSeconds);
  std::vector<double> runs = timing.runSeconds;
  llvm::sort(runs);
  if (!runs.empty())
    os << ", ran in "
       << spellSeconds((runs[(runs.size() - 1) / 2] + runs[runs.size() / 2]) /
                       2);
  if (!runs.empty() && !timing.device.empty())
    os << " on " << timing.device;
  if (runs.size() > 1)
    os << " (the median of " << spellCount(runs.size(), "run")
       << "; the fastest took " << spellSeconds(runs.front()) << ")";
  os << ".\n";
}

static void printJudgement(raw_ostream &os, const Verdict &verdict) {
  printParagraph(os, verdict.summary, "");
  if (!verdict.cause.empty())
    printParagraph(os, verdict.cause, "First origin: ");
}

static void printAdvice(raw_ostream &os, const Verdict &verdict) {
  if (!verdict.advice.empty())
    os << "\nWhat to try\n";
  for (const std::string &advice : verdict.advice)
    printParagraph(os, advice, "  - ");
}

/// One line: the grade, and the parameters that may be guesses.
static void printDoubts(raw_ostream &os, std::string text,
                        ArrayRef<Setting> settings) {
  for (Provenance doubt : {Provenance::Simulated, Provenance::Inferred,
                           Provenance::Assumed, Provenance::Unstated}) {
    SmallVector<StringRef> names;
    for (const Setting &setting : settings)
      if (setting.origin.provenance == doubt)
        names.push_back(setting.name);
    constexpr size_t kMaxNames = 3;
    if (!names.empty())
      text += "; " + toKeyword(doubt).str() + ": " +
              (names.size() > kMaxNames ? spellCount(names.size(), "parameter")
                                        : join(names, ", "));
  }
  os << makePrintable(text) << "\n";
}

void mlir::fmt::printBriefly(raw_ostream &os, const GradedFormat &format) {
  printDoubts(os,
              formatv("Format {0}: grade {1}", getName(format.format),
                      toKeyword(format.grade)),
              getSettings(format.format));
}

static void printBriefCounts(raw_ostream &os, const Report &report) {
  constexpr size_t kLines = 3;
  Counts totals = sumCounts(report.counts.value());
  os << spellCount(totals[Count::Total], "rounding") << " at "
     << spellCount(report.sites.size(), "site");
  ListSeparator separator;
  if (countLosses(totals))
    os << ": ";
  for (Count count : kLosses)
    if (totals[count])
      os << separator << spellCount(totals[count]) << " " << toKeyword(count);
  if (!countLosses(totals))
    os << (report.countAbsorbed().value_or(0)
               ? ", and none left the format's range"
               : ", and none lost a value");
  os << "\n";

  // A NaN is counted wherever it passes, so it says little about a line.
  totals[Count::NaN] = 0;
  std::vector<LineCounts> lines = getLosingLines(report);
  erase_if(lines, [](const LineCounts &line) {
    return countLosses(line.counts) == line.counts[Count::NaN];
  });
  LossTable table(totals, {{"line"}, {"worst site"}});
  for (const LineCounts &line : ArrayRef(lines).take_front(kLines)) {
    const SiteInfo &worst = report.sites[line.sites.front()];
    table.addRow(line.counts,
                 {line.location.empty() ? "-" : shortenLocation(line.location),
                  worst.name});
  }
  if (!lines.empty())
    table.print(os, "line", lines.size(), kLines);
  printAbsorption(os, report, kLines);
}

void mlir::fmt::printVerdict(raw_ostream &os, const Report &report) {
  Verdict verdict(report);
  printJudgement(os, verdict);
  os << "\n";
  for (const GradedFormat &format : report.formats)
    printBriefly(os, format);
  for (ArrayRef<Setting> accumulator : report.getAccumulators())
    printDoubts(os, "Accumulator", accumulator);
  if (report.counts && !report.sites.empty())
    printBriefCounts(os, report);
  else
    printCounts(os, report);
  if (!report.warnings.empty()) {
    os << "\n"
       << spellCount(report.warnings.size(), "warning")
       << (report.warnings.size() > 1 ? ". The first:\n" : ":\n");
    StringRef text = StringRef(report.warnings.front()).split('\n').first;
    auto [location, message] = text.split(": warning: ");
    printParagraph(os,
                   message.empty()
                       ? text.str()
                       : shortenLocation(location) + ": " + message.str(),
                   "  ");
  }
  printAdvice(os, verdict);
  constexpr double kLongWaitSeconds = 3;
  if (report.timing.compileSeconds >= kLongWaitSeconds)
    printTiming(os << "\n", report.timing);
}

void mlir::fmt::printSummary(raw_ostream &os, const Report &report,
                             size_t limit) {
  Verdict verdict(report);
  printJudgement(os, verdict);
  printAdvice(os, verdict);
  os << "\n";
  for (const GradedFormat &format : report.formats) {
    printFormat(os, format);
    os << "\n";
  }
  for (ArrayRef<Setting> accumulator : report.getAccumulators()) {
    printAccumulator(os, accumulator);
    os << "\n";
  }
  printCounts(os, report, limit);
  if (report.accuracy)
    printAccuracy(os, *report.accuracy, limit);
  os << "\n";
  printTiming(os, report.timing);
}
