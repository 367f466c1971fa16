//===- Printable.h - Text that is safe to show ------------------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_PRINTABLE_H
#define FMT_MLIR_SUPPORT_PRINTABLE_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace mlir::fmt {

/// `text`, with escapes for whatever a terminal would not show on one line.
std::string makePrintable(llvm::StringRef text);

/// The same for each line of `text`.
std::string makeLinesPrintable(llvm::StringRef text);

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_PRINTABLE_H
