//===- LoadResources.cpp - Constants in their dense form ------------------===//

#include "fmt-mlir/Import/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/DialectResourceBlobManager.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_LOADRESOURCESPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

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
struct LoadResourcesPass : fmt::impl::LoadResourcesPassBase<LoadResourcesPass> {
  void runOnOperation() override {
    if (failed(loadResources(getOperation())))
      signalPassFailure();
  }
};
} // namespace
