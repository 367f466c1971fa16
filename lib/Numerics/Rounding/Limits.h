//===- Limits.h - The numbers that a rounding needs -------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_NUMERICS_ROUNDING_LIMITS_H
#define FMT_MLIR_LIB_NUMERICS_ROUNDING_LIMITS_H

#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Format/Layout.h"

namespace mlir::fmt {

/// A format's limits, as bits of the type that it is rounded in. They are
/// constants, or follow from a layout that is known only at run time.
class Limits {
public:
  using Operand = Expr::Operand;

  /// `bits` are those of the value to round. `layout` may be null.
  Limits(const FloatSpec &spec, FloatLayout type, Expr bits, Expr layout);

  bool vary() const { return static_cast<bool>(layout); }

  /// How many bits a value of the normal range loses, and a mask of those.
  Operand getShift() const;
  Operand getMask() const;
  /// The exponent field of the lowest normal binade.
  Operand getLowestField() const;
  Operand getMax() const;
  /// Each gives the bits of its value, less `less`.
  Operand getMinNormal(int less = 0) const;
  Operand getMinPositive(int less = 0) const;

private:
  Expr read(LayoutField field) const;

  const FloatSpec &spec;
  FloatLayout type;
  Expr layout;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_NUMERICS_ROUNDING_LIMITS_H
