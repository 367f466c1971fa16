//===- Accesses.h - The loads and stores of a kernel ------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_ACCESSES_H
#define FMT_MLIR_LIB_CODEGEN_GPU_ACCESSES_H

#include "fmt-mlir/Dialect/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::fmt {

/// How many neighbouring elements a wide load or store takes.
inline constexpr int64_t kWide = 4;

/// The buffer that `op` loads from or stores to, or null.
Value getBuffer(Operation *op);
ValueRange getIndices(Operation *access);

/// The ops inside `scope` on which `values` depend, each after its own sources.
/// An op with regions stands for all that is in them.
SmallVector<Operation *> collectSources(ValueRange values, Operation *scope);

/// Tells where the accesses of one kernel are aligned, in all of its launches.
class Alignment {
public:
  Alignment(KernelFuncOp kernel, ArrayRef<LaunchOp> launches);

  /// Whether `access` can be wide where `along`, an index or a loop's counter,
  /// has taken a multiple of kWide steps.
  bool allowsWide(Operation *access, Value along) const;

  /// Whether `load` can be wide over the steps of the loop that it stands in.
  bool allowsWideInLoop(memref::LoadOp load) const;

private:
  /// Of the start of each buffer. LLVM is not told, as it would widen a load of
  /// a buffer's last three elements to four.
  DenseMap<Value, int64_t> bytes;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_ACCESSES_H
