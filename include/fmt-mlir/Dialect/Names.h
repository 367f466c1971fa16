//===- Names.h - What users call the parts of a model -----------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_NAMES_H
#define FMT_MLIR_DIALECT_NAMES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include <string>

namespace mlir::fmt {

/// The outermost name in `loc`, or empty.
StringRef getLocationName(Location loc);

/// The file of the innermost frame that has one, or empty.
StringRef getLocationFile(Location loc);

/// That frame as `file:line:column`, or empty.
std::string getLocationLine(Location loc);

/// The name of the argument's location, else `arg0`, `arg1`, ...
std::string getArgumentName(BlockArgument argument);

/// The result's `jax.result_info` or `fmt.name`, else `result0`, `result1`, ...
std::string getResultName(func::FuncOp function, unsigned index);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_NAMES_H
