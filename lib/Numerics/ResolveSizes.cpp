//===- ResolveSizes.cpp - Sizes from where memory is asked for ------------===//

#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_RESOLVESIZESPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Takes the size from where a result's memory is asked for, so that the op
/// that computes the result has one user less.
static void resolveSize(tensor::DimOp op) {
  std::optional<int64_t> dim = op.getConstantIndex();
  if (!dim || !op.getSource().getType().hasRank() || *dim < 0 ||
      *dim >= op.getSource().getType().getRank())
    return;
  Value source = op.getSource();
  while (auto producer = source.getDefiningOp<DestinationStyleOpInterface>())
    source = producer.getTiedOpOperand(cast<OpResult>(source))->get();
  OpBuilder builder(op);
  if (auto parent = op->getParentOfType<linalg::LinalgOp>();
      parent && !parent->isAncestor(source.getParentBlock()->getParentOp()))
    builder.setInsertionPoint(parent);
  auto empty = source.getDefiningOp<tensor::EmptyOp>();
  op.replaceAllUsesWith(getValueOrCreateConstantIndexOp(
      builder, op.getLoc(),
      empty ? empty.getMixedSizes()[*dim]
            : tensor::getMixedSize(builder, op.getLoc(), source, *dim)));
  op.erase();
}

namespace {
struct ResolveSizesPass : fmt::impl::ResolveSizesPassBase<ResolveSizesPass> {
  void runOnOperation() override { getOperation().walk(resolveSize); }
};
} // namespace
