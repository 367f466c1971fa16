//===- ModuleTree.h - A report's modules, as HTML that folds ----*- C++ -*-===//

#ifndef FMT_MLIR_LIB_REPORT_MODULETREE_H
#define FMT_MLIR_LIB_REPORT_MODULETREE_H

#include "fmt-mlir/Report/Report.h"

namespace mlir::fmt {

/// Writes a `details` element for each module of a report that has counts. The
/// way to the first origin is open.
void writeModuleTree(llvm::raw_ostream &os, const Report &report);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_REPORT_MODULETREE_H
