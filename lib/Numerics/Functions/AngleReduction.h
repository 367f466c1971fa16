//===- AngleReduction.h - Angles modulo pi / 2 ------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_NUMERICS_FUNCTIONS_ANGLEREDUCTION_H
#define FMT_MLIR_LIB_NUMERICS_FUNCTIONS_ANGLEREDUCTION_H

#include "DoubleDouble.h"
#include "Functions.h"

namespace mlir::fmt::functions {

/// The angle quadrant * pi / 2 + rest, modulo 2 * pi.
struct ReducedAngle {
  /// An i64 of which only the lowest two bits count.
  Expr quadrant;
  /// At most about pi / 4 in magnitude. A single f64 if the precision is
  /// narrow.
  DoubleDouble rest;
};

/// Reduces any finite angle of at least 0. The long code for huge angles is in
/// the `then` region of an scf.if.
ReducedAngle reduceAngle(Expr angle, Precision precision);

} // namespace mlir::fmt::functions

#endif // FMT_MLIR_LIB_NUMERICS_FUNCTIONS_ANGLEREDUCTION_H
