//===- VerifyBiasShift.cpp - Whether a bias can be shifted ----------------===//

#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_VERIFYBIASSHIFTPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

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

namespace {
struct VerifyBiasShiftPass
    : fmt::impl::VerifyBiasShiftPassBase<VerifyBiasShiftPass> {
  void runOnOperation() override {
    if (canShiftBias(getOperation()))
      return markAllAnalysesPreserved();
    emitError(getOperation().getLoc())
        << "shift-bias needs a model in f32 or f64 that is emulated at storage "
           "level, in formats that fit f32, and so does vary-layout";
    signalPassFailure();
  }
};
} // namespace
