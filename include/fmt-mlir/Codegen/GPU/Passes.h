//===- Passes.h - The back end for NVIDIA's GPUs ----------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_GPU_PASSES_H
#define FMT_MLIR_CODEGEN_GPU_PASSES_H

#include "fmt-mlir/Codegen/CPU/Passes.h"

namespace mlir::fmt {

#define GEN_PASS_DECL
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"

/// Adds the passes of `fmt-to-gpu`. The CPU of `options` is the host's.
void buildToGpuPipeline(OpPassManager &passes,
                        const ToCpuPassOptions &options = {});

/// Registers that pipeline and the passes that only the GPU has.
void registerGpuPasses();

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_GPU_PASSES_H
