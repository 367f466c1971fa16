//===- SerializeLoops.cpp - From scf.forall to scf.for --------------------===//
//
// Upstream's rewrite takes only loops without results.
//
//===----------------------------------------------------------------------===//

#include "Builders.h"
#include "fmt-mlir/Import/Passes.h"

#include "fmt-mlir/Dialect/Dialects.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_SERIALIZELOOPSPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static void serialize(scf::ForallOp op) {
  OpBuilder outside(op);
  auto buildBody = [&](OpBuilder &builder, Location, ValueRange indices,
                       ValueRange state) {
    IRMapping mapping;
    mapping.map(op.getBody()->getArguments(), join(indices, state));
    for (Operation &inner : op.getBody()->without_terminator())
      builder.clone(inner, mapping);
    for (auto insert : op.getTerminator()
                           .getBody()
                           ->getOps<tensor::ParallelInsertSliceOp>()) {
      Values operands =
          llvm::map_to_vector(insert->getOperands(), [&](Value operand) {
            return mapping.lookupOrDefault(operand);
          });
      auto updated = tensor::InsertSliceOp::create(
          builder, insert.getLoc(), insert.getDestType(), operands,
          insert->getAttrs());
      mapping.map(insert.getDest(), updated);
    }
    return scf::ValueVector(
        llvm::map_range(op.getRegionIterArgs(),
                        [&](Value shared) { return mapping.lookup(shared); }));
  };
  op->replaceAllUsesWith(
      scf::buildLoopNest(outside, op.getLoc(), op.getLowerBound(outside),
                         op.getUpperBound(outside), op.getStep(outside),
                         op.getOutputs(), buildBody)
          .results);
  op.erase();
}

namespace {
struct SerializeLoopsPass
    : fmt::impl::SerializeLoopsPassBase<SerializeLoopsPass> {
  void runOnOperation() override { getOperation().walk(serialize); }
};
} // namespace
