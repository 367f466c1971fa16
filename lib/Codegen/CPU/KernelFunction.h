//===- KernelFunction.h - The function for a kernel's tiles -----*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_CPU_KERNELFUNCTION_H
#define FMT_MLIR_LIB_CODEGEN_CPU_KERNELFUNCTION_H

#include "Schedule.h"
#include "fmt-mlir/Codegen/CPU/Externals.h"

namespace mlir::fmt {

/// A kernel's body on its own. Its arguments are an index for each dimension,
/// and then the scalars and flat memrefs that it uses. Its sites are numbered
/// from 0.
struct PointFunction {
  Block &body;
  unsigned numSites;
  const Slopes &slopes;
  const Schedule &schedule;
};

/// Emits a FmtKernel. Its slots hold the arguments after the indices, the
/// numbers of the sites, and the dynamic sizes.
LLVM::LLVMFuncOp emitKernelFunction(const PointFunction &point, StringRef name,
                                    bool histogram, Externals &externals);

/// The number of tiles along each dimension.
SmallVector<Value> emitTileCounts(ImplicitLocOpBuilder &builder,
                                  const Schedule &schedule,
                                  ValueRange dynamicSizes);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_CPU_KERNELFUNCTION_H
