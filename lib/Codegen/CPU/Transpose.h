//===- Transpose.h - Columns of memory as vectors ---------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_CPU_TRANSPOSE_H
#define FMT_MLIR_LIB_CODEGEN_CPU_TRANSPOSE_H

#include "fmt-mlir/Codegen/CPU/Externals.h"

namespace mlir::fmt {

/// Reads a square of `width` rows of 32-bit elements, which start at `source`
/// and are `stride` elements apart, and writes its columns to the array of
/// vectors at `target`. That takes a fraction of the time of as many gathers.
void emitTransposition(ImplicitLocOpBuilder &builder, Value source,
                       int64_t stride, Value target, int width,
                       Externals &externals);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_CPU_TRANSPOSE_H
