//===- DiagnosticError.cpp - Errors that know their parts -----------------===//

#include "fmt-mlir/Support/DiagnosticError.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir::fmt;
using namespace llvm;

void DiagnosticError::log(raw_ostream &os) const {
  ListSeparator separator("\n");
  for (const DiagnosticRecord &record : records)
    os << separator << record.text;
}

static std::string spellLocation(StringRef file, unsigned line,
                                 unsigned column) {
  return (file + ":" + Twine(line) + ":" + Twine(column)).str();
}

DocumentError::DocumentError(StringRef file, unsigned line, unsigned column,
                             const Twine &message)
    : ErrorInfo(spellLocation(file, line, column) + ": " + message,
                inconvertibleErrorCode()),
      record{.message = message.str(), .text = message.str()} {
  if (file.empty())
    return;
  record.location = spellLocation(file, line, column);
  record.text = getMessage();
}

std::vector<DiagnosticRecord>
mlir::fmt::getRecords(const ErrorInfoBase &error) {
  if (error.isA<DiagnosticError>())
    return static_cast<const DiagnosticError &>(error).getRecords();
  if (error.isA<DocumentError>())
    return {static_cast<const DocumentError &>(error).getRecord()};
  return {{.message = error.message(), .text = error.message()}};
}
