//===- ScalarizeBodies.cpp - From tensors of rank 0 to scalars ------------===//
//
// StableHLO's lowering computes the bodies of reductions on tensors of rank 0.
//
//===----------------------------------------------------------------------===//

#include "Builders.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Import/Passes.h"
#include "mlir/IR/Matchers.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_SCALARIZEBODIESPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static bool hasRankZero(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.getRank() == 0;
}

/// The element of a tensor of rank 0, if it can be had without reading memory.
static Value findElement(OpBuilder &builder, Value tensor) {
  if (auto elements = tensor.getDefiningOp<tensor::FromElementsOp>())
    return elements.getElements().front();
  DenseElementsAttr constant;
  if (matchPattern(tensor, m_Constant(&constant)) &&
      constant.getElementType().isIntOrIndexOrFloat())
    return arith::ConstantOp::create(builder, tensor.getLoc(),
                                     constant.getSplatValue<TypedAttr>());
  return {};
}

static void scalarize(tensor::ExtractOp op) {
  if (!hasRankZero(op.getTensor()))
    return;
  OpBuilder builder(op);
  if (Value element = findElement(builder, op.getTensor())) {
    op.replaceAllUsesWith(element);
    op.erase();
  }
}

/// Replaces a linalg op that has no loops with its body.
static void scalarize(linalg::LinalgOp op) {
  if (op.getNumLoops() != 0 || !op.hasPureTensorSemantics() ||
      llvm::any_of(op->getOperands(), [](Value operand) {
        return isa<ShapedType>(operand.getType()) && !hasRankZero(operand);
      }))
    return;

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    Value element = operand->get();
    if (hasRankZero(element)) {
      Value found = findElement(builder, element);
      element = found ? found : read(builder, element, {});
    }
    op.getMatchingBlockArgument(operand).replaceAllUsesWith(element);
  }
  Block &body = *op.getBlock();
  for (Operation &inner : llvm::make_early_inc_range(body.without_terminator()))
    inner.moveBefore(op);
  for (auto [result, yielded] :
       llvm::zip_equal(op->getResults(), body.back().getOperands()))
    result.replaceAllUsesWith(
        tensor::FromElementsOp::create(builder, result.getType(), yielded));
  op->erase();
}

static void scalarizeBodies(ModuleOp module) {
  module.walk<WalkOrder::PreOrder>([](Operation *owner) {
    if (!isa<linalg::LinalgOp>(owner) && !mark::Reduction::isOn(owner) &&
        !mark::Move::isOn(owner))
      return WalkResult::advance();
    for (Region &region : owner->getRegions())
      region.walk([](Operation *op) {
        if (auto extract = dyn_cast<tensor::ExtractOp>(op))
          scalarize(extract);
        else if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
          scalarize(linalgOp);
      });
    return WalkResult::skip();
  });
}

namespace {
struct ScalarizeBodiesPass
    : fmt::impl::ScalarizeBodiesPassBase<ScalarizeBodiesPass> {
  void runOnOperation() override { scalarizeBodies(getOperation()); }
};
} // namespace
