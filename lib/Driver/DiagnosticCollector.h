//===- DiagnosticCollector.h - MLIR's diagnostics as text -------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_DRIVER_DIAGNOSTICCOLLECTOR_H
#define FMT_MLIR_LIB_DRIVER_DIAGNOSTICCOLLECTOR_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"
#include <string>
#include <vector>

namespace mlir::fmt {

/// Takes all of a context's diagnostics for as long as it lives.
class DiagnosticCollector {
public:
  /// Appends warnings to `warnings`. Lines of `sources` are quoted.
  DiagnosticCollector(MLIRContext *context, const llvm::SourceMgr &sources,
                      std::vector<std::string> &warnings);

  /// The errors so far, for a caller that saw a failure.
  llvm::Error takeError();

private:
  std::string render(const Diagnostic &diagnostic) const;

  const llvm::SourceMgr &sources;
  std::vector<std::string> errors;
  ScopedDiagnosticHandler handler;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_DRIVER_DIAGNOSTICCOLLECTOR_H
