//===- Accuracy.h - How far results are from a reference --------*- C++ -*-===//

#ifndef FMT_MLIR_REPORT_ACCURACY_H
#define FMT_MLIR_REPORT_ACCURACY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/JSON.h"
#include <string>
#include <vector>

namespace mlir::fmt {

/// Statistics of |actual - reference| / |reference|. Equal values, and two
/// NaNs, have the error 0. Any other pair with a non-finite value or a zero
/// reference has an infinite error, and stays in the statistics.
struct Accuracy {
  std::string name;
  uint64_t elements = 0;
  /// The elements whose error is not 0.
  uint64_t different = 0;
  uint64_t nonFinite = 0;
  uint64_t referenceNonFinite = 0;
  /// Percentiles by nearest rank.
  double p50 = 0, p90 = 0, p99 = 0, max = 0;
  /// The 95% bootstrap interval of `p50`.
  double medianLow = 0, medianHigh = 0;
  /// ||actual - reference|| / ||reference||, in the 2-norm.
  double norm = 0;

  static Accuracy measure(llvm::StringRef name, llvm::ArrayRef<double> actual,
                          llvm::ArrayRef<double> reference, uint64_t seed);
};

struct RunAccuracy {
  std::vector<Accuracy> results;
  /// Over the elements of all float results, if there are any.
  Accuracy overall;
};

llvm::json::Value toJSON(const Accuracy &accuracy);
llvm::json::Value toJSON(const RunAccuracy &accuracy);

} // namespace mlir::fmt

#endif // FMT_MLIR_REPORT_ACCURACY_H
