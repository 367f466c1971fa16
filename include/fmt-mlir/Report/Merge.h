//===- Merge.h - One report on several programs -----------------*- C++ -*-===//

#ifndef FMT_MLIR_REPORT_MERGE_H
#define FMT_MLIR_REPORT_MERGE_H

#include "fmt-mlir/Report/Report.h"

namespace mlir::fmt {

/// Gives `total` the formats, sites and warnings of `other` that it lacks, and
/// returns where each of the other's sites now is. It adds no counts.
///
/// Sites that look alike are paired in their order. A warning about an unused
/// rule stays only if neither program uses the rule.
llvm::Expected<std::vector<size_t>> mergeLayout(Report &total,
                                                const Report &other);

} // namespace mlir::fmt

#endif // FMT_MLIR_REPORT_MERGE_H
