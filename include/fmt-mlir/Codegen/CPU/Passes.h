//===- Passes.h - The CPU back end ------------------------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_CPU_PASSES_H
#define FMT_MLIR_CODEGEN_CPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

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
  /// Whether each call gives the layout of every format.
  bool varyLayout = false;
};

/// Those options as the pipelines of both back ends take them.
struct BackEndFlags : PassPipelineOptions<BackEndFlags> {
  using Desc = llvm::cl::desc;
  Option<std::string> cpu{*this, "cpu",
                          Desc("LLVM's name of the CPU to compile for"),
                          llvm::cl::init("host")};
  Option<bool> counters{*this, "counters", Desc("Count at each site"),
                        llvm::cl::init(true)};
  Option<bool> histogram{
      *this, "histogram",
      Desc("Also count the exponents that arrive at each site")};
  Option<bool> shiftBias{*this, "shift-bias",
                         Desc("Let each call raise the bias of every format")};
  Option<bool> varyLayout{
      *this, "vary-layout",
      Desc("Let each call choose the exponent, mantissa and bias")};

  ToCpuPassOptions get() const {
    return {cpu, counters, histogram, shiftBias, varyLayout};
  }
};

/// Adds the passes with which both back ends start, up to fused kernels.
void buildKernelsPipeline(OpPassManager &passes,
                          const ToCpuPassOptions &options);

/// Adds the passes of `fmt-to-cpu`.
void buildToCpuPipeline(OpPassManager &passes,
                        const ToCpuPassOptions &options = {});

/// Its two halves, between which `fmt-split-prepared` can run.
void buildCpuKernelsPipeline(OpPassManager &passes,
                             const ToCpuPassOptions &options);
void buildCpuCodePipeline(OpPassManager &passes);

/// That pipeline as one pass.
std::unique_ptr<Pass> createToCpuPass();
std::unique_ptr<Pass> createToCpuPass(const ToCpuPassOptions &options);
void registerToCpuPass();

/// Registers the pipeline and the passes that only the CPU has.
void registerCpuPasses();

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_CPU_PASSES_H
