//===- ExplicitLoops.cpp - Reductions with a fixed order ------------------===//

#include "fmt-mlir/Dialect/ExplicitLoops.h"

#include "fmt-mlir/Dialect/LoopSizes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::fmt;

using Values = ExplicitLoops::Values;

/// The dimensions that index `init`, if each of its elements is one point.
static std::optional<llvm::SmallBitVector> getResultDims(linalg::LinalgOp op,
                                                         OpOperand &init) {
  AffineMap map = op.getMatchingIndexingMap(&init);
  // isProjectedPermutation refuses a map with more results than dimensions.
  llvm::SmallBitVector dims(map.getNumDims());
  for (auto [expr, size] : llvm::zip(map.getResults(), op.getShape(&init))) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    if (dim && !dims.test(dim.getPosition()))
      dims.set(dim.getPosition());
    else if (expr != 0 || size != 1)
      return std::nullopt;
  }
  return dims;
}

bool ExplicitLoops::isSupported(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumDpsInits() == 0)
    return false;
  auto dims = getResultDims(op, *op.getDpsInitOperand(0));
  return dims && llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
           return getResultDims(op, init) == dims;
         });
}

ExplicitLoops::ExplicitLoops(OpBuilder &builder, linalg::LinalgOp op)
    : builder(builder), op(op), sizes(emitLoopSizes(builder, op)) {
  assert(isSupported(op));
  AffineMap resultMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  for (unsigned dim = 0; dim < sizes.size(); ++dim)
    (resultMap.isFunctionOfDim(dim) ? parallelDims : reductionDims)
        .push_back(dim);
}

SmallVector<OpFoldResult> ExplicitLoops::getReductionSizes() const {
  return llvm::map_to_vector(reductionDims,
                             [&](unsigned dim) { return sizes[dim]; });
}

OpFoldResult ExplicitLoops::getReductionLength() {
  AffineExpr product = builder.getAffineConstantExpr(1);
  for (unsigned index = 0; index < reductionDims.size(); ++index)
    product = product * builder.getAffineSymbolExpr(index);
  return affine::makeComposedFoldedAffineApply(builder, op.getLoc(), product,
                                               getReductionSizes());
}

linalg::GenericOp ExplicitLoops::create(TypeRange elementTypes,
                                        function_ref<Values()> body) {
  Location loc = op.getLoc();
  llvm::SmallBitVector reduced(sizes.size());
  for (unsigned dim : reductionDims)
    reduced.set(dim);

  Values outputs;
  SmallVector<AffineMap> maps;
  for (auto [init, element] :
       llvm::zip_equal(op.getDpsInitsMutable(), elementTypes)) {
    AffineMap map = op.getMatchingIndexingMap(&init);
    auto type = cast<RankedTensorType>(init.get().getType()).clone(element);
    Values dynamicSizes;
    for (auto [position, expr] : llvm::enumerate(map.getResults()))
      if (type.isDynamicDim(position))
        dynamicSizes.push_back(getValueOrCreateConstantIndexOp(
            builder, loc, sizes[cast<AffineDimExpr>(expr).getPosition()]));
    outputs.push_back(
        tensor::EmptyOp::create(builder, loc, type, dynamicSizes));
    maps.push_back(compressDims(map, reduced));
  }

  SmallVector<utils::IteratorType> iterators(parallelDims.size(),
                                             utils::IteratorType::parallel);
  auto generic =
      linalg::GenericOp::create(builder, loc, ValueRange(outputs).getTypes(),
                                ValueRange(), outputs, maps, iterators);
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&generic.getRegion(), {}, elementTypes,
                      SmallVector<Location>(outputs.size(), loc));
  parallelPoint.clear();
  for (unsigned dim = 0; dim < parallelDims.size(); ++dim)
    parallelPoint.push_back(linalg::IndexOp::create(builder, loc, dim));
  linalg::YieldOp::create(builder, loc, body());
  return generic;
}

Values
ExplicitLoops::buildNest(ValueRange inits,
                         function_ref<Values(ValueRange, ValueRange)> step) {
  if (reductionDims.empty())
    return step({}, inits);
  Location loc = op.getLoc();
  Values bounds =
      getValueOrCreateConstantIndexOp(builder, loc, getReductionSizes());
  Values zeros(bounds.size(), arith::ConstantIndexOp::create(builder, loc, 0));
  Values ones(bounds.size(), arith::ConstantIndexOp::create(builder, loc, 1));
  // The callback is handed this same builder.
  return scf::buildLoopNest(builder, loc, zeros, bounds, ones, inits,
                            [&](OpBuilder &, Location, ValueRange point,
                                ValueRange carried) -> scf::ValueVector {
                              return step(point, carried);
                            })
      .results;
}

Values ExplicitLoops::delinearize(Value position) {
  Location loc = op.getLoc();
  Values point(reductionDims.size());
  for (size_t index = point.size(); index-- > 1;) {
    Value size = getValueOrCreateConstantIndexOp(builder, loc,
                                                 sizes[reductionDims[index]]);
    point[index] = arith::RemUIOp::create(builder, loc, position, size);
    position = arith::DivUIOp::create(builder, loc, position, size);
  }
  if (!point.empty())
    point.front() = position;
  return point;
}

Values ExplicitLoops::getIndices(ValueRange point) const {
  Values indices(sizes.size());
  for (auto [dim, index] : llvm::zip_equal(parallelDims, parallelPoint))
    indices[dim] = index;
  for (auto [dim, index] : llvm::zip(reductionDims, point))
    indices[dim] = index;
  return indices;
}

Value ExplicitLoops::read(OpOperand &operand, ValueRange point,
                          Value substitute) {
  Value source = substitute ? substitute : operand.get();
  if (!isa<TensorType>(source.getType()))
    return source;
  Location loc = op.getLoc();
  Values loopIndices = getIndices(point), indices;
  for (AffineExpr expr : op.getMatchingIndexingMap(&operand).getResults()) {
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      indices.push_back(loopIndices[dim.getPosition()]);
    else if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      indices.push_back(
          arith::ConstantIndexOp::create(builder, loc, constant.getValue()));
    else
      indices.push_back(affine::AffineApplyOp::create(
          builder, loc, AffineMap::get(sizes.size(), 0, expr), loopIndices));
  }
  auto extract = tensor::ExtractOp::create(builder, loc, source, indices);
  mark::InBounds::set(extract);
  return extract;
}

IRMapping ExplicitLoops::bindArguments(ValueRange point, ValueRange carried) {
  IRMapping mapping;
  for (OpOperand *input : op.getDpsInputOperands())
    if (op.payloadUsesValueFromOperand(input))
      mapping.map(op.getMatchingBlockArgument(input), read(*input, point));
  // linalg.map has no arguments for its outputs in some forms.
  for (auto [argument, value] :
       llvm::zip(op.getBlock()->getArguments().drop_front(op.getNumDpsInputs()),
                 carried))
    mapping.map(argument, value);
  return mapping;
}

Values ExplicitLoops::cloneBody(ValueRange point, IRMapping &mapping) {
  Values indices = getIndices(point);
  for (Operation &original : op.getBlock()->without_terminator()) {
    if (original.getNumResults() && mapping.contains(original.getResult(0)))
      continue;
    if (auto index = dyn_cast<linalg::IndexOp>(original)) {
      mapping.map(index.getResult(), indices[index.getDim()]);
      continue;
    }
    builder.clone(original, mapping)->walk([&](linalg::IndexOp index) {
      index.replaceAllUsesWith(indices[index.getDim()]);
      index.erase();
    });
  }
  return llvm::map_to_vector(
      op.getBlock()->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}
