//===- PageWriter.cpp - What all HTML pages share -------------------------===//

#include "fmt-mlir/Report/PageWriter.h"
#include "fmt-mlir/Report/Table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::fmt;
using namespace llvm;

using Cell = PageWriter::Cell;

static constexpr StringLiteral kHead = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";

static constexpr StringLiteral kStyle =
#include "Page.css.inc"
    ;

static constexpr StringLiteral kScript =
#include "Page.js.inc"
    ;

std::string mlir::fmt::escapeHtml(StringRef text) {
  std::string escaped;
  raw_string_ostream os(escaped);
  printHTMLEscaped(makePrintable(text), os);
  return escaped;
}

std::string mlir::fmt::drawLabel(double x, double y, StringRef anchor,
                                 StringRef text) {
  return formatv(R"(<text x="{0:F1}" y="{1:F1}" text-anchor="{2}">{3}</text>)",
                 x, y, anchor, escapeHtml(text));
}

Cell Cell::text(StringRef text, StringRef detail) {
  std::string more =
      detail.empty() ? "" : "<small>" + escapeHtml(detail) + "</small>";
  return Cell("<td>" + escapeHtml(text) + more);
}

Cell Cell::number(double key, StringRef text) {
  key = std::clamp(key, -1e300, 1e300);
  return Cell(formatv(R"(<td class="n" data-key="{0}">{1})", spellNumber(key),
                      escapeHtml(text)));
}

Cell Cell::count(uint64_t count) { return number(count, spellCount(count)); }

Cell Cell::error(double error) { return number(error, spellRoughly(error)); }

static std::string getBadge(Grade grade) {
  return formatv(R"(<span class="grade {0}">grade {0}</span>)",
                 toKeyword(grade));
}

void PageWriter::begin(StringRef title, ArrayRef<GradedFormat> formats) {
  os << kHead << "<style>\n" << kStyle << "</style>\n";
  os << "<title>" << escapeHtml(title) << "</title>\n<h1>" << escapeHtml(title)
     << "</h1>\n";
  for (const GradedFormat &format : formats)
    os << "<p>" << getBadge(format.grade) << " <b>"
       << escapeHtml(getName(format.format))
       << "</b>: " << escapeHtml(format.basis)
       << (format.grade == Grade::C ? ". No number from this format is valid."
                                    : "")
       << "</p>\n";
}

void PageWriter::end() {
  os << "<script>\n" << kScript << "</script></html>\n";
}

void PageWriter::writeHeading(const Twine &title, const Twine &note) {
  os << "<h2>" << escapeHtml(title.str()) << "</h2><p>"
     << escapeHtml(note.str()) << "</p>\n";
}

void PageWriter::writeListing(StringRef text) {
  os << "<pre>" << join(map_range(split(text, '\n'), escapeHtml), "\n")
     << "</pre>\n";
}

void PageWriter::writeTable(StringRef id, ArrayRef<Row> rows) {
  if (rows.empty())
    return;
  os << "<table id=\"" << id << "\"><thead><tr>";
  for (const auto &[title, cell] : rows.front())
    os << (cell.getHtml().starts_with("<td class") ? "<th class=\"n\">"
                                                   : "<th>")
       << escapeHtml(title);
  os << "<tbody>\n";
  for (const Row &row : rows) {
    os << "<tr>";
    for (const Cell &cell : make_second_range(row))
      os << cell.getHtml();
    os << "\n";
  }
  os << "</table>\n";
}
