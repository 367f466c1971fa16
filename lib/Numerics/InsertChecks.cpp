//===- InsertChecks.cpp - Asserting what the IR leaves undefined ----------===//

#include "Checker.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_INSERTCHECKSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static void insertChecks(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops)
    TypeSwitch<Operation *>(op)
        .Case<tensor::ExtractOp, tensor::InsertOp, tensor::CastOp,
              tensor::ExpandShapeOp, tensor::ReshapeOp, tensor::DimOp,
              scf::ForOp>([](auto op) { Checker(op).check(op); })
        .Case([](tensor::ExtractSliceOp op) {
          Checker(op).checkSlice(op, op.getSource(), nullptr);
        })
        .Case([](tensor::InsertSliceOp op) {
          Checker(op).checkSlice(op, op.getDest(), op.getSource());
        })
        .Case<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
              arith::FloorDivSIOp, index::DivSOp, index::RemSOp,
              index::CeilDivSOp, index::FloorDivSOp>(
            [](auto op) { Checker(op).checkDivision(op, /*isSigned=*/true); })
        .Case<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp, index::DivUOp,
              index::RemUOp, index::CeilDivUOp>(
            [](auto op) { Checker(op).checkDivision(op, /*isSigned=*/false); });
}

namespace {
struct InsertChecksPass : fmt::impl::InsertChecksPassBase<InsertChecksPass> {
  void runOnOperation() override {
    if (failed(verifyArithmeticIsScalar(getOperation())))
      return signalPassFailure();
    insertChecks(getOperation());
  }
};
} // namespace
