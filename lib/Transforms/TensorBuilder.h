//===- TensorBuilder.h - Whole-tensor ops of emulation ----------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_TENSORBUILDER_H
#define FMT_MLIR_LIB_TRANSFORMS_TENSORBUILDER_H

#include "SiteBuilder.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fmt {

/// Builds ops that a later emulation leaves alone.
class TensorBuilder {
public:
  using Values = SmallVector<Value>;
  using Sizes = SmallVector<OpFoldResult>;
  using Body = function_ref<Values(ArrayRef<Expr>)>;

  /// An input of a generic, and the loops that do not index it.
  struct Operand {
    Value tensor;
    SmallVector<int64_t> droppedLoops = {};
  };

  explicit TensorBuilder(SiteBuilder &rounder) : rounder(rounder) {}

  template <typename Op, typename... Arguments>
  Op create(Arguments &&...arguments) {
    Op op = Op::create(rounder, std::forward<Arguments>(arguments)...);
    mark::Emulated::set(op);
    return op;
  }

  Sizes getSizes(Value tensor);
  Expr getIndex(OpFoldResult index);
  /// The element at `indices`, which are in bounds.
  Expr extract(Value tensor, ValueRange indices);
  /// The point that the body of a generic with `rank` loops is at.
  Values getPoint(size_t rank);

  /// `body` takes an element of each input.
  Values map(ArrayRef<Operand> inputs, const Sizes &sizes, TypeRange types,
             Body body);
  Value fill(const Sizes &sizes, Type type, Expr::Operand number);

  /// Folds `dims` of `tensor` into values of `type`, which start as `initial`.
  Value reduce(Value tensor, ArrayRef<int64_t> dims, Type type,
               Expr::Operand initial,
               function_ref<Expr(Expr element, Expr running)> step);

  /// The bits of the largest magnitude along `dims`, among which NaN is
  /// largest. `tensor` holds floats, or such bits.
  Value findLargest(Value tensor, ArrayRef<int64_t> dims);
  Value findLargest(Value tensor);

  /// Makes two dimensions of `dim`, of which the second has the size `inner`.
  Value split(Value tensor, int64_t dim, int64_t inner);
  /// Makes one dimension of `dim` and the next.
  Value join(Value tensor, int64_t dim);
  Value transpose(Value tensor, ArrayRef<int64_t> permutation);

  SiteBuilder &rounder;

private:
  Values buildGeneric(ArrayRef<Operand> inputs, ValueRange outputs,
                      ArrayRef<int64_t> reduced, size_t numLoops, Body body);
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_TENSORBUILDER_H
