//===- Units.h - Sums of products, as hardware adds them --------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_UNITS_H
#define FMT_MLIR_LIB_TRANSFORMS_UNITS_H

#include "SiteBuilder.h"
#include "fmt-mlir/Dialect/Expr.h"

namespace mlir::fmt {

/// The terms of a sum at one parallel point.
struct Terms {
  /// Builds the two factors of the term at a position, or the term alone.
  function_ref<SmallVector<Value, 2>(Value position)> read;
  /// The format of each factor.
  ArrayRef<FormatAttr> formats;
  /// The same for their blocks' scales, if the unit takes those.
  function_ref<SmallVector<Value, 2>(Value position)> readScales = {};
  ArrayRef<FormatAttr> scaleFormats = {};
};

/// Refuses a unit that cannot be computed exactly on such factors.
LogicalResult checkUnit(SiteBuilder &rounder, const Accumulator &unit,
                        ArrayRef<FormatAttr> factors);

/// Adds the terms at the positions from `begin` up to `end` to `sum`, which is
/// a `!fmt.float` of the unit's format. Unless `isWhole`, their number may not
/// be a multiple of what the unit takes at a time.
Value emitUnitSum(SiteBuilder &rounder, const Accumulator &unit, Terms terms,
                  Value begin, Value end, bool isWhole, Value sum);

/// Builds a loop that carries `inits` through `body`.
SmallVector<Value>
buildLoop(ImplicitLocOpBuilder &builder, Value begin, Value end, int64_t step,
          ValueRange inits,
          function_ref<SmallVector<Value>(Value, ValueRange)> body);

/// Builds a loop that carries `init` through `body`, once for each run of
/// `size` positions. Unless `isWhole`, the last run may be short.
Value buildRuns(ImplicitLocOpBuilder &builder, Value begin, Value end,
                int64_t size, bool isWhole, Value init,
                function_ref<Value(Value begin, Value end, Value)> body);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_UNITS_H
