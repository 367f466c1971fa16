//===- DefineIntegers.cpp - Integer ops that never give poison ------------===//
//
// LLVM may delete a check of an index that was computed from poison.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"
#include <cmath>

namespace mlir::fmt {
#define GEN_PASS_DEF_DEFINEINTEGERSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Makes a shift by the type's width or more move every bit out.
static void boundShift(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Expr shifted(builder, op->getOperand(0)), amount(builder, op->getOperand(1));
  uint64_t last = amount.getElementType().isIndex()
                      ? IndexType::kInternalStorageBitWidth - 1
                      : amount.getWidth() - 1;
  if (APInt known;
      matchPattern(amount, m_ConstantInt(&known)) && known.ule(last))
    return;
  if (!isa<arith::ShRSIOp, index::ShrSOp>(op))
    op->setOperand(0, shifted.unless(amount.isAboveUnsigned(last), 0));
  op->setOperand(1, amount.apply<arith::MinUIOp>(last));
}

/// Where `arith` leaves a cast undefined, this does as JAX: it saturates, and
/// NaN gives 0.
static void saturate(Operation *cast) {
  ImplicitLocOpBuilder builder(cast->getLoc(), cast);
  Expr x(builder, cast->getOperand(0));
  Operation *plain = builder.clone(*cast);
  mark::InBounds::set(plain);
  Expr inRange(builder, plain->getResult(0));
  auto constant = [&](const APInt &value) {
    TypedAttr attr = builder.getIntegerAttr(inRange.getElementType(), value);
    if (auto lanes = dyn_cast<VectorType>(plain->getResult(0).getType()))
      attr = DenseElementsAttr::get(lanes, attr);
    return Expr(builder, arith::ConstantOp::create(builder, attr));
  };
  bool isUnsigned = isa<arith::FPToUIOp>(cast);
  unsigned width = inRange.getWidth();
  double limit = std::ldexp(1.0, static_cast<int>(width - !isUnsigned));
  Value result =
      inRange
          .unless(x >= limit, constant(APSInt::getMaxValue(width, isUnsigned)))
          .unless(x < (isUnsigned ? 0.0 : -limit),
                  constant(APSInt::getMinValue(width, isUnsigned)))
          .unless(~x.eq(x), 0);
  cast->replaceAllUsesWith(ValueRange(result));
  cast->erase();
}

static void defineIntegerOps(ModuleOp module) {
  module.walk([](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case([](arith::ArithIntegerOverflowFlagsInterface flagged) {
          flagged->setAttr(
              flagged.getIntegerOverflowAttrName(),
              arith::IntegerOverflowFlagsAttr::get(
                  flagged.getContext(), arith::IntegerOverflowFlags::none));
        })
        .Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
            [](auto flagged) { flagged.setIsExact(false); });
    if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp, index::ShlOp,
            index::ShrSOp, index::ShrUOp>(op))
      boundShift(op);
    else if (isa<arith::FPToSIOp, arith::FPToUIOp>(op) &&
             !mark::InBounds::isOn(op))
      saturate(op);
  });
}

namespace {
struct DefineIntegersPass
    : fmt::impl::DefineIntegersPassBase<DefineIntegersPass> {
  void runOnOperation() override {
    if (failed(verifyArithmeticIsScalar(getOperation())))
      return signalPassFailure();
    defineIntegerOps(getOperation());
  }
};
} // namespace
