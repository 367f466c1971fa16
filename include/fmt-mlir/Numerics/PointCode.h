//===- PointCode.h - A linalg op, one point at a time -----------*- C++ -*-===//

#ifndef FMT_MLIR_NUMERICS_POINTCODE_H
#define FMT_MLIR_NUMERICS_POINTCODE_H

#include "fmt-mlir/Dialect/ExplicitLoops.h"

namespace mlir::fmt {

/// Writes the explicit form of a linalg op for a kernel: without `affine`, and
/// with `fmt.once` on the reads that it holds for.
class PointCode : public ExplicitLoops {
public:
  /// Whether the op's points can be computed apart, on scalars.
  static bool isSupported(linalg::LinalgOp op);

  PointCode(OpBuilder &builder, linalg::LinalgOp op);

  /// As ExplicitLoops::create, with the op's own element types.
  linalg::GenericOp create(function_ref<Values()> body);

  /// Creates the generic that reduces in index order.
  linalg::GenericOp createInOrder();

  /// Whether the op reads each element of `input` exactly once.
  bool isReadOnce(OpOperand &input);

  // For use inside of `body`.

  Values readInits();
  Values step(ValueRange point, ValueRange carried);

private:
  OpBuilder &builder;
  linalg::LinalgOp op;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_NUMERICS_POINTCODE_H
