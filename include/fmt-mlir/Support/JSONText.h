//===- JSONText.h - Any text as JSON ----------------------------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_JSONTEXT_H
#define FMT_MLIR_SUPPORT_JSONTEXT_H

#include "llvm/Support/JSON.h"

namespace mlir::fmt {

/// JSON is UTF-8, which names from a model and paths need not be.
inline llvm::json::Value toJSONText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_JSONTEXT_H
