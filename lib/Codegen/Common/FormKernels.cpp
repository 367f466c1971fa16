//===- FormKernels.cpp - From structured ops to kernels -------------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/LoopSizes.h"
#include "fmt-mlir/Numerics/PointCode.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_FORMKERNELSPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Checks the sizes of an op that is no kernel. Bufferization assumes that an
/// output which the body does not read is overwritten whole, so one that may
/// not be gets a copy of its own.
static void prepareForPlainLoops(linalg::LinalgOp op) {
  OpBuilder builder(op);
  emitLoopSizes(builder, op);
  for (OpOperand &init : op.getDpsInitsMutable())
    if (!op.payloadUsesValueFromOperand(&init) &&
        !op.getMatchingIndexingMap(&init).isPermutation())
      init.set(bufferization::AllocTensorOp::create(
          builder, op.getLoc(), cast<RankedTensorType>(init.get().getType()),
          ValueRange(), /*copy=*/init.get()));
}

/// Whether `op` has the form of a kernel already, as an ordered sum has.
static bool isExplicit(linalg::LinalgOp op) {
  if (!isa<linalg::GenericOp>(op) || op.getNumDpsInputs() != 0 ||
      op->getNumResults() != 1)
    return false;
  OpOperand *init = op.getDpsInitOperand(0);
  return init->get().getDefiningOp<tensor::EmptyOp>() &&
         init->get().hasOneUse() && !op.payloadUsesValueFromOperand(init) &&
         op.getMatchingIndexingMap(init).isPermutation();
}

static void formKernel(RewriterBase &rewriter, linalg::LinalgOp op) {
  rewriter.setInsertionPoint(op);
  if (!isExplicit(op)) {
    linalg::GenericOp generic = PointCode(rewriter, op).createInOrder();
    rewriter.replaceOp(op, generic);
    op = generic;
    rewriter.setInsertionPoint(op);
  }
  auto kernel = KernelOp::create(rewriter, op.getLoc(), op.getDpsInits(),
                                 op.getIndexingMapsArray());
  Block *body = kernel.getBody();
  body->getOperations().splice(body->end(), op.getBlock()->getOperations());
  kernel.walk([&](linalg::IndexOp index) {
    rewriter.replaceOp(index, kernel.getIndices()[index.getDim()]);
  });
  rewriter.setInsertionPointToEnd(body);
  rewriter.replaceOpWithNewOp<YieldOp>(&body->back(),
                                       body->back().getOperands());
  rewriter.replaceOp(op, kernel);
  dropUnitDims(kernel);
}

namespace {
struct FormKernelsPass : fmt::impl::FormKernelsPassBase<FormKernelsPass> {
  void runOnOperation() override {
    SmallVector<linalg::LinalgOp> ops;
    getOperation().walk([&](linalg::LinalgOp op) {
      if (PointCode::isSupported(op))
        ops.push_back(op);
      else if (op.hasPureTensorSemantics())
        prepareForPlainLoops(op);
    });
    IRRewriter rewriter(&getContext());
    for (linalg::LinalgOp op : ops)
      formKernel(rewriter, op);
  }
};
} // namespace
