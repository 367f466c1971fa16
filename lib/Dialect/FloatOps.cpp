//===- FloatOps.cpp - What an op does with floats -------------------------===//

#include "fmt-mlir/Dialect/FloatOps.h"

#include "fmt-mlir/Dialect/FmtTypes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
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
