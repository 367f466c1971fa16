//===- Histograms.cpp - The histograms of a kernel on a GPU ---------------===//

#include "Histograms.h"

#include "ThreadCode.h"
#include "ThreadCounts.h"
#include "Threads.h"
#include "fmt-mlir/Codegen/Common/Pointers.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Numerics/Emitters.h"

using namespace mlir;
using namespace mlir::fmt;

static constexpr int64_t kNumBins = HistogramLayout::kNumBins;
/// With a contraction's operands and the counts, these fit into 48 KiB.
static constexpr int64_t kMaxSharedSites = 16;

Histograms::Histograms(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp kernel,
                       int64_t numSites, int64_t numRows)
    : builder(builder), kernel(kernel),
      numShared(std::min(numSites, kMaxSharedSites)),
      firstSlot(cuda::kCountersSlot + numRows * FMT_COUNTERS_PER_SITE),
      shared(createSharedMemory(builder, kernel, "bins",
                                numShared * kNumBins * 4)) {
  forEachSharedBin([&](Expr number, Value address) {
    LLVM::StoreOp::create(builder, number.like(0), address);
  });
  gpu::BarrierOp::create(builder);
}

void Histograms::forEachSharedBin(function_ref<void(Expr, Value)> body) {
  Type i32 = builder.getI32Type();
  emitLoop(emitId<gpu::ThreadIdOp>(builder, i32), numShared * kNumBins,
           kernel.getKnownBlockSize()->front(), [&](Expr number) {
             body(number, emitAddress(builder, shared, i32, Value(number)));
           });
}

Value Histograms::getBin(Expr site, Expr bin) {
  return emitAddress(builder,
                     emitRowAddress(builder, kernel, site, firstSlot, kNumBins),
                     builder.getI64Type(), Value(bin));
}

void Histograms::sample(RoundOp op) {
  Type i64 = builder.getI64Type();
  int64_t site = *op.getSite();
  for (Value lane :
       unpackLanes(builder, emitHistogramBin({builder, op.getInput()}))) {
    Expr bin(builder, lane);
    if (site >= numShared) {
      emitAtomicAdd(getBin(bin.like(site), bin), bin.constant(i64, 1));
      continue;
    }
    Value address = emitAddress(builder, shared, bin.getElementType(),
                                Value(bin + site * kNumBins));
    Expr old(builder, LLVM::AtomicRMWOp::create(
                          builder, LLVM::AtomicBinOp::add, address, bin.like(1),
                          LLVM::AtomicOrdering::monotonic));
    // In a long loop, a bin of 32 bits may carry.
    if (boundValues(op) > UINT16_MAX)
      emitIf(old.eq(UINT32_MAX), [&] {
        emitAtomicAdd(getBin(bin.like(site), bin),
                      bin.constant(i64, uint64_t{1} << 32));
      });
  }
}

void Histograms::flush() {
  gpu::BarrierOp::create(builder);
  forEachSharedBin([&](Expr number, Value address) {
    Expr count(builder,
               LLVM::LoadOp::create(builder, builder.getI32Type(), address));
    emitIf(count.ne(0), [&] {
      emitAtomicAdd(getBin(number.apply<arith::DivUIOp>(kNumBins),
                           number.apply<arith::RemUIOp>(kNumBins)),
                    count.resize(builder.getI64Type()));
    });
  });
}
