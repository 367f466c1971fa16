//===- ToNVVM.cpp - Kernels in the LLVM and NVVM dialects -----------------===//

#include "Threads.h"
#include "fmt-mlir/Codegen/Common/LLVMConversion.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/Marks.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUTONVVMPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// A thread that fails an assertion goes on at `end`.
static void lowerAssertions(Block *end) {
  SmallVector<cf::AssertOp> assertions;
  end->getParent()->walk([&](cf::AssertOp op) { assertions.push_back(op); });
  for (cf::AssertOp op : llvm::reverse(assertions)) {
    Block *before = op->getBlock(), *after = before->splitBlock(op);
    auto builder = OpBuilder::atBlockEnd(before);
    cf::CondBranchOp::create(builder, op.getLoc(), op.getArg(), after, end);
    op.erase();
  }
}

static void lowerCalls(gpu::GPUModuleOp kernels) {
  kernels.walk([](fmt::CallOp call) {
    IRRewriter(call).replaceOpWithNewOp<func::CallOp>(
        call, call.getCallee(), call.getType(), call.getInputs());
  });
  for (auto function : kernels.getOps<func::FuncOp>()) {
    function.setNoInline(true);
    function->setAttr(
        "llvm.linkage",
        LLVM::LinkageAttr::get(kernels.getContext(), LLVM::Linkage::Internal));
  }
}

static LogicalResult lowerToNVVM(gpu::GPUModuleOp kernels) {
  MLIRContext *context = kernels.getContext();
  SmallVector<Block *> ends;
  for (auto kernel : kernels.getOps<gpu::GPUFuncOp>()) {
    if (kernel.getBody().hasOneBlock())
      return emitError(kernel.getLoc())
             << "this kernel has yet to count; run --fmt-gpu-count first";
    ends.push_back(&kernel.back());
  }
  if (failed(lowerControlFlow(kernels)))
    return failure();
  llvm::for_each(ends, lowerAssertions);
  lowerCalls(kernels);

  // The arithmetic goes first, or the second set of patterns would give some of
  // it to libdevice.
  LLVMTypeConverter converter(context);
  LLVMConversionTarget target(*context);
  target.addLegalDialect<NVVM::NVVMDialect>();
  SymbolTableCollection symbols;
  RewritePatternSet scalars(context), threads(context);
  populateScalarPatterns(converter, scalars, symbols);
  populateGpuToNVVMConversionPatterns(converter, threads);
  populateGpuSubgroupReduceOpLoweringPattern(converter, threads);
  if (failed(applyPartialConversion(kernels, target, std::move(scalars),
                                    getOneWayConfig())))
    return failure();
  target.addLegalDialect<arith::ArithDialect, math::MathDialect>();
  if (failed(applyPartialConversion(kernels, target, std::move(threads))))
    return failure();
  return finishConversion(*kernels.getBody());
}

namespace {
struct GpuToNVVMPass : fmt::impl::GpuToNVVMPassBase<GpuToNVVMPass> {
  void runOnOperation() override {
    FailureOr<gpu::GPUModuleOp> kernels = getKernels(getOperation());
    if (failed(kernels) || failed(lowerToNVVM(*kernels)))
      signalPassFailure();
  }
};
} // namespace
