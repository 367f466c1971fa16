//===- Slopes.h - How values change across a kernel's points ----*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_COMMON_SLOPES_H
#define FMT_MLIR_CODEGEN_COMMON_SLOPES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::fmt {

/// For each value in a kernel's body and each dimension: how much the value
/// grows with one step in that dimension. A slope of 0 lets lanes or rows share
/// one scalar, and an address with slope 1 is a contiguous vector.
class Slopes {
public:
  /// The slope of what changes in no known way.
  static constexpr int64_t kVarying = ShapedType::kDynamic;
  using PerDim = SmallVector<int64_t, 8>;

  /// Each of `indices` is a dimension.
  Slopes(Block &body, ValueRange indices);

  PerDim get(Value value) const;
  int64_t get(Value value, unsigned dim) const;

  /// The slopes of the row-major position of `indices` in `shape`.
  PerDim getPosition(ValueRange indices, ArrayRef<int64_t> shape) const;

  /// Whether the body computes the same if `outer` stays 0 and `inner` runs on
  /// beyond its `innerSize`.
  bool canCollapse(unsigned outer, unsigned inner, int64_t innerSize) const;

private:
  void visit(Block &block, const PerDim &guard);
  PerDim compute(Operation &op, const PerDim &guard);
  void addDependencies(PerDim &slopes, ValueRange values) const;

  Block &body;
  unsigned rank;
  DenseMap<Value, PerDim> known;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_COMMON_SLOPES_H
