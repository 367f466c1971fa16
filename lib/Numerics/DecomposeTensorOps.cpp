//===- DecomposeTensorOps.cpp - Ops without code of their own -------------===//

#include "Checker.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_DECOMPOSETENSOROPSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Upstream's lowering finds a group's dynamic size by dividing by its others.
static void reshapeIfAmbiguous(RewriterBase &rewriter,
                               tensor::ExpandShapeOp op) {
  auto isAmbiguous = [&](const ReassociationIndices &group) {
    return llvm::count_if(group, [&](int64_t dim) {
             return op.getType().getDimSize(dim) <= 0;
           }) > 1;
  };
  if (llvm::none_of(op.getReassociationIndices(), isAmbiguous))
    return;
  Value shape = tensor::FromElementsOp::create(
      rewriter, op.getLoc(),
      getValueOrCreateConstantIndexOp(rewriter, op.getLoc(),
                                      op.getMixedOutputShape()));
  rewriter.replaceOpWithNewOp<tensor::ReshapeOp>(op, op.getType(), op.getSrc(),
                                                 shape);
}

/// Upstream's lowering always pads, and knows no zero of a `!fmt.float`.
static void providePadding(OpBuilder &builder, linalg::PackOp op) {
  Type element = op.getSourceType().getElementType();
  if (isa<FmtFloatType>(element) && !op.getPaddingValue())
    op.getPaddingValueMutable().assign(
        createZero(builder, op.getLoc(), element));
}

/// The tensors that one condition chooses between may differ in size.
static void branchIfDynamic(RewriterBase &rewriter, arith::SelectOp op) {
  auto type = dyn_cast<TensorType>(op.getType());
  if (!type || type.hasStaticShape() ||
      isa<TensorType>(op.getCondition().getType()))
    return;
  auto yield = [](Value value) {
    return [value](OpBuilder &builder, Location loc) {
      scf::YieldOp::create(builder, loc, value);
    };
  };
  rewriter.replaceOpWithNewOp<scf::IfOp>(op, op.getCondition(),
                                         yield(op.getTrueValue()),
                                         yield(op.getFalseValue()));
}

static void decompose(RewriterBase &rewriter, Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>))
    return;
  rewriter.setInsertionPoint(op);
  Location loc = op->getLoc();
  auto fill = [&](Value element, ValueRange dynamicSizes) {
    Value empty = tensor::EmptyOp::create(
        rewriter, loc, op->getResult(0).getType(), dynamicSizes);
    rewriter.replaceOpWithNewOp<linalg::FillOp>(op, element, empty);
  };
  // What cannot be rewritten is left to bufferization.
  TypeSwitch<Operation *>(op)
      .Case<tensor::GenerateOp, tensor::PadOp>([&](auto op) {
        (void)linalg::rewriteInDestinationPassingStyle(rewriter, op);
      })
      .Case<tensor::ConcatOp, linalg::SoftmaxOp>([&](auto op) {
        if (auto results = op.decomposeOperation(rewriter); succeeded(results))
          rewriter.replaceOp(op, *results);
      })
      .Case([&](tensor::ExpandShapeOp op) { reshapeIfAmbiguous(rewriter, op); })
      .Case([&](arith::SelectOp op) { branchIfDynamic(rewriter, op); })
      .Case([&](tensor::ReshapeOp op) {
        // Upstream's lowering takes no other type of shape.
        auto type = op.getShape().getType().clone(rewriter.getIndexType());
        if (type != op.getShape().getType())
          op.getShapeMutable().set(
              arith::IndexCastOp::create(rewriter, loc, type, op.getShape()));
      })
      .Case([&](linalg::PackOp op) {
        providePadding(rewriter, op);
        if (auto parts = linalg::lowerPack(rewriter, op);
            succeeded(parts) && parts->padOp)
          decompose(rewriter, parts->padOp);
      })
      .Case(
          [&](linalg::UnPackOp op) { (void)linalg::lowerUnPack(rewriter, op); })
      .Case([&](tensor::BitcastOp op) {
        rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, op.getType(),
                                                      op.getSource());
      })
      .Case([&](tensor::SplatOp op) {
        fill(op.getInput(), op.getDynamicSizes());
      })
      .Case([&](arith::ConstantOp op) {
        auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
        if (splat && isa<TensorType>(op.getType()) &&
            splat.getElementType().isIntOrIndexOrFloat())
          fill(arith::ConstantOp::create(rewriter, loc,
                                         splat.getSplatValue<TypedAttr>()),
               {});
      });
}

/// The ops that replace these no longer tell whether their sizes agreed.
static void checkSizes(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<tensor::ConcatOp, tensor::PadOp, linalg::PackOp, linalg::UnPackOp>(
          [](auto op) { Checker(op).check(op); });
}

/// Upstream's rewrites may start a slice without elements at the end of its
/// tensor, which upstream's verifier refuses.
static void removeIfBeyondEnd(RewriterBase &rewriter, Operation *op) {
  auto isBeyond = [](auto slice, ShapedType whole) {
    return !verifyInBoundsSlice(whole.getShape(), slice.getStaticOffsets(),
                                slice.getStaticSizes(),
                                slice.getStaticStrides())
                .isValid;
  };
  rewriter.setInsertionPoint(op);
  if (auto insert = dyn_cast<tensor::InsertSliceOp>(op);
      insert && isBeyond(insert, insert.getDestType()))
    rewriter.replaceOp(op, insert.getDest());
  else if (auto extract = dyn_cast<tensor::ExtractSliceOp>(op);
           extract && isBeyond(extract, extract.getSourceType()))
    rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, extract.getType(),
                                                 extract.getSizes());
}

namespace {
struct DecomposeTensorOpsPass
    : fmt::impl::DecomposeTensorOpsPassBase<DecomposeTensorOpsPass> {
  void runOnOperation() override {
    getOperation().walk(checkSizes);
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) { decompose(rewriter, op); });
    getOperation().walk(
        [&](Operation *op) { removeIfBeyondEnd(rewriter, op); });
  }
};
} // namespace
