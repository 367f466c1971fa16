//===- RandomBits.h - The bits that stochastic rounding draws ---*- C++ -*-===//

#ifndef FMT_MLIR_LIB_NUMERICS_ROUNDING_RANDOMBITS_H
#define FMT_MLIR_LIB_NUMERICS_ROUNDING_RANDOMBITS_H

#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include <array>

namespace mlir::fmt {

/// Emits Threefry-2x32 with 13 rounds (Salmon et al., "Parallel random numbers:
/// as easy as 1, 2, 3"). The key comes from the seed, the call number, the site
/// and the iteration of each loop around it. The counter is the element's
/// row-major position, so nothing depends on how the work is divided.
class RandomBits {
public:
  /// Adds the seed and the call number as the last arguments of `entry`, and a
  /// count of iterations to its while loops.
  explicit RandomBits(func::FuncOp entry);

  /// Emits, before `op`, one i32 for each of its elements.
  FailureOr<Expr> emit(ImplicitLocOpBuilder &builder, RoundingOpInterface op);

private:
  func::FuncOp entry;
  std::array<Value, 2> callKey;
  /// Stands in for the site of an op that has none.
  uint32_t nextUncounted = uint32_t{1} << 31;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_NUMERICS_ROUNDING_RANDOMBITS_H
