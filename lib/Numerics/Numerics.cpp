//===- Numerics.cpp - The fmt-numerics pipeline ---------------------------===//

#include "fmt-mlir/Numerics/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_REGISTRATION
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;

void fmt::buildNumericsPipeline(OpPassManager &passes,
                                const NumericsOptions &options) {
  if (options.shiftBias || options.varyLayout)
    passes.addPass(createVerifyBiasShiftPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createRemoveEdgesPass());
  passes.addPass(createZeroUnwrittenPass());
  passes.addPass(createWidenSumsPass());
  passes.addPass(createDecomposeTensorOpsPass());
  passes.addPass(createMoveIntoBodiesPass());
  passes.addPass(createWidenNarrowFloatsPass({.passCodes = options.passCodes}));
  // Widening adds conversions of whole tensors.
  passes.addPass(createMoveIntoBodiesPass());
  passes.addPass(createDefineIntegersPass());
  passes.addPass(createExpandRoundingsPass());
  if (options.shiftBias)
    passes.addPass(createShiftBiasPass());
  if (options.varyLayout)
    passes.addPass(createVaryLayoutPass());
  if (!options.counters)
    passes.addPass(createDropCountsPass());
  passes.addPass(createExpandFunctionsPass());
  passes.addPass(createInsertChecksPass());
  // Only a body without sizes and affine ops can be given an order.
  passes.addPass(createResolveSizesPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createDropPositionsPass());
  passes.addPass(createOrderSumsPass());
}

void fmt::registerNumericsPasses() {
  registerNumericsStepPasses();
  static PassPipelineRegistration<> registration(
      "fmt-numerics", "Decide every bit of a model's results, for any back end",
      [](OpPassManager &passes) { buildNumericsPipeline(passes); });
}
