//===- DropPositions.cpp - A maximum without its position -----------------===//

#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_DROPPOSITIONSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;

static bool hasUnusedPosition(linalg::GenericOp op) {
  return op.getNumResults() == 2 && op.getNumReductionLoops() > 0 &&
         op.getResult(1).use_empty() &&
         op.getRegionOutputArgs().back().hasOneUse() &&
         getElementTypeOrSelf(op.getResult(1)).isInteger() &&
         isa_and_present<arith::MaximumFOp, arith::MinimumFOp>(
             op.getBody()->back().getOperand(0).getDefiningOp());
}

namespace {
struct DropPositionsPass : fmt::impl::DropPositionsPassBase<DropPositionsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](linalg::GenericOp op) {
      if (!hasUnusedPosition(op))
        return;
      op.getBody()->back().setOperand(1, op.getRegionOutputArgs().back());
      (void)runRegionDCE(rewriter, op.getRegion());
      rewriter.setInsertionPoint(op);
      (void)linalg::deduplicateOperandsAndRemoveDeadResults(
          rewriter, op, /*removeOutputs=*/true);
    });
  }
};
} // namespace
