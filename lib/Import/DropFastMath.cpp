//===- DropFastMath.cpp - Keeping arithmetic as written -------------------===//

#include "fmt-mlir/Dialect/FastMath.h"
#include "fmt-mlir/Import/Passes.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_DROPFASTMATHPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
struct DropFastMathPass : fmt::impl::DropFastMathPassBase<DropFastMathPass> {
  void runOnOperation() override { dropFastMathFlags(getOperation()); }
};
} // namespace
