//===- ExactArithmetic.h - Operations that round only once ------*- C++ -*-===//
//
// Each operation is computed in f32 or f64 together with the sign of its
// error, which rounds it to odd. A value rounded to odd with two bits to spare
// lies between the same two values and ties of a format as the exact one, so
// rounding it again gives the exact one's result and counts, in every mode.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_NUMERICS_ROUNDING_EXACTARITHMETIC_H
#define FMT_MLIR_LIB_NUMERICS_ROUNDING_EXACTARITHMETIC_H

#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Format/FloatSpec.h"

namespace mlir::fmt {

/// An operand, and a format that holds all its possible values.
struct ExactOperand {
  Expr value;
  FloatSpec values;
};

/// The exact result of an operation, as the nearest f32 or f64 and an error.
struct ExactResult {
  Expr nearest;
  /// Has the sign of exact - nearest. Null, zero or NaN if there is no error.
  Expr error;

  Expr roundToOdd() const;
};

/// Whether rounding to odd in f64 leaves `target` the bits that it needs.
bool hasSpareBitsInDouble(const FloatSpec &target);

// `target` is the format that the result will be rounded to.
ExactResult emitExactSum(const FloatSpec &target, const ExactOperand &lhs,
                         const ExactOperand &rhs);
ExactResult emitExactProduct(const ExactOperand &lhs, const ExactOperand &rhs);
ExactResult emitExactQuotient(const ExactOperand &lhs, const ExactOperand &rhs);
ExactResult emitExactRoot(const ExactOperand &input);
ExactResult emitExactFma(const FloatSpec &target, const ExactOperand &lhs,
                         const ExactOperand &rhs, const ExactOperand &addend);
ExactResult emitExactInteger(Expr integer, bool isUnsigned);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_NUMERICS_ROUNDING_EXACTARITHMETIC_H
