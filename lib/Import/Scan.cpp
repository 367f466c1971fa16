//===- Scan.cpp - Import cumulative ops -----------------------------------===//
//
// A scan becomes loops in which each element of the result is computed from the
// one before it.
//
//===----------------------------------------------------------------------===//

#include "ForeignOp.h"
#include "Steps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

//===----------------------------------------------------------------------===//
// Windows over a padded tensor
//===----------------------------------------------------------------------===//

/// The constant that a scalar is, or that fills a tensor, or null.
static Attribute findConstant(Value value) {
  while (true) {
    Attribute constant;
    if (matchPattern(value, m_Constant(&constant))) {
      auto splat = dyn_cast<SplatElementsAttr>(constant);
      return splat ? splat.getSplatValue<Attribute>() : constant;
    }
    if (auto extract = value.getDefiningOp<tensor::ExtractOp>()) {
      value = extract.getTensor();
      continue;
    }
    // A fill or a broadcast.
    auto op = value.getDefiningOp<linalg::LinalgOp>();
    if (!op || op->getNumResults() != 1 || op.getNumReductionLoops() != 0 ||
        !op.getIndexingMapsArray().back().isPermutation())
      return {};
    value = op.getBlock()->getTerminator()->getOperand(0);
    if (auto argument = dyn_cast<BlockArgument>(value);
        argument && argument.getOwner() == op.getBlock())
      value = op.getMatchingOpOperand(argument)->get();
  }
}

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
  Integers none(pad.getSourceType().getRank(), 0), full = none;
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

void fmt::recoverScans(ModuleOp module) { module.walk(recoverScan); }

//===----------------------------------------------------------------------===//
// torch-mlir
//===----------------------------------------------------------------------===//

/// The results are the scan, and its last element along the dimension. An
/// exclusive scan starts from the third operand.
static FailureOr<Values> rewriteTorchScan(ImplicitLocOpBuilder &builder,
                                          ForeignOp op) {
  if (failed(op.expect(3, 2, 1)))
    return failure();
  Value input = op->getOperand(0), start = op->getOperand(2);
  Type element = getElementTypeOrSelf(input);
  FailureOr<int64_t> dim = op.getDimension(0);
  if (failed(dim) ||
      failed(op.expectScalarRegion(0, {element, element}, element)))
    return failure();
  auto inclusive = dyn_cast_if_present<BoolAttr>(op.get("inclusive"));
  if (!inclusive)
    return op.emitError() << "'inclusive' is missing";
  Integers lineShape(getTensorType(input).getShape());
  lineShape.erase(lineShape.begin() + *dim);
  if (failed(verifyCompatibleShape(input.getType(),
                                   op->getOperand(1).getType())) ||
      failed(verifyCompatibleShape(lineShape, getTensorType(start).getShape())))
    return op.emitError() << "the shapes of its operands ("
                          << op->getOperandTypes() << ") do not fit";

  auto step = [&](ValueRange here, ValueRange state) {
    Values line = withoutElement(here, *dim);
    Value first = inclusive.getValue() ? read(builder, input, here)
                                       : read(builder, state[1], line);
    Value isLater = arith::CmpIOp::create(builder, arith::CmpIPredicate::ne,
                                          here[*dim], buildIndex(builder, 0));
    Values sum = buildIf(builder, isLater, first, [&] {
      Values before = withElement(
          here, *dim,
          arith::SubIOp::create(builder, here[*dim], buildIndex(builder, 1)));
      Value previous = read(builder, state[0], before);
      Value term = inclusive.getValue() ? first : read(builder, input, before);
      return applyBlock(builder, op.getBlock(0), {previous, term});
    });
    Values scanned = writeEach(builder, sum, state[0], here);
    return join(scanned, writeEach(builder, sum, state[1], line));
  };
  return buildNest(builder, buildSizes(builder, input),
                   op->getOperands().drop_front(), step);
}

void fmt::addScanRewrites(ForeignRewrites &rewrites) {
  rewrites["tm_tensor.scan"] = rewriteTorchScan;
}
