//===- Distribute.cpp - Kernels as functions of threads -------------------===//

#include "Indices.h"
#include "Mapping.h"
#include "Threads.h"
#include "fmt-mlir/Codegen/CPU/Externals.h"
#include "fmt-mlir/Codegen/CPU/Target.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUDISTRIBUTEPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Turns the loads and stores, which ThreadCode has given pointers, into
/// LLVM's.
static void lowerAccesses(gpu::GPUFuncOp function, bool isInPlace) {
  function.walk([&](Operation *op) {
    bool isLoad = isa<memref::LoadOp, vector::LoadOp>(op);
    if (!isLoad &&
        !isa<memref::StoreOp, vector::StoreOp, memref::AtomicRMWOp>(op))
      return;
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    Value value =
        isLoad ? op->getResult(0) : toStorage(builder, op->getOperand(0));
    Type element = getElementTypeOrSelf(value),
         stored = getStorageType(element);
    Value address = emitAddress(builder, op->getOperand(!isLoad), element,
                                op->getOperands().back());
    unsigned alignment =
        std::min<int64_t>(stored.getIntOrFloatBitWidth() / 8 *
                              (isa<VectorType>(value.getType()) ? kWide : 1),
                          cuda::kAlignment);
    if (isLoad) {
      auto load = LLVM::LoadOp::create(builder,
                                       withElementType(value.getType(), stored),
                                       address, alignment);
      load.setInvariant(!isInPlace);
      value.replaceAllUsesWith(fromStorage(builder, load, element));
    } else if (isa<memref::AtomicRMWOp>(op)) {
      op->replaceAllUsesWith(
          LLVM::AtomicRMWOp::create(builder, LLVM::AtomicBinOp::_or, address,
                                    value, LLVM::AtomicOrdering::monotonic));
    } else {
      LLVM::StoreOp::create(builder, value, address, alignment);
    }
    op->erase();
  });
}

static SmallVector<Value> emitSizes(ImplicitLocOpBuilder &builder,
                                    KernelFuncOp kernel,
                                    ValueRange dynamicSizes) {
  Type type = getPositionType(builder, kernel.getDomain());
  auto next = dynamicSizes.begin();
  return llvm::map_to_vector(kernel.getDomain(), [&](int64_t size) -> Value {
    return ShapedType::isDynamic(size)
               ? *next++
               : arith::ConstantIntOp::create(builder, type, size);
  });
}

/// Its parameters are the captures, the dynamic sizes, and those of Threads.h.
static gpu::GPUFuncOp createFunction(gpu::GPUModuleOp kernels,
                                     KernelFuncOp kernel,
                                     const Mapping &mapping) {
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), kernels.getBody());
  Type pointer = getPointerType(builder);
  SmallVector<Type> types;
  for (Type type : TypeRange(kernel.getCaptures()))
    types.push_back(isa<MemRefType>(type) ? pointer : getStorageType(type));
  size_t numDynamic = llvm::count(kernel.getDomain(), ShapedType::kDynamic);
  types.append(numDynamic, builder.getI64Type());
  types.append(2, pointer);
  auto function = gpu::GPUFuncOp::create(builder, kernel.getSymName(),
                                         builder.getFunctionType(types, {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                    builder.getUnitAttr());
  function.setKnownBlockSize(
      {{static_cast<int32_t>(mapping.getNumThreads()), 1, 1}});
  mark::Schedule::set(function, builder.getStringAttr(mapping.describe()));

  builder.setInsertionPointToStart(&function.front());
  builder.setInsertionPoint(gpu::ReturnOp::create(builder));
  IRMapping captures;
  for (auto [capture, parameter] :
       llvm::zip(kernel.getCaptures(), function.getArguments())) {
    bool isBuffer = isa<MemRefType>(capture.getType());
    captures.map(capture,
                 isBuffer ? parameter
                          : fromStorage(builder, parameter, capture.getType()));
  }
  // After a failure, a loop on what was left unwritten might never end.
  if (kernel.getInPlace()) {
    Expr failure(builder, loadSlot(builder, getCallState(function),
                                   cuda::kFailureSlot, builder.getI64Type()));
    cf::AssertOp::create(builder, failure.eq(0), "");
  }
  mapping.emitBody(
      builder, function, captures,
      emitSizes(builder, kernel,
                function.getArguments().drop_back(2).take_back(numDynamic)));
  lowerAccesses(function, kernel.getInPlace());
  eraseDeadCode(function);
  return function;
}

static void replaceLaunch(LaunchOp launch, KernelFuncOp kernel,
                          gpu::GPUFuncOp function, const Mapping &mapping,
                          Value siteTable, int64_t firstSite, Value state) {
  ImplicitLocOpBuilder builder(launch.getLoc(), launch);
  SmallVector<Value> operands;
  for (Value value : launch->getOperands())
    operands.push_back(isa<MemRefType>(value.getType())
                           ? emitPointer(builder, value)
                           : toStorage(builder, value));
  Value blocks = builder.createOrFold<arith::IndexCastOp>(
      builder.getIndexType(),
      mapping.emitNumBlocks(builder, emitSizes(builder, kernel,
                                               ArrayRef(operands).take_back(
                                                   launch.getSizes().size()))));
  operands.append({emitAddress(builder, siteTable, builder.getI64Type(),
                               builder.getIndexAttr(firstSite)),
                   state});
  Value one = arith::ConstantIndexOp::create(builder, 1);
  Value threads =
      arith::ConstantIndexOp::create(builder, mapping.getNumThreads());
  gpu::LaunchFuncOp::create(builder, function, {blocks, one, one},
                            {threads, one, one},
                            /*dynamicSharedMemorySize=*/nullptr, operands);
  launch.erase();
}

static LogicalResult verifyFits(KernelFuncOp kernel) {
  constexpr size_t kMaxArguments = 500;
  if (kernel.getBody()->getNumArguments() > kMaxArguments)
    return emitError(kernel.getLoc())
           << "this op takes more than " << kMaxArguments
           << " values, which is too many for a kernel of a GPU; split it";
  auto visit = [](Operation *op) -> WalkResult {
    if (auto update = dyn_cast<memref::AtomicRMWOp>(op);
        update && update.getKind() != arith::AtomicRMWKind::ori)
      return emitError(op->getLoc())
             << "cannot compile this kind of atomic op for a GPU";
    return success();
  };
  return failure(kernel.walk(visit).wasInterrupted());
}

static LogicalResult distribute(ModuleOp module, func::FuncOp entry) {
  auto originals = llvm::to_vector(module.getOps<KernelFuncOp>());
  if (!llvm::all_of(originals, [](KernelFuncOp each) {
        return succeeded(verifyFits(each));
      }))
    return failure();
  DenseMap<StringRef, SmallVector<LaunchOp>> launches;
  DenseMap<Operation *, int64_t> firstSites;
  SmallVector<int64_t> sites;
  entry.walk([&](LaunchOp launch) {
    launches[launch.getKernel()].push_back(launch);
    firstSites[launch] = std::ssize(sites);
    llvm::append_range(sites, launch.getSites());
  });

  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  builder.getUnitAttr());
  auto kernels = gpu::GPUModuleOp::create(builder, "kernels");
  for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
    if (function != entry)
      function->moveBefore(kernels.getBody(), kernels.getBody()->end());

  Externals externals(module);
  builder.setInsertionPointToStart(&entry.front());
  Value context = entry.getArgument(0);
  Value state =
      externals.call(builder, "fmtGetDeviceState", context.getType(), context);
  Value siteTable = externals.call(
      builder, "fmtGetDeviceCopy", context.getType(),
      {context, externals.emitTable(builder, "sites", sites),
       arith::ConstantIntOp::create(builder, std::ssize(sites) * 8, 64)});

  for (KernelFuncOp kernel : originals) {
    ArrayRef<LaunchOp> own = launches[kernel.getSymName()];
    Alignment alignment(kernel, own);
    std::unique_ptr<Mapping> mapping = mapTiles(kernel, alignment);
    if (!mapping)
      mapping = mapPoints(kernel, alignment);
    gpu::GPUFuncOp function = createFunction(kernels, kernel, *mapping);
    for (LaunchOp launch : own)
      replaceLaunch(launch, kernel, function, *mapping, siteTable,
                    firstSites[launch], state);
    kernel.erase();
  }
  return success();
}

namespace {
struct GpuDistributePass : fmt::impl::GpuDistributePassBase<GpuDistributePass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getRuntimeEntry(getOperation());
    if (failed(entry) || failed(distribute(getOperation(), *entry)))
      signalPassFailure();
  }
};
} // namespace
