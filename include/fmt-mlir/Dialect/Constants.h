//===- Constants.h - Tracing values to constants ----------------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_CONSTANTS_H
#define FMT_MLIR_DIALECT_CONSTANTS_H

#include "mlir/IR/Value.h"

namespace mlir::fmt {

/// The constant that a scalar is, or that fills a tensor, or null. This looks
/// through reads, fills, broadcasts and reshapes, and folds nothing.
Attribute findConstant(Value value);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_CONSTANTS_H
