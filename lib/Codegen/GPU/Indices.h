//===- Indices.h - Arithmetic on sizes and positions ------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_INDICES_H
#define FMT_MLIR_LIB_CODEGEN_GPU_INDICES_H

#include "fmt-mlir/Dialect/Expr.h"

namespace mlir::fmt {

/// What a dynamic size is taken for, where that only decides speed.
inline constexpr int64_t kAssumedSize = 256;

/// The number of points in `sizes`, with that guess.
double estimatePoints(ArrayRef<int64_t> sizes);

/// i32 if that holds every position in `domain` with room for padding, as a GPU
/// divides it faster. Else i64.
Type getPositionType(Builder &builder, ArrayRef<int64_t> domain);

/// Takes an integer that is not negative.
Expr toIndex(Expr position);

// These fold their constants. All numbers have one type, and none is negative.

Value emitProduct(ImplicitLocOpBuilder &builder, ValueRange factors, Type type);
Value emitCeilDiv(ImplicitLocOpBuilder &builder, Value size, int64_t divisor);

/// The indices of the row-major `position` in `sizes`. The first takes all that
/// is left, however large.
SmallVector<Value> emitDigits(ImplicitLocOpBuilder &builder, Value position,
                              ValueRange sizes);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_INDICES_H
