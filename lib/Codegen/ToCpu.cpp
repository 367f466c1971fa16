//===- ToCpu.cpp - Compile a model to vectorised kernels ------------------===//

#include "Externals.h"
#include "Steps.h"
#include "fmt-mlir/Codegen/Passes.h"
#include "fmt-mlir/Conversion/Expand.h"
#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Import/Passes.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Runtime/Interrupt.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_TOCPUPASS
#include "fmt-mlir/Codegen/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Empty if there is no such CPU.
static std::optional<Target> getTarget(StringRef cpu) {
  if (!llvm::Triple(llvm::sys::getProcessTriple()).isX86())
    return Target{.lanes = 4, .registers = 32};
  llvm::StringMap<bool> features;
  if (cpu == "host") {
    features = llvm::sys::getHostCPUFeatures();
  } else if (llvm::X86::parseArchX86(cpu) != llvm::X86::CK_None) {
    SmallVector<StringRef> names;
    llvm::X86::getFeaturesForCPU(cpu, names);
    for (StringRef name : names) {
      features[name] = true;
      llvm::X86::updateImpliedFeatures(name, /*Enabled=*/true, features);
    }
  } else {
    return std::nullopt;
  }
  if (features.lookup("avx512f"))
    return Target{.lanes = 16, .registers = 32};
  return Target{.lanes = features.lookup("avx2") ? 8 : 4, .registers = 16};
}

static bool needsImport(ModuleOp module) {
  auto visit = [](Operation *op) {
    return isa<func::CallOp, scf::ForallOp>(op) || !op->isRegistered()
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return module.walk(visit).wasInterrupted();
}

static void stopCounting(func::FuncOp entry) {
  entry.walk([](Operation *op) {
    if (auto round = dyn_cast<RoundOp>(op))
      round.setSite(std::nullopt);
    else if (isa<TallyOp>(op))
      op->erase();
  });
}

/// Starts the message of each assertion with its source line.
static void locateAssertions(func::FuncOp entry) {
  entry.walk([](cf::AssertOp op) {
    std::string message =
        op.getMsg().empty() ? "an assertion failed" : op.getMsg().str();
    if (auto line = op.getLoc()->findInstanceOf<FileLineColRange>())
      message =
          llvm::formatv("{0}:{1}:{2}: {3}", line.getFilename().getValue(),
                        line.getStartLine(), line.getStartColumn(), message);
    op.setMsg(message);
  });
}

/// Has the runtime compare a call with `type`, before anything else is done.
static void checkCall(func::FuncOp entry, FunctionType type,
                      Externals &externals) {
  SmallVector<int64_t> shapes;
  for (Type argument : type.getInputs()) {
    auto tensor = dyn_cast<RankedTensorType>(argument);
    ArrayRef<int64_t> shape = tensor ? tensor.getShape() : ArrayRef<int64_t>();
    shapes.push_back(std::ssize(shape));
    llvm::append_range(shapes, shape);
  }
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
  Value error = externals.call(
      builder, "fmtCheckCall", getPointerType(builder),
      {entry.getArgument(0), externals.emitTable(builder, "shapes", shapes),
       arith::ConstantIntOp::create(builder, type.getNumInputs(), 64),
       arith::ConstantIntOp::create(builder, type.getNumResults(), 64)});
  emitStopOnError(builder, error);
}

namespace {
struct ToCpuPass : fmt::impl::ToCpuPassBase<ToCpuPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getExpansionDialects(registry);
    createImportPass()->getDependentDialects(registry);
    registry.insert<bufferization::BufferizationDialect, cf::ControlFlowDialect,
                    LLVM::LLVMDialect, memref::MemRefDialect, ub::UBDialect>();
  }
  void runOnOperation() override {
    if (failed(compile(getOperation())))
      signalPassFailure();
  }

  FailureOr<func::FuncOp> isolateEntry(ModuleOp module);
  LogicalResult compile(ModuleOp module);
};
} // namespace

FailureOr<func::FuncOp> ToCpuPass::isolateEntry(ModuleOp module) {
  if (needsImport(module)) {
    OpPassManager passes(ModuleOp::getOperationName());
    passes.addPass(createImportPass());
    if (failed(runPipeline(passes, module)))
      return failure();
  }
  FailureOr<func::FuncOp> entry = getEntryFunction(module);
  if (failed(entry))
    return failure();
  if (!entry->getBody().hasOneBlock())
    return emitError(entry->getLoc())
           << "the entry function must have one block; write branches with scf";
  for (auto other : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (other != *entry)
      other.erase();
  return entry;
}

LogicalResult ToCpuPass::compile(ModuleOp module) {
  DefaultFloatEnvironment environment;
  std::optional<Target> target = getTarget(cpu);
  if (!target)
    return emitError(module.getLoc())
           << "unknown CPU '" << cpu
           << "'; use 'host', or one of LLVM's names such as 'x86-64-v3'";
  FailureOr<func::FuncOp> entry = isolateEntry(module);
  if (failed(entry))
    return failure();
  if (shiftBias && !canShiftBias(module))
    return emitError(module.getLoc())
           << "shift-bias needs a model in f32 or f64 that is emulated at "
              "storage level, in formats that fit f32";
  if (failed(lowerAffineOps(*entry)))
    return failure();
  module.walk(removeEdge);
  zeroUnwrittenElements(module);
  widenSums(module);
  insertShapeChecks(*entry);
  decomposeTensorOps(*entry);
  if (failed(moveArithmeticIntoBodies(module)))
    return failure();
  defineIntegerOps(*entry);
  // Widening needs scalar ops, and adds conversions of whole tensors.
  if (failed(widenNarrowFloats(*entry)) ||
      failed(moveArithmeticIntoBodies(module)))
    return failure();
  FunctionType signature = entry->getFunctionType();
  if (isInterrupted() || failed(expandToCarriers(module)))
    return failure();
  SmallVector<StringRef> getters;
  if (entry->getNumArguments() > signature.getNumInputs())
    getters = {"fmtGetSeed", "fmtGetCallNumber"};
  if (shiftBias) {
    addBiasShift(*entry);
    getters.push_back("fmtGetBiasShift");
  }
  if (!counters)
    stopCounting(*entry);

  if (isInterrupted() || failed(formKernels(*entry)) || isInterrupted())
    return failure();
  fuseKernels(*entry);
  packOperands(*entry, *target);

  Externals externals(module);
  if (isInterrupted() || failed(bufferize(*entry, getters, externals)) ||
      isInterrupted())
    return failure();
  FailureOr<int64_t> arenaBytes = planMemory(*entry, externals);
  if (failed(arenaBytes) || isInterrupted())
    return failure();
  locateAssertions(*entry);
  outlineKernels(*entry, *target, histogram, externals);
  checkCall(*entry, signature, externals);
  if (isInterrupted())
    return failure();
  return lowerToLLVM(*entry, *arenaBytes,
                     counters ? getNumCounterRows(module) : 0, histogram,
                     externals);
}
