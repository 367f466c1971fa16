//===- CallDriver.cpp - Launches and copies as calls of the runtime -------===//

#include "fmt-mlir/Codegen/CPU/Externals.h"
#include "fmt-mlir/Codegen/CPU/Target.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/KernelOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUCALLDRIVERPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
class DriverCaller {
public:
  explicit DriverCaller(func::FuncOp entry)
      : entry(entry), context(entry.getArgument(0)),
        builder(entry.getLoc(), entry.getContext()),
        externals(entry->getParentOfType<ModuleOp>()) {}

  void run();

private:
  Value getConstant(int64_t value) {
    return arith::ConstantIntOp::create(builder, value, 64);
  }
  Value call(StringRef name, ValueRange arguments) {
    return externals.call(builder, name, context.getType(), arguments);
  }
  void lower(gpu::LaunchFuncOp op);
  void lower(ReadBackOp op);
  void lower(memref::GetGlobalOp op);

  func::FuncOp entry;
  Value context;
  /// Holds the parameters of one launch after another, and what is read back.
  Value slots;
  ImplicitLocOpBuilder builder;
  Externals externals;
};
} // namespace

void DriverCaller::lower(gpu::LaunchFuncOp op) {
  for (auto [slot, operand] : llvm::enumerate(op.getKernelOperands()))
    storeSlot(builder, slots, slot, operand);
  emitStopOnError(
      builder, call("fmtLaunchOnDevice",
                    {context, externals.emitString(builder, op.getKernelName()),
                     slots, getConstant(op.getNumKernelOperands()),
                     toStorage(builder, op.getGridSizeX()),
                     toStorage(builder, op.getBlockSizeX())}));
}

void DriverCaller::lower(ReadBackOp op) {
  emitStopOnError(
      builder, call("fmtReadBack",
                    {context, slots, emitPointer(builder, op.getBuffer()),
                     getConstant(getElementBytes(op.getBuffer().getType()))}));
  op.replaceAllUsesWith(loadSlot(builder, slots, 0, op.getType()));
}

void DriverCaller::lower(memref::GetGlobalOp op) {
  MemRefType type = op.getType();
  Value copy =
      call("fmtGetDeviceCopy",
           {context, emitPointer(builder, builder.clone(*op)->getResult(0)),
            getConstant(type.getNumElements() * getElementBytes(type))});
  op.replaceAllUsesWith(wrapPointer(builder, type, copy, {}));
}

void DriverCaller::run() {
  int64_t numSlots = 1;
  entry.walk([&](gpu::LaunchFuncOp launch) {
    numSlots = std::max<int64_t>(numSlots, launch.getNumKernelOperands());
  });
  slots = createStackArray(entry.front(), builder.getI64Type(), numSlots);
  entry.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<gpu::LaunchFuncOp, ReadBackOp, memref::GetGlobalOp>(
            [&](auto typed) {
              builder.setLoc(op->getLoc());
              builder.setInsertionPoint(op);
              lower(typed);
              op->erase();
            });
  });
}

namespace {
struct GpuCallDriverPass : fmt::impl::GpuCallDriverPassBase<GpuCallDriverPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getRuntimeEntry(getOperation());
    if (failed(entry))
      return signalPassFailure();
    DriverCaller(*entry).run();
  }
};
} // namespace
