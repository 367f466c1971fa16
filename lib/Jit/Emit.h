//===- Emit.h - LLVM's passes, for any target -------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_JIT_EMIT_H
#define FMT_MLIR_LIB_JIT_EMIT_H

#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::fmt {

// Both can be interrupted, and then fail.

llvm::Error optimize(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::StringRef pipeline);

/// `skipped` is the title of an optional pass of the back end to leave out.
llvm::Expected<std::string> emitFile(llvm::Module &module,
                                     llvm::TargetMachine &machine,
                                     llvm::CodeGenFileType type,
                                     llvm::StringRef skipped = "");

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_JIT_EMIT_H
