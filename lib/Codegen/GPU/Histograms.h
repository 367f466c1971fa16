//===- Histograms.h - The histograms of a kernel on a GPU -------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_HISTOGRAMS_H
#define FMT_MLIR_LIB_CODEGEN_GPU_HISTOGRAMS_H

#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::fmt {

/// A block fills the bins of its first sites in shared memory, and adds them to
/// the call's when it ends. Those of further sites it fills directly.
class Histograms {
public:
  /// Emits the code that clears the bins. The call has `numRows` of counters.
  Histograms(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp kernel,
             int64_t numSites, int64_t numRows);

  void sample(RoundOp op);

  /// All threads of a block must come here.
  void flush();

private:
  Value getBin(Expr site, Expr bin);
  void forEachSharedBin(function_ref<void(Expr number, Value address)> body);

  ImplicitLocOpBuilder &builder;
  gpu::GPUFuncOp kernel;
  int64_t numShared, firstSlot;
  Value shared;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_HISTOGRAMS_H
