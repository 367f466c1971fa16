//===- Passes.h - The CPU back end ------------------------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_CPU_PASSES_H
#define FMT_MLIR_CODEGEN_CPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::fmt {

#define GEN_PASS_DECL
#include "fmt-mlir/Codegen/CPU/Passes.h.inc"

struct ToCpuPassOptions {
  /// LLVM's name of the CPU to compile for.
  std::string cpu = "host";
  /// Whether to count at each site.
  bool counters = true;
  /// Whether to also count the exponents that arrive there.
  bool histogram = false;
  /// Whether each call can raise the bias of every format.
  bool shiftBias = false;
};

/// Adds the passes of `fmt-to-cpu`.
void buildToCpuPipeline(OpPassManager &passes,
                        const ToCpuPassOptions &options = {});

/// That pipeline as one pass.
std::unique_ptr<Pass> createToCpuPass();
std::unique_ptr<Pass> createToCpuPass(const ToCpuPassOptions &options);
void registerToCpuPass();

/// Registers the pipeline and the passes that only the CPU has.
void registerCpuPasses();

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_CPU_PASSES_H
