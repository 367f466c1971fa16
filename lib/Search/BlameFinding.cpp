//===- BlameFinding.cpp - Blame as JSON, text and a page ------------------===//

#include "Findings.h"
#include "fmt-mlir/Policy/PolicyJSON.h"
#include "fmt-mlir/Report/PageWriter.h"
#include "fmt-mlir/Report/Table.h"
#include "fmt-mlir/Report/Verdict.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include <cmath>
#include <set>

using namespace mlir::fmt;
using namespace llvm;

using Cell = PageWriter::Cell;

static json::Value entryToJSON(const Blame::Entry &entry) {
  return json::Object{{"name", toJSONText(entry.group->name)},
                      {"location", toJSONText(entry.group->location)},
                      {"alone", toJSONNumber(entry.alone)},
                      {"without", toJSONNumber(entry.without)},
                      {"measured", entry.isMeasured}};
}

static std::string spellError(const Blame::Entry &entry, double error) {
  return (entry.isMeasured ? "" : "~") + spellRoughly(error);
}

static std::string spellName(const Blame::Entry &entry) {
  return entry.group->name + (entry.group->hasOtherNames ? ", and others" : "");
}

static std::string summarize(const Blame &blame, StringRef metric) {
  const Blame::Entry &first = blame.entries.front();
  std::string text =
      formatv("The error ({0}) is {1}.", metric, spellRoughly(blame.error));
  if (blame.floor > blame.error / 2)
    text += " With nothing rounded, it is " + spellRoughly(blame.floor) + ".";
  if (!first.isMeasured || first.alone <= blame.floor)
    return text;
  std::string place = blame.by == Grouping::Line && first.group->line.line
                          ? shortenLocation(first.group->location)
                          : first.group->name;
  return formatv("{0} Alone, {1} gives {2}.", text,
                 makePrintable(place.empty()
                                   ? shortenLocation(first.group->location)
                                   : place),
                 spellRoughly(first.alone));
}

static std::string describe(const Cure &cure, size_t numEntries) {
  std::string kept =
      cure.numKept == 1 ? "1 entry" : spellCount(cure.numKept) + " entries";
  if (cure.numKept == numEntries)
    kept = "everything";
  std::string via = cure.policy.via.empty()
                        ? ""
                        : " lets the model see " + cure.policy.via + ",";
  return formatv("This policy{0} keeps {1} in f32, and gives {2}:", via, kept,
                 spellRoughly(cure.error));
}

static void printEntries(raw_ostream &os, const Blame &blame) {
  constexpr size_t kLimit = 10;
  ArrayRef<Blame::Entry> shown = ArrayRef(blame.entries).take_front(kLimit);
  Table table({{"alone", Table::Align::Right},
               {"without", Table::Align::Right},
               {"line"},
               {"name"}});
  for (const Blame::Entry &entry : shown)
    table.addRow({spellError(entry, entry.alone),
                  spellError(entry, entry.without),
                  shortenLocation(entry.group->location), spellName(entry)});
  os << "\nBy " << toKeyword(blame.by);
  if (shown.size() < blame.entries.size())
    os << " (the first " << kLimit << " of " << spellCount(blame.entries.size())
       << ")";
  os << ": the error when only it rounds, and when all others do\n";
  table.print(os);
  if (!all_of(shown, std::mem_fn(&Blame::Entry::isMeasured)))
    os << "A ~ marks an estimate.\n";
}

//===----------------------------------------------------------------------===//
// The page
//===----------------------------------------------------------------------===//

namespace {
struct LineShare {
  double share = 0;
  bool isMeasured = true;
};
/// By the number of the line.
using FileShares = std::map<unsigned, LineShare>;
} // namespace

/// Each entry's part of the sum of `alone`, or for a norm of its squares.
/// Infinite errors share all of it.
static std::vector<double> getShares(const Blame &blame, StringRef metric) {
  double largest = blame.entries.front().alone;
  std::vector<double> shares;
  for (const Blame::Entry &entry : blame.entries) {
    double part = entry.alone <= blame.floor ? 0
                  : entry.alone == largest
                      ? 1
                      : (entry.alone - blame.floor) / (largest - blame.floor);
    shares.push_back(metric == "norm" ? part * part : part);
  }
  double sum = std::max(sum_of(shares), 1.0);
  for (double &share : shares)
    share /= sum;
  return shares;
}

static std::string spellShare(double share, bool isMeasured) {
  return formatv("{0}{1:F1}%", isMeasured ? "" : "~", 100 * share);
}

static void writeSource(PageWriter &page, StringRef path,
                        const FileShares &shares) {
  constexpr unsigned kContext = 2;
  constexpr size_t kMaxLength = 200;
  auto file = sys::fs::is_regular_file(path)
                  ? MemoryBuffer::getFile(path)
                  : make_error_code(std::errc::no_such_file_or_directory);
  SmallVector<StringRef> lines;
  if (file)
    (*file)->getBuffer().split(lines, '\n');
  page.writeHeading(path, file ? "Each line's share of the error."
                               : "Each line's share of the error. The file "
                                 "cannot be read here.");
  std::set<unsigned> shown;
  for (unsigned line : make_first_range(shares)) {
    shown.insert(line);
    for (unsigned near = std::max(line, kContext + 1) - kContext;
         near <= std::min<size_t>(line + kContext, lines.size()); ++near)
      shown.insert(near);
  }
  page.os << R"(<table class="source">)";
  for (unsigned line : shown) {
    auto found = shares.find(line);
    bool isBlamed = found != shares.end();
    page.os << formatv(R"(<tr class="{0} {1}"><td>)", isBlamed ? "blamed" : "",
                       shown.contains(line - 1) ? "" : "gap");
    if (isBlamed)
      page.os << formatv(R"(<meter value="{0:F4}"></meter>)",
                         found->second.share);
    StringRef text = line <= lines.size() ? lines[line - 1] : "";
    page.os << formatv(R"(<td class="n">{0}<td class="n">{1}<td>{2})",
                       isBlamed ? spellShare(found->second.share,
                                             found->second.isMeasured)
                                : "",
                       line, escapeHtml(text.rtrim().take_front(kMaxLength)))
            << "\n";
  }
  page.os << "</table>\n";
}

static void writeEntries(PageWriter &page, const Blame &blame,
                         StringRef metric) {
  constexpr double kNoticeable = 0.001;
  MapVector<StringRef, FileShares> files;
  std::vector<PageWriter::Row> rows;
  std::vector<double> shares = getShares(blame, metric);
  for (auto [entry, share] : zip_equal(blame.entries, shares)) {
    if (const SourceLine &at = entry.group->line; at.line) {
      LineShare &line = files[at.file][at.line];
      line = {line.share + share, line.isMeasured && entry.isMeasured};
    }
    rows.push_back(
        {{"place", Cell::text(spellName(entry), entry.group->location)},
         {"share", Cell::number(share, spellShare(share, entry.isMeasured))},
         {"alone", Cell::number(entry.alone, spellError(entry, entry.alone))},
         {"without",
          Cell::number(entry.without, spellError(entry, entry.without))}});
  }
  for (auto &[path, lines] : files) {
    std::erase_if(lines,
                  [](auto &line) { return line.second.share < kNoticeable; });
    if (!lines.empty())
      writeSource(page, path, lines);
  }
  page.writeHeading("By " + toKeyword(blame.by),
                    "The error when only it rounds, and when all others do. A "
                    "~ marks an estimate.");
  page.writeTable("entries", rows);
}

void mlir::fmt::present(const Blame &blame, const SearchContext &context,
                        SearchResult &result) {
  result.json["by"] = toKeyword(blame.by);
  result.json["error"] = toJSONNumber(blame.error);
  result.json["entries"] = json::Array(map_range(blame.entries, entryToJSON));
  result.json["floor"] = toJSONNumber(blame.floor);
  const std::optional<Cure> &cure = blame.cure;
  result.json["policy"] = cure ? toJSON(cure->policy) : nullptr;
  result.json["policy_error"] = cure ? toJSONNumber(cure->error) : nullptr;
  result.json["kept"] = cure ? json::Value(cure->numKept) : nullptr;
  result.meetsBudget = !cure || cure->error <= blame.maxError;
  if (!result.meetsBudget)
    result.warnings.push_back(formatv(
        "an error of {0} was not reached; the nearest policy gives {1}",
        spellNumber(blame.maxError.value()), spellRoughly(cure.value().error)));
  // Another `via` has dealt with that.
  if (blame.floor > blame.error / 2 && !context.cure)
    result.warnings.push_back(
        formatv("with nothing rounded, the error is still {0}. A metric must "
                "be 0 for equal results. Or the model acts on its dtype, which "
                "another via= changes, or differs from call to call",
                spellRoughly(blame.floor)));
  std::string verdict = conclude(summarize(blame, context.metric), result);

  raw_string_ostream text(result.text), html(result.html);
  printEntries(text, blame);
  PageWriter page(html);
  page.begin("Blame of " + context.model, context.formats);
  html << verdict;
  if (cure) {
    text << "\n"
         << describe(*cure, blame.entries.size()) << "\n\n"
         << spellPolicy(cure->policy);
    page.writeHeading("The cure", describe(*cure, blame.entries.size()));
    page.writeListing(spellPolicy(cure->policy));
  }
  writeEntries(page, blame, context.metric);
  page.end();
}
