//===- Lower.cpp - The fmt-lower pipeline ---------------------------------===//

#include "fmt-mlir/Conversion/Passes.h"
#include "fmt-mlir/Dialect/Pipeline.h"
#include "fmt-mlir/Numerics/Passes.h"

using namespace mlir;

void fmt::buildLowerPipeline(OpPassManager &passes) {
  buildNumericsPipeline(passes);
  passes.addPass(createToUpstreamPass());
}

std::unique_ptr<Pass> fmt::createLowerPass() {
  return wrapPipeline("fmt-lower", buildLowerPipeline);
}

void fmt::registerLowerPass() {
  static PassPipelineRegistration<> registration(
      "fmt-lower", "Lower the fmt dialect to upstream dialects",
      buildLowerPipeline);
}

void fmt::registerConversionPasses() {
  registerNumericsPasses();
  registerConversionStepPasses();
  registerLowerPass();
}
