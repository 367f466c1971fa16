//===- ToCpu.cpp - The fmt-to-cpu pipeline --------------------------------===//

#include "fmt-mlir/Codegen/CPU/Passes.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/Pipeline.h"
#include "fmt-mlir/Numerics/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_REGISTRATION
#include "fmt-mlir/Codegen/CPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

void fmt::buildToCpuPipeline(OpPassManager &passes,
                             const ToCpuPassOptions &options) {
  passes.addPass(createCpuSelectTargetPass({.cpu = options.cpu,
                                            .counters = options.counters,
                                            .histogram = options.histogram}));
  passes.addPass(createIsolateEntryPass());
  buildNumericsPipeline(passes, {.counters = options.counters,
                                 .shiftBias = options.shiftBias,
                                 .passCodes = true});

  passes.addPass(createFormKernelsPass());
  passes.addPass(createResolveSizesPass());
  passes.addPass(createFuseKernelsPass());
  passes.addPass(createCpuPackOperandsPass());
  passes.addPass(createBufferizePass());
  passes.addPass(createPlanMemoryPass());
  passes.addPass(createLocateAssertionsPass());
  passes.addPass(createOutlineKernelsPass());
  passes.addPass(createInlineFunctionsPass());

  passes.addPass(createCpuCallRuntimePass());
  passes.addPass(createCpuVectorizePass());
  passes.addPass(createCpuEmitEntryPass());
  passes.addPass(createCpuToLLVMPass());
}

std::unique_ptr<Pass> fmt::createToCpuPass(const ToCpuPassOptions &options) {
  return wrapPipeline("fmt-to-cpu", [&](OpPassManager &passes) {
    buildToCpuPipeline(passes, options);
  });
}

std::unique_ptr<Pass> fmt::createToCpuPass() { return createToCpuPass({}); }

namespace {
struct ToCpuFlags : PassPipelineOptions<ToCpuFlags> {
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
};
} // namespace

void fmt::registerToCpuPass() {
  static PassPipelineRegistration<ToCpuFlags> registration(
      "fmt-to-cpu", "Compile a model to fused, vectorised and threaded kernels",
      [](OpPassManager &passes, const ToCpuFlags &flags) {
        buildToCpuPipeline(passes, {flags.cpu, flags.counters, flags.histogram,
                                    flags.shiftBias});
      });
}

void fmt::registerCpuPasses() {
  registerCpuStepPasses();
  registerToCpuPass();
}
