//===- DiagnosticCollector.h - MLIR's diagnostics as data -------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_DRIVER_DIAGNOSTICCOLLECTOR_H
#define FMT_MLIR_LIB_DRIVER_DIAGNOSTICCOLLECTOR_H

#include "fmt-mlir/Artifact/CompiledProgram.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"
#include <vector>

namespace mlir::fmt {

/// Takes all of a context's diagnostics for as long as it lives.
class DiagnosticCollector {
public:
  /// Appends warnings to `info`. Lines of `sources` are quoted.
  DiagnosticCollector(MLIRContext *context, const llvm::SourceMgr &sources,
                      ProgramInfo &info);

  /// The errors so far, for a caller that saw a failure.
  llvm::Error takeError();

private:
  DiagnosticRecord record(const Diagnostic &diagnostic) const;

  const llvm::SourceMgr &sources;
  std::vector<DiagnosticRecord> errors;
  ScopedDiagnosticHandler handler;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_DRIVER_DIAGNOSTICCOLLECTOR_H
