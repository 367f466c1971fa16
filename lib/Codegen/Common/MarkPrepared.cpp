//===- MarkPrepared.cpp - Kernels that need to run only once --------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SetOperations.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_MARKPREPAREDPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Whether `op` gives the same tensors, in memory of one size, or the same
/// scalars whenever its operands are the same.
static bool isRepeatable(Operation &op) {
  if (auto kernel = dyn_cast<KernelOp>(op))
    return kernel.hasPureTensorSemantics() &&
           ShapedType::isStaticShape(kernel.getDomain()) &&
           !anyOp(kernel, llvm::IsaPred<memref::LoadOp>);
  // Both parts of a program may repeat it, and neither may fail in it.
  return op.getNumRegions() == 0 && isPure(&op) && !hasEffects(&op) &&
         !isa<tensor::ExtractOp>(op);
}

static void markPrepared(func::FuncOp entry) {
  DenseSet<Value> known;
  known.insert_range(llvm::make_filter_range(entry.getArguments(), isPrepared));
  if (known.empty())
    return;
  for (Operation &op : entry.front().without_terminator()) {
    SetVector<Value> used(llvm::from_range, op.getOperands());
    getUsedValuesDefinedAbove(op.getRegions(), used);
    if (!isRepeatable(op) || !llvm::set_is_subset(used, known))
      continue;
    known.insert_range(op.getResults());
    if (isa<KernelOp>(op))
      mark::Prepared::set(&op);
  }
}

namespace {
struct MarkPreparedPass : fmt::impl::MarkPreparedPassBase<MarkPreparedPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry))
      return signalPassFailure();
    markPrepared(*entry);
  }
};
} // namespace
