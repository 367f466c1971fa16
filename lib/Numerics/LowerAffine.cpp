//===- LowerAffine.cpp - Affine ops as arith and scf ----------------------===//

#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_LOWERAFFINEPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

LogicalResult fmt::lowerAffineOps(Operation *root) {
  auto isAffine = [](Operation *op) {
    return isa_and_present<affine::AffineDialect>(op->getDialect());
  };
  if (!anyOp(root, isAffine))
    return success();
  RewritePatternSet patterns(root->getContext());
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  populateAffineToStdConversionPatterns(patterns);
  ConversionTarget target(*root->getContext());
  target.addIllegalDialect<affine::AffineDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  ConversionConfig config;
  config.allowPatternRollback = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root, target, std::move(patterns), config);
}

namespace {
struct LowerAffinePass : fmt::impl::LowerAffinePassBase<LowerAffinePass> {
  void runOnOperation() override {
    if (failed(lowerAffineOps(getOperation())))
      signalPassFailure();
  }
};
} // namespace
