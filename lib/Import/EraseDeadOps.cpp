//===- EraseDeadOps.cpp - Dead code, without folding ----------------------===//

#include "fmt-mlir/Import/Passes.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_ERASEDEADOPSPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
struct EraseDeadOpsPass : fmt::impl::EraseDeadOpsPassBase<EraseDeadOpsPass> {
  void runOnOperation() override {
    // Users are visited before definitions, so one walk erases whole chains.
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *op) {
          if (!isa<SymbolOpInterface>(op) && isOpTriviallyDead(op))
            op->erase();
        });
  }
};
} // namespace
