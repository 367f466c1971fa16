//===- LocateAssertions.cpp - Source lines in messages --------------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_LOCATEASSERTIONSPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
struct LocateAssertionsPass
    : fmt::impl::LocateAssertionsPassBase<LocateAssertionsPass> {
  void runOnOperation() override {
    getOperation().walk([](cf::AssertOp op) {
      op.setMsg(locateMessage(op.getLoc(), op.getMsg().empty()
                                               ? "an assertion failed"
                                               : op.getMsg()));
    });
  }
};
} // namespace
