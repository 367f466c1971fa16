//===- FloatOps.cpp - What an op does with floats -------------------------===//

#include "fmt-mlir/Dialect/FloatOps.h"

#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/Marks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

bool fmt::anyOp(Operation *root, function_ref<bool(Operation *)> test) {
  WalkResult search = root->walk([&](Operation *op) {
    return test(op) ? WalkResult::interrupt() : WalkResult::advance();
  });
  return search.wasInterrupted();
}

bool fmt::hasFloats(Type type) {
  return isa<FloatType, FmtFloatType>(getElementTypeOrSelf(type));
}

bool fmt::onlyChooses(Operation *op) {
  return isa<arith::SelectOp, arith::MaximumFOp, arith::MinimumFOp,
             arith::MaxNumFOp, arith::MinNumFOp, arith::NegFOp, math::AbsFOp,
             math::ClampFOp>(op);
}

bool fmt::computesFloat(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         !isa<arith::ConstantOp, arith::BitcastOp, arith::ExtFOp>(op) &&
         !onlyChooses(op) && llvm::any_of(op->getResultTypes(), hasFloats);
}

Operation *fmt::getOwner(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op : value.getParentBlock()->getParentOp();
}

bool fmt::isAddedCast(Operation *op) {
  return isa<arith::TruncFOp, arith::ExtFOp>(op) && mark::Emulated::isOn(op);
}

Value fmt::getSameElements(Value value) {
  auto structured = dyn_cast<linalg::LinalgOp>(getOwner(value));
  if (!structured) {
    Operation *op = value.getDefiningOp();
    bool keepsElements =
        op && (isa<DequantizeOp, QuantizeOp, BitcastOp, EdgeOp, tensor::CastOp,
                   tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op) ||
               isAddedCast(op));
    return keepsElements ? op->getOperand(0) : Value();
  }
  auto argument = dyn_cast<BlockArgument>(value);
  OpOperand *operand = argument ? structured.getMatchingOpOperand(argument)
                                : structured.getDpsInitOperand(
                                      cast<OpResult>(value).getResultNumber());
  if (!structured.getMatchingIndexingMap(operand).isPermutation())
    return {};
  return argument ? operand->get()
                  : structured.getMatchingYieldValue(operand)->get();
}
