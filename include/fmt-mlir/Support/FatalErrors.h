//===- FatalErrors.h - Surviving LLVM's errors ------------------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_FATALERRORS_H
#define FMT_MLIR_SUPPORT_FATALERRORS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::fmt {

/// Calls `body`. Where a lack of memory or a fatal error of LLVM would end the
/// process, this gives an error. What LLVM had allocated by then is lost.
llvm::Error catchFatalErrors(llvm::function_ref<llvm::Error()> body);

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_FATALERRORS_H
