//===- FastMath.h - Keeping arithmetic as written ---------------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_FASTMATH_H
#define FMT_MLIR_DIALECT_FASTMATH_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::fmt {

/// Clears every op's fast-math flags, under which MLIR and LLVM would fold
/// roundings away.
void dropFastMathFlags(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_FASTMATH_H
