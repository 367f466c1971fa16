//===- ThreadCode.h - A kernel's code, for several points -------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_THREADCODE_H
#define FMT_MLIR_LIB_CODEGEN_GPU_THREADCODE_H

#include "fmt-mlir/Dialect/Dialects.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fmt {

/// Copies ops of a kernel for all points of one thread. What several points
/// compute from the same operands is emitted once. They share a loop or a
/// branch if they agree on how it runs, and each keeps its own values in it.
class ThreadCode {
public:
  struct Point {
    /// From the kernel's values to the thread's. A buffer becomes a pointer.
    IRMapping values;
    /// False where the point only repeats another, to fill a tile, and must not
    /// count. Null means true.
    Value isReal;
  };

  ThreadCode(ImplicitLocOpBuilder &builder, SmallVector<Point, 0> points)
      : builder(builder), points(std::move(points)) {}

  /// The point of `first`, and `width` - 1 more in which `along` goes up by 1.
  /// Each access in `wide` then takes them at once.
  ThreadCode(ImplicitLocOpBuilder &builder, const IRMapping &first, Value along,
             int64_t width, ArrayRef<Operation *> wide);

  void emit(Operation *op);

  /// Each of `values` at each point, with the points innermost.
  SmallVector<Value> get(ValueRange values) const;
  void set(ValueRange values, ValueRange replacements);

  ArrayRef<Point> getPoints() const { return points; }

  /// Emits a loop of the one point in rounds of kWide steps. Each of `loads`
  /// takes the elements of a round at once.
  void emitInRounds(scf::ForOp loop, ArrayRef<Operation *> loads);

  /// May take a loop over, and then returns true.
  function_ref<bool(scf::ForOp)> emitSpecialLoop;

private:
  bool agreeOn(ValueRange values) const;
  void emitBody(Block &block);
  void emitShared(scf::ForOp loop);
  void emitShared(scf::IfOp branch);
  SmallVector<Value> loadWide(Operation *load);
  void emitWide(Operation *access);
  void emitCounted(Operation *op);
  void emitApart(Operation *op);
  void emitDistinct(Operation *op);
  SmallVector<Value> emitIfReal(Value isReal, TypeRange types,
                                function_ref<ValueRange()> body);

  ImplicitLocOpBuilder &builder;
  SmallVector<Point, 0> points;
  ArrayRef<Operation *> wide;
};

/// Between scalars and a vector of them. One scalar stays as it is.
Value packLanes(ImplicitLocOpBuilder &builder, ValueRange lanes);
SmallVector<Value> unpackLanes(ImplicitLocOpBuilder &builder, Value packed);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_THREADCODE_H
