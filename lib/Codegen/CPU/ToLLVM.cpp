//===- ToLLVM.cpp - The last step, to the LLVM dialect --------------------===//

#include "fmt-mlir/Codegen/CPU/Externals.h"
#include "fmt-mlir/Codegen/CPU/Passes.h"
#include "fmt-mlir/Codegen/CPU/Target.h"
#include "fmt-mlir/Codegen/Common/LLVMConversion.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Format/Counts.h"
#include "fmt-mlir/Runtime/Interrupt.h"
#include "fmt-mlir/Runtime/Runtime.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_CPUTOLLVMPASS
#include "fmt-mlir/Codegen/CPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Builds the descriptor of a memref that wrapPointer made.
static void describe(UnrealizedConversionCastOp wrapper,
                     const LLVMTypeConverter &converter) {
  auto type = dyn_cast<MemRefType>(wrapper.getType(0));
  if (!type)
    return;
  Location loc = wrapper.getLoc();
  ImplicitLocOpBuilder builder(loc, wrapper);
  auto descriptor =
      MemRefDescriptor::poison(builder, loc, converter.convertType(type));
  descriptor.setAllocatedPtr(builder, loc, wrapper.getOperand(0));
  descriptor.setAlignedPtr(builder, loc, wrapper.getOperand(0));
  descriptor.setConstantOffset(builder, loc, 0);
  Expr stride(builder, arith::ConstantIntOp::create(builder, 1, 64));
  for (unsigned dim = type.getRank(); dim-- > 0;) {
    Expr size = stride.like(type.getDimSize(dim));
    if (type.isDynamicDim(dim))
      size =
          Expr(builder,
               toStorage(builder,
                         wrapper.getOperand(1 + type.getDynamicDimIndex(dim))));
    descriptor.setSize(builder, loc, dim, size);
    descriptor.setStride(builder, loc, dim, stride);
    stride = stride * size;
  }
  wrapper->setOperands(Value(descriptor));
}

static LogicalResult expandViews(func::FuncOp entry) {
  SmallVector<Operation *> views;
  entry.walk([&](Operation *op) {
    if (isa<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp>(
            op))
      views.push_back(op);
  });
  RewritePatternSet patterns(entry.getContext());
  memref::populateExpandStridedMetadataPatterns(patterns);
  return applyOpPatternsGreedily(
      views, std::move(patterns),
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

/// A failed assertion ends its function. Only those of the entry function have
/// messages, which they leave in its `state`.
static void lowerAssertions(Value state, Externals &externals) {
  SmallVector<cf::AssertOp> assertions;
  externals.getModule().walk(
      [&](cf::AssertOp op) { assertions.push_back(op); });
  // From the end, each split moves only a few ops.
  for (cf::AssertOp op : llvm::reverse(assertions)) {
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    Block *before = op->getBlock(), *after = before->splitBlock(op);
    Block *failure =
        builder.createBlock(before->getParent(), before->getParent()->end());
    if (!op.getMsg().empty())
      externals.emitFailure(builder, state, op.getMsg());
    LLVM::ReturnOp::create(builder, ValueRange());
    builder.setInsertionPointToEnd(before);
    cf::CondBranchOp::create(builder, op.getArg(), after, failure);
    op.erase();
  }
}

static LogicalResult convertToLLVM(ModuleOp module,
                                   const LLVMTypeConverter &converter) {
  module.walk([](memref::LoadOp load) { load.setAlignment(kLoadAlignment); });
  RewritePatternSet patterns(module.getContext());
  SymbolTableCollection symbols;
  populateScalarPatterns(converter, patterns, symbols);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns, &symbols);
  LLVMConversionTarget target(*module.getContext());
  target.addLegalOp<gpu::GPUModuleOp>();
  target.markOpRecursivelyLegal<gpu::GPUModuleOp>();
  if (failed(applyPartialConversion(module, target, std::move(patterns),
                                    getOneWayConfig())))
    return failure();
  return finishConversion(*module.getBody());
}

/// Defines the FmtModel.
static void defineModel(ModuleOp module, StringRef entry,
                        ArrayRef<int64_t> numbers) {
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  Type pointer = getPointerType(builder), i64 = builder.getI64Type();
  auto type = LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                               {pointer, i64, i64, i64});
  auto global =
      LLVM::GlobalOp::create(builder, type, /*isConstant=*/true,
                             LLVM::Linkage::External, "fmt_model", Attribute());
  builder.createBlock(&global.getInitializerRegion());
  Value model = LLVM::InsertValueOp::create(
      builder, LLVM::PoisonOp::create(builder, type),
      LLVM::AddressOfOp::create(builder, pointer, entry), ArrayRef<int64_t>{0});
  for (auto [index, number] : llvm::enumerate(numbers))
    model = LLVM::InsertValueOp::create(
        builder, model, LLVM::ConstantOp::create(builder, i64, number),
        ArrayRef<int64_t>{static_cast<int64_t>(index + 1)});
  LLVM::ReturnOp::create(builder, model);
}

static LogicalResult lowerToLLVM(func::FuncOp entry, CpuTargetAttr target) {
  constexpr StringLiteral kEntryName = "fmt_entry";
  auto module = entry->getParentOfType<ModuleOp>();
  IntegerAttr arenaBytes = mark::ArenaBytes::get(module);
  int64_t numSites = target.getCounters() ? getNumCounterRows(module) : 0;
  // What is left must parse without the fmt dialect.
  mark::Cpu::remove(module);
  MLIRContext *context = module.getContext();
  entry.setName(kEntryName);
  entry->setAttr("llvm.linkage",
                 LLVM::LinkageAttr::get(context, LLVM::Linkage::Internal));
  Externals externals(module);
  Value state = externals.emitThreadState(entry);
  LLVMTypeConverter converter(context);
  entry.walk([&](UnrealizedConversionCastOp op) { describe(op, converter); });
  if (failed(expandViews(entry)) || failed(lowerControlFlow(module)))
    return failure();
  lowerAssertions(state, externals);
  if (isInterrupted() || failed(convertToLLVM(module, converter)))
    return failure();
  defineModel(
      module, kEntryName,
      {arenaBytes ? arenaBytes.getValue().getSExtValue() : 0,
       numSites * FMT_COUNTERS_PER_SITE,
       target.getHistogram() ? numSites * HistogramLayout::kNumBins : 0});
  return success();
}

namespace {
struct CpuToLLVMPass : fmt::impl::CpuToLLVMPassBase<CpuToLLVMPass> {
  void runOnOperation() override {
    FailureOr<CpuTargetAttr> target = getCpuTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    FailureOr<func::FuncOp> entry = getRuntimeEntry(getOperation());
    if (failed(entry) || failed(lowerToLLVM(*entry, *target)))
      signalPassFailure();
  }
};
} // namespace
