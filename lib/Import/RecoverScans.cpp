//===- RecoverScans.cpp - From padded windows to scans --------------------===//

#include "Builders.h"
#include "fmt-mlir/Dialect/Constants.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Import/Passes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_RECOVERSCANSPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Whether `op` adds, multiplies or the like, with only neutral elements in its
/// initial value and in the padding.
static bool reducesWithNeutralPadding(linalg::GenericOp op, tensor::PadOp pad) {
  Block &body = *op.getBody();
  Operation &combiner = body.front();
  if (body.getOperations().size() != 2 || combiner.getNumOperands() != 2 ||
      !llvm::equal(body.back().getOperands(), combiner.getResults()) ||
      !llvm::is_contained(combiner.getOperands(), body.getArgument(0)) ||
      !llvm::is_contained(combiner.getOperands(), body.getArgument(2)) ||
      !isa<arith::AddFOp, arith::MulFOp, arith::MaximumFOp, arith::MinimumFOp,
           arith::AddIOp, arith::MulIOp, arith::MaxSIOp, arith::MinSIOp,
           arith::MaxUIOp, arith::MinUIOp, arith::AndIOp, arith::OrIOp>(
          combiner) ||
      !combiner.getResult(0).getType().isIntOrFloat())
    return false;
  std::optional<TypedAttr> neutral = arith::getNeutralElement(&combiner);
  Value padding = pad.getConstantPaddingValue();
  return neutral && padding && findConstant(padding) == *neutral &&
         findConstant(op.getOutputs().front()) == *neutral;
}

/// The dimension along which `op` slides a window, as wide as the result, that
/// its last loop runs through.
static std::optional<int64_t> findSlidingDim(linalg::GenericOp op) {
  int64_t rank = getTensorType(op.getResult(0)).getRank();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  AffineMap all = AffineMap::getMultiDimIdentityMap(rank + 1, op.getContext());
  if (op.getNumLoops() != rank + 1 || maps[2] != all.dropResult(rank) ||
      maps[1] != all.getSliceMap(rank, 1))
    return std::nullopt;
  for (int64_t dim = 0; dim < rank; ++dim) {
    AffineExpr position = all.getResult(dim);
    if (maps[0] == maps[2].dropResult(dim).insertResult(
                       position + all.getResult(rank), dim) &&
        op.getShape(&op->getOpOperand(1)).front() ==
            getTensorType(op.getResult(0)).getDimSize(dim))
      return dim;
  }
  return std::nullopt;
}

static void recoverScan(linalg::GenericOp op) {
  if (op.getNumDpsInputs() != 2 || op.getNumResults() != 1 ||
      op.getNumReductionLoops() != 1 || !op.hasPureTensorSemantics())
    return;
  auto pad = op.getInputs().front().getDefiningOp<tensor::PadOp>();
  if (!pad || pad.getSourceType() != op.getResult(0).getType() ||
      !pad.getSourceType().hasStaticShape() ||
      !reducesWithNeutralPadding(op, pad))
    return;
  std::optional<int64_t> dim = findSlidingDim(op);
  if (!dim)
    return;
  int64_t last = pad.getSourceType().getDimSize(*dim) - 1;
  SmallVector<int64_t> none(pad.getSourceType().getRank(), 0), full = none;
  full[*dim] = last;
  auto pads = [&](ArrayRef<int64_t> low, ArrayRef<int64_t> high) {
    return pad.getStaticLow() == low && pad.getStaticHigh() == high;
  };
  bool isReversed = pads(none, full);
  if (!isReversed && !pads(full, none))
    return;

  // The first step reads its own element of the result, which is neutral.
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto step = [&](ValueRange indices, ValueRange state) {
    auto at = [&](Value index) {
      if (isReversed)
        index =
            arith::SubIOp::create(builder, buildIndex(builder, last), index);
      return withElement(indices, *dim, index);
    };
    Value one = buildIndex(builder, 1);
    Value previous = arith::SubIOp::create(
        builder, arith::MaxSIOp::create(builder, indices[*dim], one), one);
    Value sum = read(builder, state.front(), at(previous));
    Values here = at(indices[*dim]);
    Value term = read(builder, pad.getSource(), here);
    return writeEach(builder,
                     applyBlock(builder, *op.getBody(), {term, Value(), sum}),
                     state, here);
  };
  Value scan = buildNest(builder, buildSizes(builder, pad.getSource()),
                         op.getOutputs(), step)
                   .front();
  mark::Scan::set(scan.getDefiningOp(), builder.getI64IntegerAttr(last + 1));
  op.getResult(0).replaceAllUsesWith(scan);
  op->erase();
}

namespace {
struct RecoverScansPass : fmt::impl::RecoverScansPassBase<RecoverScansPass> {
  void runOnOperation() override { getOperation().walk(recoverScan); }
};
} // namespace
