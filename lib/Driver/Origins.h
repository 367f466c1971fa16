//===- Origins.h - What the counters of fmt-watch say -----------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_DRIVER_ORIGINS_H
#define FMT_MLIR_LIB_DRIVER_ORIGINS_H

#include "fmt-mlir/Artifact/CompiledProgram.h"
#include "fmt-mlir/Report/Report.h"

namespace mlir::fmt {

/// The origins that a run shows, if it does. `rows` are those of the sites, and
/// then those of the watches.
std::optional<std::vector<NonFiniteOrigin>>
readOrigins(const ProgramInfo &info, llvm::ArrayRef<SiteCounts> rows);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_DRIVER_ORIGINS_H
