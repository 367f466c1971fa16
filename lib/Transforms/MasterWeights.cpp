//===- MasterWeights.cpp - Weights from before their casts ----------------===//

#include "MasterWeights.h"

#include "TensorBuilder.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

/// The operand whose elements `op` converts, or null.
static OpOperand *getConverted(Operation *op) {
  if (isa<QuantizeOp, DequantizeOp, EdgeOp, arith::TruncFOp, arith::ExtFOp>(op))
    return &op->getOpOperand(0);
  // Its first value is the one that is kept.
  return isa<arith::SelectOp>(op) && mark::Choice::isOn(op)
             ? &op->getOpOperand(1)
             : nullptr;
}

/// The operand whose elements `op` moves, and perhaps converts, or null.
static OpOperand *getMoved(Operation *op) {
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
          tensor::ExtractSliceOp, tensor::CastOp>(op))
    return &op->getOpOperand(0);
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || op->getNumResults() != 1 ||
      structured.getNumReductionLoops() != 0)
    return nullptr;
  Value value = structured.getBlock()->getTerminator()->getOperand(0);
  while (Operation *step = value.getDefiningOp()) {
    OpOperand *source = getConverted(step);
    if (!source)
      return nullptr;
    value = source->get();
  }
  auto argument = cast<BlockArgument>(value);
  return argument.getOwner() == structured.getBlock() &&
                 argument.getArgNumber() < structured.getNumDpsInputs()
             ? structured.getMatchingOpOperand(argument)
             : nullptr;
}

/// Does to `value` what the owner of `moved` does to that operand.
static Value repeatMove(TensorBuilder &tensors, OpOperand &moved, Value value) {
  SiteBuilder &rounder = tensors.rounder;
  Type element = getElementTypeOrSelf(value);
  auto structured = dyn_cast<linalg::LinalgOp>(moved.getOwner());
  if (!structured) {
    Operation *copy = rounder.clone(*moved.getOwner());
    copy->setOperand(0, value);
    copy->getResult(0).setType(
        withElementType(copy->getResult(0).getType(), element));
    mark::Emulated::set(copy);
    mark::Bypassed::remove(copy);
    mark::Promise::remove(copy);
    return copy->getResult(0);
  }
  OpOperand *init = structured.getDpsInitOperand(0);
  Value empty =
      tensor::EmptyOp::create(rounder, tensors.getSizes(init->get()), element);
  SmallVector<AffineMap> maps = {structured.getMatchingIndexingMap(&moved),
                                 structured.getMatchingIndexingMap(init)};
  return tensors
      .create<linalg::GenericOp>(
          empty.getType(), value, empty, maps,
          structured.getIteratorTypesArray(),
          [](OpBuilder &builder, Location loc, ValueRange x) {
            linalg::YieldOp::create(builder, loc, x.front());
          })
      .getResult(0);
}

Value fmt::getMasterWeight(SiteBuilder &rounder, Value weight) {
  SmallVector<OpOperand *> path;
  Value source = weight;
  while (Operation *op = source.getDefiningOp()) {
    OpOperand *earlier = getConverted(op) ? getConverted(op) : getMoved(op);
    if (!earlier)
      break;
    source = path.emplace_back(earlier)->get();
  }
  if (!isa<func::FuncOp>(getOwner(source)) || getFormatOf(source.getType())) {
    if (!Sources(source).formats.empty())
      rounder.emitWarning()
          << "this product takes its weight as it was cast, and not as it is "
             "stored, because the weight is joined or carried on its way";
    return weight;
  }
  TensorBuilder tensors(rounder);
  for (OpOperand *step : llvm::reverse(path)) {
    if (!getConverted(step->getOwner()))
      source = repeatMove(tensors, *step, source);
    mark::Bypassed::set(step->getOwner());
  }
  return source;
}
