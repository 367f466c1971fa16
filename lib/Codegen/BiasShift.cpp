//===- BiasShift.cpp - One compiled program for many biases ---------------===//
//
// Raising a format's bias by k divides each of its values by 2^k. So rounding x
// to the new format equals rounding x * 2^k to the old one and dividing again,
// in the result and in every count, as long as both steps are exact.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "fmt-mlir/Codegen/Passes.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

bool fmt::canShiftBias(ModuleOp module) {
  auto isPlain = [](Type type) {
    if (FormatAttr format = getFormatOf(type))
      return format.getCarrierType().isF32() && !isa<VectorType>(type);
    auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
    return !element || element.getWidth() >= 32;
  };
  auto visit = [&](Operation *op) {
    auto edge = dyn_cast<EdgeOp>(op);
    bool onlyConverts = !isa_and_present<FmtDialect>(op->getDialect()) ||
                        isa<QuantizeOp, DequantizeOp>(op) ||
                        (edge && !edge.getStored());
    return onlyConverts && llvm::all_of(op->getOperandTypes(), isPlain) &&
                   llvm::all_of(op->getResultTypes(), isPlain)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  };
  return !module.walk(visit).wasInterrupted();
}

void fmt::addBiasShift(func::FuncOp entry) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
  (void)entry.insertArgument(entry.getNumArguments(), builder.getI32Type(),
                             nullptr, entry.getLoc());
  Expr shift(builder, entry.getArguments().back());
  FloatLayout layout(builder.getF32Type());
  Expr up = ((shift + layout.bias) << layout.mantissa).toFloat();
  Expr down = ((-shift + layout.bias) << layout.mantissa).toFloat();

  entry.walk([&](RoundOp op) {
    builder.setInsertionPoint(op);
    Expr x(builder, op.getInput());
    auto type = cast<FloatType>(x.getElementType());
    // A finite value stays finite, so that it still counts as an overflow.
    double largest =
        APFloat::getLargest(type.getFloatSemantics()).convertToDouble();
    Expr scaled = x * up.resize(type);
    op.getInputMutable().set(scaled.unless(x.apply<math::AbsFOp>() < HUGE_VAL,
                                           scaled.min(largest).max(-largest)));
    builder.setInsertionPointAfter(op);
    Value result = Expr(builder, op) * down;
    op.getResult().replaceAllUsesExcept(result, result.getDefiningOp());
  });
}
