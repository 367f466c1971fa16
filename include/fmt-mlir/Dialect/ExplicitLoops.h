//===- ExplicitLoops.h - Reductions with a fixed order ----------*- C++ -*-===//
//
// A linalg reduction promises no order. The form built here does: it is an
// all-parallel linalg.generic without inputs, whose body reads with
// tensor.extract and reduces in scf.for loops. Accumulator models are written
// in it, and fmt-to-cpu vectorises it.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_DIALECT_EXPLICITLOOPS_H
#define FMT_MLIR_DIALECT_EXPLICITLOOPS_H

#include "fmt-mlir/Dialect/Marks.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fmt {

/// Builds the explicit form of one linalg op on tensors. The dimensions that
/// index its results are parallel. The others are reduced, first one outermost.
class ExplicitLoops {
public:
  using Values = SmallVector<Value>;

  /// Whether every result has one element for each parallel point.
  static bool isSupported(linalg::LinalgOp op);

  /// Emits the loops' sizes, and asserts that dynamic ones agree. `builder`
  /// must stand where the operands of `op` are visible; it builds everything.
  ExplicitLoops(OpBuilder &builder, linalg::LinalgOp op);

  ArrayRef<unsigned> getReductionDims() const { return reductionDims; }
  SmallVector<OpFoldResult> getReductionSizes() const;

  /// The number of terms in each reduction. Call it outside of `create`.
  OpFoldResult getReductionLength();

  /// Creates the generic. Its results have the op's shapes and `elementTypes`,
  /// and `body` computes their elements at one parallel point.
  linalg::GenericOp create(TypeRange elementTypes, function_ref<Values()> body);

  // The rest is for use inside of `body`. A `point` has one index, within
  // bounds, for each reduction dimension.

  /// Loops over all points in index order, carrying `inits` through `step`.
  Values buildNest(ValueRange inits,
                   function_ref<Values(ValueRange point, ValueRange carried)>);

  /// The point that comes at `position` in index order.
  Values delinearize(Value position);

  /// The element of `operand`, or of a `substitute` of the same shape. An
  /// initial value needs no point.
  Value read(OpOperand &operand, ValueRange point = {}, Value substitute = {});

  /// Maps the body's arguments: inputs to their elements at `point`, and
  /// outputs to `carried`. Unused arguments are not read.
  IRMapping bindArguments(ValueRange point, ValueRange carried);

  /// Clones the op's body, apart from ops whose results `mapping` already has,
  /// and returns what it yields.
  Values cloneBody(ValueRange point, IRMapping &mapping);

private:
  Values getIndices(ValueRange point) const;

  OpBuilder &builder;
  linalg::LinalgOp op;
  SmallVector<unsigned> parallelDims, reductionDims;
  SmallVector<OpFoldResult> sizes;
  Values parallelPoint;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_EXPLICITLOOPS_H
