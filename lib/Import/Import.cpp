//===- Import.cpp - Turn an exported model into plain linalg --------------===//

#include "Steps.h"
#include "fmt-mlir/Dialect/FastMath.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Import/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_IMPORTPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Users are visited before definitions, so one walk erases whole chains.
static void eraseDeadOps(ModuleOp module) {
  module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (!isa<SymbolOpInterface>(op) && isOpTriviallyDead(op))
      op->erase();
  });
}

static void markSaturatingCasts(ModuleOp module) {
  module.walk([](Operation *op) {
    if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
      mark::Saturates::set(op);
  });
}

/// Later passes read constants only in their dense form.
static LogicalResult loadResources(ModuleOp module) {
  WalkResult result = module.walk([](arith::ConstantOp op) -> WalkResult {
    auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue());
    if (!resource)
      return WalkResult::advance();
    ShapedType type = resource.getType();
    ArrayRef<char> bytes = resource.getData();
    bool isSplat = false;
    // Unlike a dense attribute, a resource gives each i1 a byte.
    if (type.getElementType().isInteger(1) &&
        int64_t(bytes.size()) == type.getNumElements())
      op.setValueAttr(DenseElementsAttr::get(type, SmallVector<bool>(bytes)));
    else if (type.getElementType().isIntOrIndexOrFloat() &&
             DenseElementsAttr::isValidRawBuffer(type, bytes, isSplat))
      op.setValueAttr(DenseElementsAttr::getFromRawBuffer(type, bytes));
    else
      return emitError(op.getLoc())
             << "the resource '" << resource.getRawHandle().getKey() << "' has "
             << bytes.size() << " bytes, which is not a " << type
             << "; export the model without eliding its constants";
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {
struct ImportPass : fmt::impl::ImportPassBase<ImportPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    dropCallbacks(module);
    if (failed(inlineAllCalls(module)) || failed(repairTosa(module)) ||
        failed(lowerTosa(module)) || failed(loadResources(module)))
      return signalPassFailure();
    repairUnsignedProducts(module);
    if (failed(makeIntegersSignless(module)) ||
        failed(rewriteForeignOps(module)))
      return signalPassFailure();
    serializeLoops(module);
    scalarizeBodies(module);
    // What is dead would hide a scan, and a scan leaves its padding dead.
    eraseDeadOps(module);
    recoverScans(module);
    eraseDeadOps(module);
    dropFastMathFlags(module);
    markSaturatingCasts(module);
  }
};
} // namespace
