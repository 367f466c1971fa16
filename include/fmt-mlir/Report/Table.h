//===- Table.h - Aligned text for a terminal --------------------*- C++ -*-===//

#ifndef FMT_MLIR_REPORT_TABLE_H
#define FMT_MLIR_REPORT_TABLE_H

#include "fmt-mlir/Support/Printable.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"
#include <string>
#include <vector>

namespace mlir::fmt {

/// `1,211,446`.
std::string spellCount(uint64_t count);

/// `1 site`, `1,024 sites`.
std::string spellCount(uint64_t count, llvm::StringRef noun);

/// The shortest text that reads back as `value`.
std::string spellNumber(double value);

/// Three significant digits.
std::string spellRoughly(double value);

class Table {
public:
  enum class Align : uint8_t { Left, Right };
  struct Column {
    std::string title;
    Align align = Align::Left;
  };

  explicit Table(std::vector<Column> columns) : columns(std::move(columns)) {}

  /// Takes one cell for each column.
  void addRow(llvm::ArrayRef<std::string> cells);

  /// Leaves out columns whose cells are all empty, and a header without titles.
  void print(llvm::raw_ostream &os, unsigned indent = 2) const;

private:
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_REPORT_TABLE_H
