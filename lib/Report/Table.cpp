//===- Table.cpp - Aligned text for a terminal ----------------------------===//

#include "fmt-mlir/Report/Table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"
#include <charconv>
#include <cmath>

using namespace mlir::fmt;
using namespace llvm;

std::string mlir::fmt::spellCount(uint64_t count) {
  return formatv("{0:N}", count);
}

std::string mlir::fmt::spellCount(uint64_t count, StringRef noun) {
  return spellCount(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

std::string mlir::fmt::spellNumber(double value) {
  if (std::isnan(value))
    return "nan";
  char text[32];
  return {text, std::to_chars(text, std::end(text), value).ptr};
}

std::string mlir::fmt::spellRoughly(double value) {
  if (value == 0 || !std::isfinite(value))
    return spellNumber(value);
  return formatv("{0:e2}", value);
}

void Table::addRow(ArrayRef<std::string> cells) {
  assert(cells.size() == columns.size() && "expected a cell for each column");
  append_range(rows.emplace_back(), map_range(cells, makePrintable));
}

void Table::print(raw_ostream &os, unsigned indent) const {
  using sys::unicode::columnWidthUTF8;
  std::vector<std::string> titles;
  std::vector<int> widths;
  for (auto [index, column] : enumerate(columns)) {
    int width = 0;
    for (const std::vector<std::string> &row : rows)
      width = std::max(width, columnWidthUTF8(row[index]));
    titles.push_back(makePrintable(column.title));
    widths.push_back(width ? std::max(width, columnWidthUTF8(titles.back()))
                           : 0);
  }

  auto printRow = [&](ArrayRef<std::string> cells) {
    std::string line;
    for (auto [cell, column, width] : zip_equal(cells, columns, widths)) {
      if (width == 0)
        continue;
      std::string padding(width - columnWidthUTF8(cell), ' ');
      line += column.align == Align::Left ? cell + padding : padding + cell;
      line += "  ";
    }
    if (StringRef text = StringRef(line).rtrim(); !text.empty())
      os.indent(indent) << text << "\n";
  };
  printRow(titles);
  for (const std::vector<std::string> &row : rows)
    printRow(row);
}
