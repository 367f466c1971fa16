//===- Reduce.cpp - Import reductions -------------------------------------===//

#include "ForeignOp.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

/// StableHLO's own lowering leaves those of no elements or no dimensions.
static FailureOr<Values> rewriteReduce(ImplicitLocOpBuilder &builder,
                                       ForeignOp op) {
  size_t count = std::max(1U, op->getNumResults());
  if (failed(op.expect(2 * count, count, 1)))
    return failure();
  ValueRange inputs = op->getOperands().take_front(count),
             starts = op->getOperands().take_back(count);
  FailureOr<Integers> dims = op.getIntegers(op.get("dimensions"), "dimensions");
  if (failed(dims) ||
      failed(op.expectScalarRegion(0, getElementTypes(join(starts, inputs)),
                                   getElementTypes(starts))))
    return failure();

  SmallVector<OpFoldResult> sizes;
  SmallVector<AffineExpr> kept;
  SmallVector<utils::IteratorType> iterators;
  for (auto [dim, size] : llvm::enumerate(
           tensor::getMixedSizes(builder, builder.getLoc(), inputs.front()))) {
    bool isReduced = llvm::is_contained(*dims, int64_t(dim));
    iterators.push_back(isReduced ? utils::IteratorType::reduction
                                  : utils::IteratorType::parallel);
    if (!isReduced) {
      sizes.push_back(size);
      kept.push_back(builder.getAffineDimExpr(dim));
    }
  }
  size_t rank = iterators.size();
  if (kept.size() + dims->size() != rank ||
      failed(verifyCompatibleShapes(inputs.getTypes())) ||
      llvm::any_of(starts, [](Value v) { return getTensorType(v).getRank(); }))
    return op.emitError() << "its dimensions and its operands ("
                          << op->getOperandTypes() << ") do not fit";

  Values outputs;
  for (Value start : readEach(builder, starts, {})) {
    Value empty = tensor::EmptyOp::create(builder, sizes, start.getType());
    outputs.push_back(
        linalg::FillOp::create(builder, start, empty).getResult(0));
  }
  SmallVector<AffineMap> maps(count, builder.getMultiDimIdentityMap(rank));
  maps.append(count, AffineMap::get(rank, 0, kept, builder.getContext()));
  auto combine = [&](OpBuilder &, Location, ValueRange scalars) {
    Values pairs = join(scalars.take_back(count), scalars.take_front(count));
    linalg::YieldOp::create(builder,
                            applyBlock(builder, op.getBlock(0), pairs));
  };
  return Values(
      linalg::GenericOp::create(builder, ValueRange(outputs).getTypes(), inputs,
                                outputs, maps, iterators, combine)
          .getResults());
}

void fmt::addReduceRewrites(ForeignRewrites &rewrites) {
  rewrites["stablehlo.reduce"] = rewriteReduce;
}
