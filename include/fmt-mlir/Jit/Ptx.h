//===- Ptx.h - From LLVM IR to PTX ------------------------------*- C++ -*-===//

#ifndef FMT_MLIR_JIT_PTX_H
#define FMT_MLIR_JIT_PTX_H

#include "llvm/Support/Error.h"
#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::fmt {

/// Gives PTX 7.0 for sm_80, which NVIDIA's driver compiles for that GPU or any
/// later one. Each float op in it rounds as IEEE 754 says, and keeps
/// subnormals.
llvm::Expected<std::string> compileToPtx(llvm::Module &module);

} // namespace mlir::fmt

#endif // FMT_MLIR_JIT_PTX_H
