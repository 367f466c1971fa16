//===- Verdict.h - What a report comes to -----------------------*- C++ -*-===//

#ifndef FMT_MLIR_REPORT_VERDICT_H
#define FMT_MLIR_REPORT_VERDICT_H

#include "fmt-mlir/Format/Scope.h"
#include "fmt-mlir/Report/Report.h"

namespace mlir::fmt {

/// A report in a few sentences. docs/reports.md gives the thresholds.
struct Verdict {
  enum class Status : uint8_t { Usable, Unmeasured, Doubtful, Unusable };

  explicit Verdict(const Report &report);

  Status status = Status::Unmeasured;
  /// Whether the results are usable, and their error.
  std::string summary;
  /// The first origin, or empty.
  std::string cause;
  /// What to try next.
  std::vector<std::string> advice;
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Verdict::Status);

/// `file:line:column` without a column of 0, or the folders of a long path.
std::string shortenLocation(llvm::StringRef location);

/// The module and the pass of a site, from its name.
Scope getScope(const SiteInfo &site);

} // namespace mlir::fmt

#endif // FMT_MLIR_REPORT_VERDICT_H
