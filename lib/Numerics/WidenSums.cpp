//===- WidenSums.cpp - JAX's sums of narrow floats ------------------------===//
//
// StableHLO's lowering accumulates in the type of the result, where 1,024 ones
// of bf16 add up to 256. On a CPU, XLA does that only in short sums. It runs
// contractions in f32, and long sums as trees, which f32 comes closest to.
// This comes after emulation, and leaves alone whatever rounds inside an op.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Numerics/Expand.h"

#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_WIDENSUMSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Whether `root` adds or multiplies values of `type`, and does nothing else
/// with them.
static bool onlyAccumulates(Operation *root, Type type) {
  auto hasType = [&](Type other) {
    return getElementTypeOrSelf(other) == type;
  };
  bool accumulates = false;
  WalkResult result = root->walk([&](Operation *op) {
    if (op == root || (llvm::none_of(op->getOperandTypes(), hasType) &&
                       llvm::none_of(op->getResultTypes(), hasType)))
      return WalkResult::advance();
    accumulates |= isa<arith::AddFOp, arith::MulFOp>(op);
    bool widens = isa<arith::ExtFOp, arith::SIToFPOp, arith::UIToFPOp>(op) &&
                  hasType(op->getResult(0).getType());
    return WalkResult(success(
        widens || isa<arith::AddFOp, arith::MulFOp, linalg::YieldOp, scf::ForOp,
                      scf::YieldOp, tensor::ExtractOp, tensor::InsertOp>(op)));
  });
  return accumulates && !result.wasInterrupted();
}

static bool needsWideSum(Operation *op) {
  constexpr int64_t kLongestScan = 16, kLongestReduction = 32;
  if (auto length = mark::Scan::get(op))
    return length.getValue().sgt(kLongestScan);
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || structured.getNumReductionLoops() == 0)
    return false;
  Block *body = structured.getBlock();
  if (!body->getOps<arith::MulFOp>().empty() &&
      !body->getOps<arith::AddFOp>().empty())
    return true;
  SmallVector<unsigned> dims;
  structured.getReductionDims(dims);
  SmallVector<int64_t> sizes = structured.getStaticLoopRanges();
  return llvm::any_of(dims, [&](unsigned dim) {
    return ShapedType::isDynamic(sizes[dim]) || sizes[dim] > kLongestReduction;
  });
}

static void widenSum(Operation *root) {
  Value result = root->getResult(0);
  Type resultType = result.getType(), narrow = getElementTypeOrSelf(result);
  ImplicitLocOpBuilder builder(root->getLoc(), root);
  Type wide = builder.getF32Type();

  DenseMap<Value, Value> widened;
  root->walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      if (getElementTypeOrSelf(value) != narrow ||
          root->isAncestor(value.getParentBlock()->getParentOp()))
        continue;
      Value &replacement = widened[value];
      if (!replacement)
        replacement = arith::ExtFOp::create(
            builder, withElementType(value.getType(), wide), value);
      operand.set(replacement);
    }
  });
  replaceElementTypes(
      root, [&](Type type) { return type == narrow ? wide : Type(); });

  builder.setInsertionPointAfter(root);
  auto rounded = arith::TruncFOp::create(builder, resultType, result);
  result.replaceAllUsesExcept(rounded, rounded);
}

void fmt::widenSums(ModuleOp module) {
  if (!isFromJax(module))
    return;
  module.walk([](Operation *op) {
    if (op->getNumResults() != 1 || !needsWideSum(op))
      return;
    auto type = dyn_cast<FloatType>(getElementTypeOrSelf(op->getResult(0)));
    if (type && type.getWidth() < 32 && onlyAccumulates(op, type))
      widenSum(op);
  });
}

namespace {
struct WidenSumsPass : fmt::impl::WidenSumsPassBase<WidenSumsPass> {
  void runOnOperation() override { widenSums(getOperation()); }
};
} // namespace
