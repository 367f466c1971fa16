//===- Functions.h - The same bits on every machine -------------*- C++ -*-===//
//
// The functions of the math dialect, in basic operations that vectorise. They
// use no memory, calls or loops, and no lane ever holds poison.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_NUMERICS_FUNCTIONS_FUNCTIONS_H
#define FMT_MLIR_LIB_NUMERICS_FUNCTIONS_FUNCTIONS_H

#include "fmt-mlir/Dialect/Expr.h"

namespace mlir::fmt {

enum class Precision : uint8_t {
  /// The result is then rounded to at most 24 bits. Its relative error is
  /// about 1e-10 at most.
  Narrow,
  /// The error is below 1 ulp, and a result that f64 holds is exact.
  Double
};

/// Emits the function that the op `name` of the math dialect computes ("exp",
/// "powf", "atan2", ...). Operands and result are f64. Null if there is no such
/// function here. The arith, math and scf dialects must be loaded.
Expr emitFunction(StringRef name, ArrayRef<Expr> operands, Precision precision);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_NUMERICS_FUNCTIONS_FUNCTIONS_H
