//===- ToGpu.cpp - The fmt-to-gpu pipeline --------------------------------===//

#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Numerics/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_REGISTRATION
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

void fmt::buildToGpuPipeline(OpPassManager &passes,
                             const ToCpuPassOptions &options) {
  buildKernelsPipeline(passes, options);
  passes.addPass(createGpuMatchNaNsPass());
  passes.addPass(createGpuExpandOpsPass());
  passes.addPass(createBufferizePass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createGpuParallelizeLoopsPass());
  passes.addPass(createGpuGatherScalarsPass());
  passes.addPass(createGpuMoveScalarsPass());
  passes.addPass(createPlanMemoryPass());
  passes.addPass(createLocateAssertionsPass());
  passes.addPass(createOutlineKernelsPass());
  passes.addPass(createGpuFlattenKernelsPass());

  passes.addPass(createCpuCallRuntimePass());
  passes.addPass(createGpuDistributePass());
  passes.addPass(createGpuCountPass());
  passes.addPass(createGpuToNVVMPass());
  passes.addPass(createGpuCallDriverPass());
  passes.addPass(createCpuEmitEntryPass());
  passes.addPass(createCpuToLLVMPass());
}

void fmt::registerGpuPasses() {
  registerGpuStepPasses();
  static PassPipelineRegistration<BackEndFlags> registration(
      "fmt-to-gpu",
      "Compile a model to kernels for NVIDIA's GPUs, and the code that "
      "launches them",
      [](OpPassManager &passes, const BackEndFlags &flags) {
        buildToGpuPipeline(passes, flags.get());
      });
}
