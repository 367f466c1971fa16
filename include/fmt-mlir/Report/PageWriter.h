//===- PageWriter.h - What all HTML pages share -----------------*- C++ -*-===//
//
// A page loads nothing else, and is complete without its script, which sorts
// and filters.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_REPORT_PAGEWRITER_H
#define FMT_MLIR_REPORT_PAGEWRITER_H

#include "fmt-mlir/Report/Report.h"

namespace mlir::fmt {

/// `text` as HTML that shows it and means nothing else.
std::string escapeHtml(llvm::StringRef text);

/// An SVG element that shows `text`.
std::string drawLabel(double x, double y, llvm::StringRef anchor,
                      llvm::StringRef text);

class PageWriter {
public:
  /// A table cell, which can only be made from escaped text or from a picture.
  class Cell {
  public:
    static Cell text(llvm::StringRef text, llvm::StringRef detail = "");
    static Cell number(double key, llvm::StringRef text);
    static Cell count(uint64_t count);
    static Cell error(double error);
    static Cell picture(const std::string &svg) { return Cell("<td>" + svg); }

    llvm::StringRef getHtml() const { return html; }

  private:
    explicit Cell(std::string html) : html(std::move(html)) {}

    std::string html;
  };

  /// A row's cells, each with the title of its column.
  using Row = std::vector<std::pair<llvm::StringRef, Cell>>;

  explicit PageWriter(llvm::raw_ostream &os) : os(os) {}

  /// Writes the title, and the grade of each format.
  void begin(llvm::StringRef title, llvm::ArrayRef<GradedFormat> formats);
  void end();

  void writeHeading(const llvm::Twine &title, const llvm::Twine &note);
  /// Shows `text` with its lines and indents.
  void writeListing(llvm::StringRef text);
  void writeTable(llvm::StringRef id, llvm::ArrayRef<Row> rows);

  llvm::raw_ostream &os;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_REPORT_PAGEWRITER_H
