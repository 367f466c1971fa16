//===- SpecialFunctions.h - What the math dialect lacks ---------*- C++ -*-===//
//
// Each takes and returns f64 scalars, and is built without branches.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_IMPORT_FOREIGNOPS_SPECIALFUNCTIONS_H
#define FMT_MLIR_LIB_IMPORT_FOREIGNOPS_SPECIALFUNCTIONS_H

#include "mlir/IR/Builders.h"

namespace mlir::fmt {

Value buildErfInv(ImplicitLocOpBuilder &builder, ValueRange operands);
Value buildLogGamma(ImplicitLocOpBuilder &builder, ValueRange operands);
Value buildDigamma(ImplicitLocOpBuilder &builder, ValueRange operands);

/// exp(-|x|) I1(x).
Value buildBesselI1e(ImplicitLocOpBuilder &builder, ValueRange operands);

/// Hurwitz's zeta function of s and q.
Value buildZeta(ImplicitLocOpBuilder &builder, ValueRange operands);

/// The nth derivative of the digamma function, of n and x.
Value buildPolygamma(ImplicitLocOpBuilder &builder, ValueRange operands);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_IMPORT_FOREIGNOPS_SPECIALFUNCTIONS_H
