//===- Import.cpp - The fmt-import pipeline -------------------------------===//

#include "fmt-mlir/Dialect/Pipeline.h"
#include "fmt-mlir/Import/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_REGISTRATION
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;

void fmt::buildImportPipeline(OpPassManager &passes) {
  passes.addPass(createDropCallbacksPass());
  passes.addPass(createInlineCallsPass());
  passes.addPass(createRepairTosaPass());
  passes.addPass(createLowerTosaPass());
  passes.addPass(createLoadResourcesPass());
  passes.addPass(createRepairUnsignedProductsPass());
  passes.addPass(createMakeSignlessPass());
  passes.addPass(createRewriteForeignOpsPass());
  passes.addPass(createSerializeLoopsPass());
  passes.addPass(createScalarizeBodiesPass());
  // What is dead would hide a scan, and a scan leaves its padding dead.
  passes.addPass(createEraseDeadOpsPass());
  passes.addPass(createRecoverScansPass());
  passes.addPass(createEraseDeadOpsPass());
  passes.addPass(createDropFastMathPass());
}

std::unique_ptr<Pass> fmt::createImportPass() {
  return wrapPipeline("fmt-import", buildImportPipeline);
}

void fmt::registerImportPass() {
  static PassPipelineRegistration<> registration(
      "fmt-import", "Turn an exported model into plain linalg without calls",
      buildImportPipeline);
}

void fmt::registerImportPasses() {
  registerImportStepPasses();
  registerImportPass();
}
