//===- RewriteForeignOps.cpp - Other projects' ops as upstream's ----------===//

#include "ForeignOps/ForeignOp.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Import/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_REWRITEFOREIGNOPSPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Whether `op` ends a block of a foreign op, whose rewrite consumes it.
static bool isForeignTerminator(Operation *op) {
  StringRef name = op->getName().stripDialect();
  return (name == "return" || name == "yield") && op->getNumResults() == 0 &&
         !op->getNextNode() && !op->getParentOp()->isRegistered();
}

static LogicalResult rewrite(ForeignOp op, const ForeignRewrites &rewrites) {
  auto found = rewrites.find(op->getName().getStringRef());
  if (found == rewrites.end() && op.get("algorithm"))
    return op.emitError()
           << "it names an algorithm; leave out JAX's "
              "precision=, and state that arithmetic in a policy";
  if (found == rewrites.end())
    return op.emitError() << "the op is not supported; lower it to linalg when "
                             "exporting, or keep it out of the emulated code";
  for (TypeRange types :
       {TypeRange(op->getOperandTypes()), TypeRange(op->getResultTypes())})
    for (Type type : types)
      if (!isa<RankedTensorType>(type))
        return op.emitError() << "expected ranked tensors, but got " << type;
  for (Region &region : op->getRegions())
    if (!region.hasOneBlock() || region.front().empty() ||
        !isForeignTerminator(&region.front().back()))
      return op.emitError() << "expected each region to be one block that ends "
                               "in its dialect's terminator";

  ImplicitLocOpBuilder builder(op->getLoc(), op.getOperation());
  FailureOr<Values> results = found->second(builder, op);
  if (failed(results))
    return failure();
  if (!llvm::equal(TypeRange(ValueRange(*results)), op->getResultTypes()))
    return op.emitError() << "expected the results ("
                          << TypeRange(ValueRange(*results))
                          << "), but it has (" << op->getResultTypes() << ")";
  op->replaceAllUsesWith(*results);
  op->erase();
  return success();
}

static LogicalResult rewriteForeignOps(ModuleOp module) {
  ForeignRewrites rewrites;
  addControlFlowRewrites(rewrites);
  addElementwiseRewrites(rewrites);
  addPoolingRewrites(rewrites);
  addReduceRewrites(rewrites);
  addScanRewrites(rewrites);
  addScatterRewrites(rewrites);
  addSortRewrites(rewrites);

  Operation *strayReturn = nullptr;
  // Inner ops come first, so the regions that a rewrite copies are finished.
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    if (op->isRegistered() || isForeignTerminator(op))
      return WalkResult::advance();
    // This ends a function that only a custom call can name, and an error
    // there says more.
    if (op->getName().getStringRef() == "stablehlo.return" &&
        isa<func::FuncOp>(op->getParentOp())) {
      strayReturn = op;
      return WalkResult::advance();
    }
    return rewrite(ForeignOp(op), rewrites);
  });
  if (result.wasInterrupted())
    return failure();
  return strayReturn ? rewrite(ForeignOp(strayReturn), rewrites) : success();
}

namespace {
struct RewriteForeignOpsPass
    : fmt::impl::RewriteForeignOpsPassBase<RewriteForeignOpsPass> {
  void runOnOperation() override {
    if (failed(rewriteForeignOps(getOperation())))
      signalPassFailure();
  }
};
} // namespace
