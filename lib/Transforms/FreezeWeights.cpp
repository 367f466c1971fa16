//===- FreezeWeights.cpp - Weights that do not change ---------------------===//

#include "Roles.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Transforms/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_FREEZEWEIGHTSPASS
#include "fmt-mlir/Transforms/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
struct FreezeWeightsPass : fmt::impl::FreezeWeightsPassBase<FreezeWeightsPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getEntryFunction(getOperation());
    if (failed(entry))
      return signalPassFailure();
    Roles roles(getOperation());
    for (BlockArgument argument : entry->getArguments())
      if (roles.isWeight(argument) && isa<TensorType>(argument.getType()))
        mark::Frozen::setOnArgument(*entry, argument.getArgNumber(),
                                    UnitAttr::get(&getContext()));
  }
};
} // namespace
