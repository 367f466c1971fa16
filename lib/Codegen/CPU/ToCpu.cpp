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

void fmt::buildKernelsPipeline(OpPassManager &passes,
                               const ToCpuPassOptions &options) {
  passes.addPass(createCpuSelectTargetPass({.cpu = options.cpu,
                                            .counters = options.counters,
                                            .histogram = options.histogram}));
  passes.addPass(createIsolateEntryPass());
  buildNumericsPipeline(passes, {.counters = options.counters,
                                 .shiftBias = options.shiftBias,
                                 .passCodes = true,
                                 .varyLayout = options.varyLayout});

  passes.addPass(createFormKernelsPass());
  passes.addPass(createResolveSizesPass());
  passes.addPass(createMarkPreparedPass());
  passes.addPass(createFuseKernelsPass());
}

void fmt::buildCpuKernelsPipeline(OpPassManager &passes,
                                  const ToCpuPassOptions &options) {
  buildKernelsPipeline(passes, options);
  passes.addPass(createCpuPackOperandsPass());
  passes.addPass(createNarrowPreparedPass());
}

void fmt::buildCpuCodePipeline(OpPassManager &passes) {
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

void fmt::buildToCpuPipeline(OpPassManager &passes,
                             const ToCpuPassOptions &options) {
  buildCpuKernelsPipeline(passes, options);
  buildCpuCodePipeline(passes);
}

std::unique_ptr<Pass> fmt::createToCpuPass(const ToCpuPassOptions &options) {
  return wrapPipeline("fmt-to-cpu", [&](OpPassManager &passes) {
    buildToCpuPipeline(passes, options);
  });
}

std::unique_ptr<Pass> fmt::createToCpuPass() { return createToCpuPass({}); }

void fmt::registerToCpuPass() {
  static PassPipelineRegistration<BackEndFlags> registration(
      "fmt-to-cpu", "Compile a model to fused, vectorised and threaded kernels",
      [](OpPassManager &passes, const BackEndFlags &flags) {
        buildToCpuPipeline(passes, flags.get());
      });
}

void fmt::registerCpuPasses() {
  registerCpuStepPasses();
  registerToCpuPass();
}
