//===- DiagnosticRecord.h - A diagnostic as data ----------------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_DIAGNOSTICRECORD_H
#define FMT_MLIR_SUPPORT_DIAGNOSTICRECORD_H

#include "llvm/Support/JSON.h"
#include <optional>
#include <string>
#include <vector>

namespace mlir::fmt {

/// An error or a warning, in the parts that a program may want apart.
struct DiagnosticRecord {
  /// `error`, `warning`, `remark` or `note`.
  std::string severity = "error";
  /// `file:line:column`, only a file, or empty.
  std::string location = {};
  std::string message;
  std::vector<DiagnosticRecord> notes = {};
  /// All of the above as a person reads it.
  std::string text;
};

/// If `warning` says that a model has no use for a rule or a proxy, gives a
/// name for that which is the same in every model. It takes text because a
/// report stores its warnings so.
std::optional<std::string> findUnusedSubject(llvm::StringRef warning);

/// Adds the keys `kind` and `subject`, which CAPI.h describes.
llvm::json::Value toJSON(const DiagnosticRecord &record);
bool fromJSON(const llvm::json::Value &value, DiagnosticRecord &record,
              llvm::json::Path path);

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_DIAGNOSTICRECORD_H
