//===- LLVMConversion.cpp - The way to the LLVM dialect -------------------===//

#include "fmt-mlir/Codegen/Common/LLVMConversion.h"

#include "fmt-mlir/Dialect/Dialects.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

ConversionConfig fmt::getOneWayConfig() {
  ConversionConfig config;
  config.allowPatternRollback = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return config;
}

LogicalResult fmt::lowerControlFlow(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*context);
  target.addIllegalDialect<affine::AffineDialect, scf::SCFDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  SmallVector<Operation *> outermost;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!target.isIllegal(op))
      return WalkResult::advance();
    outermost.push_back(op);
    return WalkResult::skip();
  });
  // From the end, each split of a block moves only a few ops.
  std::ranges::reverse(outermost);
  return applyPartialConversion(outermost, target, std::move(patterns),
                                getOneWayConfig());
}

void fmt::populateScalarPatterns(const LLVMTypeConverter &converter,
                                 RewritePatternSet &patterns,
                                 SymbolTableCollection &symbols) {
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns, &symbols);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
}

LogicalResult fmt::finishConversion(Block &body) {
  SmallVector<UnrealizedConversionCastOp> casts;
  auto visit = [&](Operation *op) -> WalkResult {
    if (isa<gpu::GPUModuleOp>(op))
      return WalkResult::skip();
    if (auto cast = dyn_cast<UnrealizedConversionCastOp>(op))
      casts.push_back(cast);
    else if (!isa_and_present<LLVM::LLVMDialect, NVVM::NVVMDialect>(
                 op->getDialect()))
      return emitError(op->getLoc())
             << "cannot compile '" << op->getName() << "' on "
             << llvm::map_to_vector(
                    op->getOperands(),
                    [](Value value) { return getElementTypeOrSelf(value); })
             << "; write it with other ops of arith, math, linalg, tensor and "
                "scf, on integers and floats";
    return success();
  };
  if (body.walk<WalkOrder::PreOrder>(visit).wasInterrupted())
    return failure();
  reconcileUnrealizedCasts(casts);
  return success();
}
