//===- Jit.h - From object files to a callable model ------------*- C++ -*-===//

#ifndef FMT_MLIR_JIT_JIT_H
#define FMT_MLIR_JIT_JIT_H

#include "fmt-mlir/Jit/ObjectCode.h"
#include "fmt-mlir/Runtime/Symbols.h"
#include <memory>

namespace mlir::fmt {

/// Links `code` into this process, and gives its `fmt_model`. The code stays
/// in memory for as long as a copy of the pointer does.
llvm::Expected<std::shared_ptr<const FmtModel>>
linkModel(const ObjectCode &code,
          std::span<const RuntimeSymbol> symbols = getRuntimeSymbols());

} // namespace mlir::fmt

#endif // FMT_MLIR_JIT_JIT_H
