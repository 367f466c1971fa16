//===- ShiftBias.cpp - One compiled program for many biases ---------------===//
//
// Raising a format's bias by k divides each of its values by 2^k. So rounding x
// to the new format equals rounding x * 2^k to the old one and dividing again,
// in the result and in every count, as long as both steps are exact.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include <cmath>

namespace mlir::fmt {
#define GEN_PASS_DEF_SHIFTBIASPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static void addBiasShift(func::FuncOp entry) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
  (void)entry.insertArgument(entry.getNumArguments(), builder.getI32Type(),
                             nullptr, entry.getLoc());
  auto module = entry->getParentOfType<ModuleOp>();
  SmallVector<Attribute> added;
  if (ArrayAttr earlier = mark::AddedArguments::get(module))
    llvm::append_range(added, earlier);
  added.push_back(builder.getStringAttr(kBiasShiftArgument));
  mark::AddedArguments::set(module, builder.getArrayAttr(added));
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

namespace {
struct ShiftBiasPass : fmt::impl::ShiftBiasPassBase<ShiftBiasPass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry) || failed(verifyRoundsScalars(*entry)))
      return signalPassFailure();
    addBiasShift(*entry);
  }
};
} // namespace
