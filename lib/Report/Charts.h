//===- Charts.h - The pictures of an HTML report ----------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_REPORT_CHARTS_H
#define FMT_MLIR_LIB_REPORT_CHARTS_H

#include "fmt-mlir/Report/Histogram.h"
#include "fmt-mlir/Report/Html.h"
#include "fmt-mlir/Report/PageWriter.h"

namespace mlir::fmt {

/// Draws histograms of one format, on one axis, over the format's range.
class HistogramChart {
public:
  /// The axis covers the histogram of `total`.
  explicit HistogramChart(const Layer &total);

  /// An SVG element that fills its parent's width.
  std::string draw(llvm::ArrayRef<uint64_t> histogram) const;

  /// The same, taller, and with labels.
  std::string drawLarge(llvm::ArrayRef<uint64_t> histogram) const;

private:
  Window window;
  int first, last;
};

std::string drawCurve(const Curve &curve);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_REPORT_CHARTS_H
