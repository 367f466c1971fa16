//===- Pipeline.cpp - A pipeline as one pass ------------------------------===//

#include "fmt-mlir/Dialect/Pipeline.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace {
struct PipelinePass : PassWrapper<PipelinePass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PipelinePass)

  explicit PipelinePass(StringRef argument) : argument(argument) {}

  StringRef getArgument() const override { return argument; }
  StringRef getName() const override { return argument; }
  void getDependentDialects(DialectRegistry &registry) const override {
    passes.getDependentDialects(registry);
  }
  void runOnOperation() override {
    if (failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

  StringRef argument;
  OpPassManager passes{ModuleOp::getOperationName()};
};
} // namespace

std::unique_ptr<Pass>
fmt::wrapPipeline(StringLiteral argument,
                  function_ref<void(OpPassManager &)> build) {
  auto pass = std::make_unique<PipelinePass>(argument);
  build(pass->passes);
  return pass;
}
