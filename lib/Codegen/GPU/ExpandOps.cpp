//===- ExpandOps.cpp - Ops that a GPU computes otherwise ------------------===//

#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/Expr.h"
#include <cmath>

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUEXPANDOPSPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Divides the significands, which are whole numbers, in steps of as many bits
/// as 64 leave room for.
static Expr emitRemainder(Expr x, Expr y) {
  ImplicitLocOpBuilder &builder = x.getBuilder();
  FloatLayout layout(builder.getF64Type());
  int room = 63 - layout.mantissa;
  Expr top = x.apply<math::AbsFOp>(), bottom = y.apply<math::AbsFOp>();
  auto getField = [&](Expr magnitude) {
    return (magnitude.toBits() >> layout.mantissa).max(1);
  };
  Expr divisor = layout.getSignificand(bottom.toBits()).max(1);
  Expr shift = getField(top) - getField(bottom);
  auto step = [&](OpBuilder &, Location, Value done, ValueRange rest) {
    Expr widened = Expr(builder, rest.front())
                   << (shift - Expr(builder, done)).min(room);
    scf::YieldOp::create(builder,
                         Value(widened.apply<arith::RemUIOp>(divisor)));
  };
  Value first =
      layout.getSignificand(top.toBits()).apply<arith::RemUIOp>(divisor);
  // The callback is handed this same builder.
  Expr rest(builder, scf::ForOp::create(builder, shift.like(0), shift,
                                        shift.like(room), first, step)
                         .getResult(0));
  Expr lastPlace = (getField(bottom) << layout.mantissa).toFloat() *
                   std::ldexp(1.0, -layout.mantissa);
  return (rest.cast<arith::UIToFPOp>(x.getElementType()) * lastPlace)
      .unless(top < bottom, top)
      .apply<math::CopySignOp>(x)
      .unless(~((top < HUGE_VAL) & (bottom > 0.0)), double{NAN});
}

/// Null if `op` may stay.
static Value expand(ImplicitLocOpBuilder &builder, Operation *op) {
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op) &&
      op->getResult(0).getType().isInteger(1))
    return Expr(builder, op->getOperand(0))
        .cast<arith::FPToSIOp>(builder.getI32Type())
        .resize(builder.getI1Type());
  if (!isa<arith::RemFOp, arith::MaxNumFOp, arith::MinNumFOp>(op) ||
      !isa<Float32Type, Float64Type>(op->getResult(0).getType()))
    return nullptr;
  Expr x(builder, op->getOperand(0)), y(builder, op->getOperand(1));
  if (isa<arith::RemFOp>(op)) {
    Type f64 = builder.getF64Type();
    return emitRemainder(x.resize(f64), y.resize(f64))
        .resize(x.getElementType());
  }
  return y.unless(x.eq(x), isa<arith::MaxNumFOp>(op) ? x.max(y) : x.min(y));
}

namespace {
struct GpuExpandOpsPass : fmt::impl::GpuExpandOpsPassBase<GpuExpandOpsPass> {
  void runOnOperation() override {
    getOperation().getBody()->walk([](Operation *op) {
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      if (Value result = expand(builder, op))
        IRRewriter(op).replaceOp(op, result);
    });
  }
};
} // namespace
