//===- GatherScalars.cpp - Scalar code in one place -----------------------===//

#include "fmt-mlir/Codegen/Common/Buffers.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUGATHERSCALARSPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static void inlineKernel(KernelOp kernel) {
  IRRewriter rewriter(kernel);
  Operation *yield = kernel.getBody()->getTerminator();
  rewriter.inlineBlockBefore(kernel.getBody(), kernel);
  Value zero = arith::ConstantIndexOp::create(rewriter, kernel.getLoc(), 0);
  for (auto [value, output] :
       llvm::zip_equal(yield->getOperands(), kernel.getOutputs()))
    memref::StoreOp::create(
        rewriter, kernel.getLoc(), value, output,
        SmallVector<Value>(cast<MemRefType>(output.getType()).getRank(), zero));
  yield->erase();
  kernel.erase();
}

/// Whether `op` is harmless before the checks that come earlier.
static bool mayRunEarly(Operation *op) {
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return getStaticBytes(alloc.getType()).value_or(INT64_MAX) <= 8;
  return !op->hasTrait<OpTrait::IsTerminator>() && isScalarCode(op) &&
         !anyOp(op, llvm::IsaPred<cf::AssertOp, LoopLikeOpInterface>);
}

static void gather(Block &block) {
  // What has moved. A buffer leaves this set once an op that stays has used it.
  DenseSet<Value> early;
  Operation *firstLate = nullptr;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    auto takesLate = [&](Operation *inner) {
      return llvm::any_of(inner->getOperands(), [&](Value operand) {
        return !early.contains(operand) &&
               (isa<BaseMemRefType>(operand.getType()) ||
                (isa<OpResult>(operand) && operand.getParentBlock() == &block));
      });
    };
    if (mayRunEarly(&op) && !anyOp(&op, takesLate)) {
      early.insert_range(op.getResults());
      if (firstLate)
        op.moveBefore(firstLate);
      continue;
    }
    firstLate = firstLate ? firstLate : &op;
    op.walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (isa<BaseMemRefType>(operand.getType()))
          early.erase(operand);
    });
    if (!isa<KernelOp, scf::ForallOp>(op) && !isScalarCode(&op))
      for (Region &region : op.getRegions())
        llvm::for_each(region, gather);
  }
}

namespace {
struct GpuGatherScalarsPass
    : fmt::impl::GpuGatherScalarsPassBase<GpuGatherScalarsPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry) || failed(verifyBufferized(*entry)))
      return signalPassFailure();
    for (KernelOp kernel : collectKernels(*entry))
      if (kernel.getIndices().empty() && kernel.getNumResults() == 0 &&
          !hasLoops(kernel))
        inlineKernel(kernel);
    gather(entry->front());
  }
};
} // namespace
