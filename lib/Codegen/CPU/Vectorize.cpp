//===- Vectorize.cpp - Kernels as tiled vector code -----------------------===//

#include "KernelFunction.h"
#include "fmt-mlir/Codegen/CPU/Passes.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_CPUVECTORIZEPASS
#include "fmt-mlir/Codegen/CPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// A compiled kernel.
struct Code {
  Schedule schedule;
  LLVM::LLVMFuncOp function;
};
} // namespace

/// Replaces `kernel` by a function of the LLVM dialect with the same name.
static Code vectorize(KernelFuncOp kernel, CpuTargetAttr target,
                      Externals &externals) {
  // These give every kernel a dimension for lanes, and one for rows.
  Block &body = *kernel.getBody();
  SmallVector<int64_t> sizes(kernel.getDomain());
  for (int added = 0; added < 2; ++added) {
    body.insertArgument(sizes.size(), IndexType::get(kernel.getContext()),
                        kernel.getLoc());
    sizes.push_back(1);
  }
  std::optional<LaneChoice> lanes;
  if (LanesAttr packed = kernel.getLanesAttr())
    lanes =
        LaneChoice{packed.getDim(), packed.getVectors(), packed.getOutermost()};
  Slopes slopes(body, body.getArguments().take_front(sizes.size()));
  Schedule schedule = makeSchedule(body, slopes, sizes, lanes, target);
  LLVM::LLVMFuncOp function = emitKernelFunction(
      {body, static_cast<unsigned>(kernel.getNumSites()), slopes, schedule},
      kernel.getSymName(), target.getHistogram(), externals);
  kernel.erase();
  return {schedule, function};
}

static size_t getNumSlots(LaunchOp launch) {
  return launch.getNumOperands() + launch.getSites().size();
}

/// Puts the arguments into `slots`, and has the runtime's threads run the
/// tiles.
static void lowerLaunch(LaunchOp launch, const Code &code, Value context,
                        Value slots, Externals &externals) {
  ImplicitLocOpBuilder builder(launch.getLoc(), launch);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(builder, value, 64);
  };
  SmallVector<Value> arguments;
  for (Value capture : launch.getCaptures())
    arguments.push_back(isa<MemRefType>(capture.getType())
                            ? emitPointer(builder, capture)
                            : capture);
  llvm::append_range(arguments, llvm::map_range(launch.getSites(), constant));
  llvm::append_range(arguments, launch.getSizes());
  for (auto [slot, argument] : llvm::enumerate(arguments))
    storeSlot(builder, slots, slot, argument);

  Value tiles = arith::ConstantIndexOp::create(builder, 1);
  for (Value count : emitTileCounts(builder, code.schedule, launch.getSizes()))
    tiles = builder.createOrFold<arith::MulIOp>(tiles, count);
  Value error = externals.call(
      builder, "fmtLaunch", getPointerType(builder),
      {context, LLVM::AddressOfOp::create(builder, code.function), slots,
       toStorage(builder, tiles), constant(code.schedule.cost)});
  emitStopOnError(builder, error);
  launch.erase();
}

static LogicalResult vectorizeKernels(ModuleOp module) {
  FailureOr<CpuTargetAttr> target = getCpuTarget(module);
  if (failed(target))
    return failure();
  FailureOr<func::FuncOp> entry = getRuntimeEntry(module);
  if (failed(entry))
    return failure();

  Externals externals(module);
  llvm::StringMap<Code> codes;
  for (auto kernel : llvm::to_vector(module.getOps<KernelFuncOp>())) {
    if (anyOp(kernel, llvm::IsaPred<fmt::CallOp>))
      return emitError(kernel.getLoc())
             << "cannot vectorise a call; run --fmt-inline-functions first";
    if (kernel.getInPlace())
      return emitError(kernel.getLoc())
             << "cannot vectorise a kernel that works in place, which is for "
                "the GPU";
    StringRef name = kernel.getSymName();
    codes[name] = vectorize(kernel, *target, externals);
  }

  SmallVector<LaunchOp> launches;
  size_t numSlots = 1;
  entry->walk([&](LaunchOp launch) {
    launches.push_back(launch);
    numSlots = std::max(numSlots, getNumSlots(launch));
  });
  Value slots =
      createStackArray(entry->front(), Builder(module).getI64Type(), numSlots);
  for (LaunchOp launch : launches)
    lowerLaunch(launch, codes[launch.getKernel()], entry->getArgument(0), slots,
                externals);
  return success();
}

namespace {
struct CpuVectorizePass : fmt::impl::CpuVectorizePassBase<CpuVectorizePass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    if (failed(vectorizeKernels(getOperation())))
      signalPassFailure();
  }
};
} // namespace
