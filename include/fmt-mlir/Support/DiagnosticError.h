//===- DiagnosticError.h - MLIR's diagnostics as an llvm::Error -*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_DIAGNOSTICERROR_H
#define FMT_MLIR_SUPPORT_DIAGNOSTICERROR_H

#include "llvm/Support/Error.h"
#include <string>

namespace mlir::fmt {

/// Diagnostics as a compiler prints them, each with its own `error:` or
/// `note:`.
class DiagnosticError : public llvm::ErrorInfo<DiagnosticError> {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): ErrorInfo requires the name.
  inline static char ID;

  explicit DiagnosticError(std::string text) : text(std::move(text)) {}

  void log(llvm::raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  std::string text;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_DIAGNOSTICERROR_H
