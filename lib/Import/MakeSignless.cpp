//===- MakeSignless.cpp - Integers without signs --------------------------===//
//
// StableHLO's lowering to linalg keeps signed and unsigned integers behind
// casts.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Import/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_MAKESIGNLESSPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static bool isUnsigned(Type type) {
  return getElementTypeOrSelf(type).isUnsignedInteger();
}

static void markUnsignedValues(Operation *op) {
  Builder builder(op->getContext());
  if (auto function = dyn_cast<func::FuncOp>(op)) {
    for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
      if (isUnsigned(type))
        mark::Unsigned::setOnArgument(function, i, builder.getUnitAttr());
    for (auto [i, type] : llvm::enumerate(function.getResultTypes()))
      if (isUnsigned(type))
        mark::Unsigned::setOnResult(function, i, builder.getUnitAttr());
  } else if (!op->isRegistered()) {
    mark::UnsignedOperands::set(
        op, builder.getDenseBoolArrayAttr(
                llvm::map_to_vector(op->getOperandTypes(), isUnsigned)));
  }
}

static LogicalResult makeIntegersSignless(ModuleOp module) {
  module.walk(markUnsignedValues);

  replaceElementTypes(module, [](Type type) -> Type {
    auto integer = dyn_cast<IntegerType>(type);
    return integer ? IntegerType::get(type.getContext(), integer.getWidth())
                   : nullptr;
  });

  WalkResult result = module.walk([](UnrealizedConversionCastOp cast) {
    if (!llvm::equal(cast.getOperandTypes(), cast.getResultTypes())) {
      emitError(cast.getLoc())
          << "cannot import an unfinished conversion from "
          << cast.getOperandTypes() << " to " << cast.getResultTypes()
          << "; run the exporter's lowering to its end";
      return WalkResult::interrupt();
    }
    cast.replaceAllUsesWith(cast.getOperands());
    cast.erase();
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {
struct MakeSignlessPass : fmt::impl::MakeSignlessPassBase<MakeSignlessPass> {
  void runOnOperation() override {
    if (failed(makeIntegersSignless(getOperation())))
      signalPassFailure();
  }
};
} // namespace
