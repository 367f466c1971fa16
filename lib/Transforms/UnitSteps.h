//===- UnitSteps.h - The kinds of matrix units ------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_UNITSTEPS_H
#define FMT_MLIR_LIB_TRANSFORMS_UNITSTEPS_H

#include "Units.h"

namespace mlir::fmt {

/// The terms from `begin` up to `end`, which a unit takes at a time.
struct UnitStep {
  /// The factors at `position` in the type `element`, flushed if the unit does
  /// so.
  SmallVector<Expr, 2> readFactors(Value position, Type element) const;
  /// The same at an offset from `begin`, where those beyond `end` are zero.
  SmallVector<Expr, 2> readPadded(Expr offset, Type element) const;
  Expr getIndex(int64_t number) const;

  /// Rounds the new running sum, of which `numCut` terms have left no trace.
  Value finish(Expr exact, Value numCut, FormatAttr format) const;

  SiteBuilder &rounder;
  const Accumulator &unit;
  Terms terms;
  Value begin, end;
  /// Whether there are always as many as the unit takes.
  bool isWhole;
};

/// 2 to the exponent that `x` has in `format`, or 0 for 0. It is always finite,
/// so infinities and NaNs pass through the sum as they do in IEEE 754.
Expr emitPower(Expr x, FormatAttr format);
/// The product of those powers.
Expr emitPower(ArrayRef<Expr> factors, ArrayRef<FormatAttr> formats);
Expr emitProduct(ArrayRef<Expr> factors);

/// Whether alignment leaves nothing of a non-zero `term`, as an i32.
Expr isCut(Expr term, Expr quanta);

// Each gives the running sum after one step of its Accumulator::Kind.
Value emitAlignedStep(const UnitStep &step, Value sum);
Value emitSplitStep(const UnitStep &step, Value sum);
Value emitGroupedStep(const UnitStep &step, Value sum);
Value emitFlooringStep(const UnitStep &step, Value sum);
Value emitTreeStep(const UnitStep &step, Value sum);
/// Takes any number of terms.
Value emitPairs(const UnitStep &step, Value sum);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_UNITSTEPS_H
