//===- SumBuilder.h - A sum, as its accumulator adds it ---------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_SUMBUILDER_H
#define FMT_MLIR_LIB_TRANSFORMS_SUMBUILDER_H

#include "Accumulate.h"
#include "fmt-mlir/Dialect/ExplicitLoops.h"
#include "fmt-mlir/Dialect/Expr.h"

namespace mlir::fmt {

/// Whether ExplicitLoops can rewrite `op`.
bool hasExplicitForm(Operation *op);

class SumBuilder {
public:
  SumBuilder(SiteBuilder &rounder, linalg::LinalgOp op, Sum sum,
             Accumulator accumulator, ArrayRef<ScaledInput> scaled);

  /// Finds the formats of the factors, and the unit for them.
  LogicalResult resolve(const ModelOp &model);
  Operation *build();
  const Accumulator &getAccumulator() const { return accumulator; }

private:
  SmallVector<Value, 2> readFactors(ValueRange point);
  Value addTerm(ValueRange point, Value running);
  Value addRange(Value begin, Value end, Value running);
  Value addAll(Value initial);
  LogicalResult checkRescale(const ModelOp &model);
  Value readScale(const ScaledInput &input, Value position);
  Expr addElements(Value begin, Value end);
  Expr addBlocks();
  Expr applyTensorScales(Expr total);
  Value buildZero(const Format &format);
  bool isMultipleOf(int64_t size) const;

  SiteBuilder &rounder;
  linalg::LinalgOp op;
  Sum sum;
  Accumulator accumulator;
  ExplicitLoops loops;
  SmallVector<FormatAttr, 2> factorFormats;
  OpFoldResult length;
  /// The inputs that have a scale for each block, with any that has tiles last.
  SmallVector<const ScaledInput *, 2> blocked;
  SmallVector<Value> tensorScales;
  /// With `rescale`: how many terms share their scales, or 0 for all of them.
  int64_t run = 0;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_SUMBUILDER_H
