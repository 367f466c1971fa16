//===- DiagnosticError.h - Errors that know their parts ---------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_DIAGNOSTICERROR_H
#define FMT_MLIR_SUPPORT_DIAGNOSTICERROR_H

#include "fmt-mlir/Support/DiagnosticRecord.h"
#include "llvm/Support/Error.h"
#include <string>

namespace mlir::fmt {

/// Diagnostics as a compiler prints them, each with its own `error:` or
/// `note:`.
class DiagnosticError : public llvm::ErrorInfo<DiagnosticError> {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): ErrorInfo requires the name.
  inline static char ID;

  explicit DiagnosticError(std::vector<DiagnosticRecord> records)
      : records(std::move(records)) {}
  explicit DiagnosticError(const std::string &text)
      : records{{.message = text, .text = text}} {}

  llvm::ArrayRef<DiagnosticRecord> getRecords() const { return records; }

  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

private:
  std::vector<DiagnosticRecord> records;
};

/// An error in a format or a policy, as `file:line:column: message`.
class DocumentError : public llvm::ErrorInfo<DocumentError, llvm::StringError> {
public:
  // NOLINTNEXTLINE(readability-identifier-naming): ErrorInfo requires the name.
  inline static char ID;

  DocumentError(llvm::StringRef file, unsigned line, unsigned column,
                const llvm::Twine &message);

  /// It has no location if the document has no name, since a program wrote such
  /// a one, and no user saw it.
  const DiagnosticRecord &getRecord() const { return record; }

private:
  DiagnosticRecord record;
};

/// The parts of any error. One that has none is all message.
std::vector<DiagnosticRecord> getRecords(const llvm::ErrorInfoBase &error);

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_DIAGNOSTICERROR_H
