//===- Emit.h - LLVM's passes, for any target -------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_JIT_EMIT_H
#define FMT_MLIR_LIB_JIT_EMIT_H

#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace mlir::fmt {

// Both can be interrupted, and then fail.

llvm::Error optimize(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::StringRef pipeline);

llvm::Expected<std::string> emitFile(llvm::Module &module,
                                     llvm::TargetMachine &machine,
                                     llvm::CodeGenFileType type);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_JIT_EMIT_H
