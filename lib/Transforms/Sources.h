//===- Sources.h - Which values are already rounded -------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_SOURCES_H
#define FMT_MLIR_LIB_TRANSFORMS_SOURCES_H

#include "fmt-mlir/Dialect/FmtTypes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::fmt {

/// Where the elements of a value come from, behind all ops that only move or
/// choose them.
struct Sources {
  /// `notKept` is a choice point that is known to round, or null.
  explicit Sources(Value value, IntegerAttr notKept = nullptr);

  /// Whether every element is a value of `spec`, apart from its sign, because
  /// it was rounded to those values or is an infinite or NaN constant.
  bool areIn(const FloatSpec &spec) const;

  /// A format that is known to hold every element, or null.
  FormatAttr getFormat() const;

  bool areConstant() const { return !hasOthers && formats.empty(); }
  bool areNonFiniteConstants() const;

  /// The formats of earlier roundings.
  SmallVector<FormatAttr> formats;
  SmallVector<arith::ConstantOp> constants;
  /// Whether there is any other source. The rest is then incomplete.
  bool hasOthers = false;
  /// Whether an element may be negated on its way.
  bool areNegated = false;
  /// Whether one may lose its sign.
  bool areAbsolute = false;
};

/// The values whose elements `value` takes, unless it can have new ones.
std::optional<SmallVector<Value>> getEarlierValues(Value value);

/// The elements of a float constant, or null if its data is not at hand.
DenseFPElementsAttr getElements(arith::ConstantOp constant);

/// Calls `visit` on each of `elements`, but only once for a splat.
void forEachElement(DenseFPElementsAttr elements,
                    function_ref<void(const APFloat &)> visit);

/// Whether `test` holds for every element of `constant`.
bool allElements(arith::ConstantOp constant, function_ref<bool(double)> test);

/// The exact value of any float of at most 64 bits.
double toDouble(APFloat value);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_SOURCES_H
