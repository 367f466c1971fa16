//===- Polls.h - Returning from long loops ----------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_CPU_POLLS_H
#define FMT_MLIR_LIB_CODEGEN_CPU_POLLS_H

#include "fmt-mlir/Codegen/CPU/Externals.h"

namespace mlir::fmt {

/// Lets the function that starts with `entry` return from its long loops when
/// the call is interrupted. `state` is its FmtThreadState.
void insertPolls(Block &entry, Value state, Externals &externals);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_CPU_POLLS_H
