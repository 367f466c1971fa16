//===- Checker.h - Asserting that an op is defined --------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_NUMERICS_CHECKER_H
#define FMT_MLIR_LIB_NUMERICS_CHECKER_H

#include "fmt-mlir/Dialect/Dialects.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::fmt {

/// Collects the conditions under which one op is defined.
class Checker {
public:
  explicit Checker(Operation *op) : builder(op->getLoc(), op) {}

  void check(tensor::ExtractOp op);
  void check(tensor::InsertOp op);
  void check(tensor::CastOp op);
  void check(tensor::ExpandShapeOp op);
  void check(tensor::ReshapeOp op);
  void check(tensor::DimOp op);
  void check(scf::ForOp op);
  void check(tensor::ConcatOp op);
  void check(tensor::PadOp op);
  void check(linalg::PackOp op);
  void check(linalg::UnPackOp op);
  void checkSlice(OffsetSizeAndStrideOpInterface op, Value whole, Value part);
  void checkDivision(Operation *op, bool isSigned);

private:
  template <typename PackOrUnpack>
  void checkTiles(PackOrUnpack op, Value plain, Value tiled, bool pads);
  Value get(OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), value);
  }
  Value getSize(Value tensor, size_t dim) {
    return builder.createOrFold<tensor::DimOp>(tensor, dim);
  }
  Value compare(arith::CmpIPredicate predicate, Value lhs, Value rhs) {
    return builder.createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
  }
  void require(Value condition) {
    holds = holds ? builder.createOrFold<arith::AndIOp>(holds, condition)
                  : condition;
  }
  void requireEqual(Value lhs, Value rhs) {
    require(compare(arith::CmpIPredicate::eq, lhs, rhs));
  }
  /// Requires `size` to be that of `type`, if the type states one.
  void requireStated(ShapedType type, unsigned dim, Value size) {
    if (!type.isDynamicDim(dim))
      requireEqual(size, get(builder.getIndexAttr(type.getDimSize(dim))));
  }
  /// Requires that the product does not wrap around.
  Value multiply(Value lhs, Value rhs);
  Value multiplyBySize(Value product, Value size) {
    require(
        compare(arith::CmpIPredicate::sge, size, get(builder.getIndexAttr(0))));
    return multiply(product, size);
  }
  void requireInside(Value tensor, ValueRange indices);
  /// Returns whether there was anything to assert.
  bool emitAssert(StringRef message);

  ImplicitLocOpBuilder builder;
  Value holds;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_NUMERICS_CHECKER_H
