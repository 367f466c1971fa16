//===- Probes.h - Tests for infinities and NaNs, as IR ----------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CONVERSION_PROBES_H
#define FMT_MLIR_LIB_CONVERSION_PROBES_H

#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fmt {

/// Whether `type` is a scalar or a tensor of builtin floats or `!fmt.float`.
bool holdsFloats(Type type);

/// Emits the counting of scalar floats in one row of counters.
class Probes {
public:
  Probes(ImplicitLocOpBuilder &builder, int64_t row)
      : builder(builder), row(row) {}

  /// The worst among `values`, as an i32: 0 if finite, 1 if infinite, 2 if NaN.
  Expr classify(ValueRange values);

  /// Counts `result` if it is of a worse class than its operands.
  void countMade(Value result, Value classOfOperands);
  void countGiven(Value result);

  /// Counts `result` unless it is finite, or one of the infinite `masks`.
  void soundAlarm(Value result, ValueRange masks);

  /// Calls `probe` on the elements of `value`, and of `others` that have its
  /// shape. The value's users then take a copy, with which the probe fuses.
  void forEachElement(Value value, ValueRange others,
                      function_ref<void(ValueRange)> probe);

  /// A tensor with the worst class that goes into each element of `result`.
  Value classifyTerms(linalg::GenericOp reduction, OpResult result);

  /// A scalar of any float type, in f32 or f64.
  Expr widen(Value value);
  void tally(Expr happens, unsigned column);

private:
  ImplicitLocOpBuilder &builder;
  int64_t row;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CONVERSION_PROBES_H
