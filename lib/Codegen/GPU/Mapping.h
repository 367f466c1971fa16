//===- Mapping.h - From the points of a kernel to threads -------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_MAPPING_H
#define FMT_MLIR_LIB_CODEGEN_GPU_MAPPING_H

#include "Accesses.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fmt {

/// One way to run a kernel. `sizes` are those of its domain, in the type that
/// getPositionType gives.
class Mapping {
public:
  virtual ~Mapping() = default;

  /// In a block: a multiple of two warps, and at most kMaxThreads.
  virtual int64_t getNumThreads() const = 0;

  /// Emits code for the host.
  virtual Value emitNumBlocks(ImplicitLocOpBuilder &builder,
                              ValueRange sizes) const = 0;

  /// Emits the code of a thread into `function`. `captures` maps the kernel's
  /// arguments after its indices.
  virtual void emitBody(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp function,
                        const IRMapping &captures, ValueRange sizes) const = 0;

  /// For `fmt.schedule`.
  virtual std::string describe() const = 0;
};

/// Each thread takes a few points on its own.
std::unique_ptr<Mapping> mapPoints(KernelFuncOp kernel,
                                   const Alignment &alignment);

/// Each block takes a tile of a contraction. Null if `kernel` is none.
std::unique_ptr<Mapping> mapTiles(KernelFuncOp kernel,
                                  const Alignment &alignment);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_MAPPING_H
