//===- RemoveEdges.cpp - From a framework's edges to casts ----------------===//

#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_REMOVEEDGESPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
struct RemoveEdgesPass : fmt::impl::RemoveEdgesPassBase<RemoveEdgesPass> {
  void runOnOperation() override { getOperation().walk(removeEdge); }
};
} // namespace
