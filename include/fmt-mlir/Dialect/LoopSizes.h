//===- LoopSizes.h - The checked domain of a linalg op ----------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_LOOPSIZES_H
#define FMT_MLIR_DIALECT_LOOPSIZES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fmt {

/// Emits the size of each loop of `op`, which works on tensors, and asserts
/// that every point stays inside every operand. The op's verifier does not see
/// dynamic sizes, and looks only at the first point and the last.
SmallVector<OpFoldResult> emitLoopSizes(OpBuilder &builder,
                                        linalg::LinalgOp op);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_LOOPSIZES_H
