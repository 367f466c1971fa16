//===- Constants.cpp - Tracing values to constants ------------------------===//

#include "fmt-mlir/Dialect/Constants.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

/// The value that each element of `value` is taken from, or null.
static Value findSource(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto op = dyn_cast<linalg::LinalgOp>(argument.getOwner()->getParentOp());
    if (!op || (argument.getArgNumber() >= op.getNumDpsInputs() &&
                op.getNumReductionLoops() != 0))
      return {};
    return op.getMatchingOpOperand(argument)->get();
  }
  Operation *source = value.getDefiningOp();
  if (isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
          tensor::ExtractOp>(source))
    return source->getOperand(0);
  auto op = dyn_cast<linalg::LinalgOp>(source);
  if (!op || op->getNumResults() != 1 || op.getNumReductionLoops() != 0 ||
      !op.getIndexingMapsArray().back().isPermutation())
    return {};
  return op.getBlock()->getTerminator()->getOperand(0);
}

Attribute fmt::findConstant(Value value) {
  for (; value; value = findSource(value))
    if (Attribute constant; matchPattern(value, m_Constant(&constant))) {
      auto splat = dyn_cast<SplatElementsAttr>(constant);
      return splat ? splat.getSplatValue<Attribute>() : constant;
    }
  return {};
}
