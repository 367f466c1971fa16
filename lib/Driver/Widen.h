//===- Widen.h - A model in f64 ---------------------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_DRIVER_WIDEN_H
#define FMT_MLIR_LIB_DRIVER_WIDEN_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::fmt {

/// Makes every float of an imported module an f64. Constants keep their values,
/// and a bitcast still sees the type that it was written for.
LogicalResult widenToF64(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_DRIVER_WIDEN_H
