//===- DropCounts.cpp - Rounding without counting -------------------------===//

#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Numerics/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_DROPCOUNTSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
struct DropCountsPass : fmt::impl::DropCountsPassBase<DropCountsPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (auto round = dyn_cast<RoundOp>(op))
        round.setSite(std::nullopt);
      else if (isa<TallyOp>(op))
        op->erase();
    });
  }
};
} // namespace
