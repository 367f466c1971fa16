//===- ThreadCounts.cpp - The counts of a kernel on a GPU -----------------===//

#include "ThreadCounts.h"

#include "ThreadCode.h"
#include "Threads.h"
#include "fmt-mlir/Codegen/Common/Pointers.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Format/Counts.h"
#include "mlir/IR/TypeUtilities.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

/// The lanes of a warp can add up numbers of this many bits in one instruction.
static constexpr int kSumBits = 27;
static constexpr unsigned kFirstRare = static_cast<unsigned>(Count::Underflow),
                          kNumRare = 4;

int64_t fmt::getNumLanes(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getNumElements() : 1;
}

double fmt::boundValues(Operation *op) {
  double bound = getNumLanes(op->getOperand(0));
  if (auto tally = dyn_cast<TallyOp>(op))
    bound *=
        std::ldexp(
            1.0,
            getElementTypeOrSelf(tally.getAmount()).getIntOrFloatBitWidth()) -
        1;
  for (auto loop = op->getParentOfType<LoopLikeOpInterface>(); loop;
       loop = loop->getParentOfType<LoopLikeOpInterface>()) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    bound *= trips ? std::max(trips->roundToDouble(), 1.0) : HUGE_VAL;
  }
  return bound;
}

Expr fmt::countLanes(Expr mask) {
  ImplicitLocOpBuilder &builder = mask.getBuilder();
  Expr count;
  for (Value lane : unpackLanes(builder, mask.resize(builder.getI32Type())))
    count = count ? count + Expr(builder, lane) : Expr(builder, lane);
  return count;
}

Value fmt::emitRowAddress(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp kernel,
                          Value site, int64_t firstSlot, int64_t length) {
  Type i64 = builder.getI64Type();
  Expr row(builder, LLVM::LoadOp::create(
                        builder, i64,
                        emitAddress(builder, getSiteTable(kernel), i64, site)));
  return emitAddress(builder, getCallState(kernel), i64,
                     Value(row * length + firstSlot));
}

void fmt::emitAtomicAdd(Value address, Expr amount) {
  LLVM::AtomicRMWOp::create(amount.getBuilder(), LLVM::AtomicBinOp::add,
                            address, amount, LLVM::AtomicOrdering::monotonic);
}

ThreadCounts::ThreadCounts(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp kernel,
                           ArrayRef<Operation *> counting)
    : builder(builder), kernel(kernel) {
  for (Operation *op : counting)
    sites[*getSiteOf(op)].bound += boundValues(op);
}

Expr ThreadCounts::read(Value counter) {
  Type type = counter.getDefiningOp<LLVM::AllocaOp>().getElemType();
  return {builder, LLVM::LoadOp::create(builder, type, counter)};
}

/// Creates `counter` if it is null.
void ThreadCounts::increase(Value &counter, double bound, Expr amount) {
  if (!counter) {
    Type type = builder.getIntegerType(bound < 1 << kSumBits ? 32 : 64);
    counter = createStackArray(kernel.front(), type, 1);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfterValue(counter);
    LLVM::StoreOp::create(builder, amount.constant(type, 0), counter);
  }
  Expr old = read(counter);
  LLVM::StoreOp::create(builder, old + amount.resize(old.getElementType()),
                        counter);
}

void ThreadCounts::addTotal(RoundOp op) {
  Block *block = op->getBlock();
  sites[*op.getSite()].totals[block] += getNumLanes(op.getInput());
  if (!runs.contains(block))
    increase(runs[block], boundValues(op),
             {builder, arith::ConstantIntOp::create(builder, 1, 32)});
}

void ThreadCounts::add(uint64_t site, unsigned column, Expr amount) {
  increase(sites[site].columns[column], sites[site].bound, amount);
}

void ThreadCounts::addRare(uint64_t site, Expr events) {
  if (sites[site].bound <= UINT8_MAX)
    return increase(sites[site].rare, /*bound=*/0, events);
  for (unsigned byte = 0; byte < kNumRare; ++byte)
    add(site, kFirstRare + byte, (events >> 8 * byte) & UINT8_MAX);
}

/// An i32 stays one, so it must be below 2^kSumBits.
Expr ThreadCounts::sumInWarp(Expr count) {
  Type i32 = builder.getI32Type(), i64 = builder.getI64Type();
  if (count.getWidth() == 32)
    return {builder, gpu::SubgroupReduceOp::create(builder, count,
                                                   gpu::AllReduceOperation::ADD,
                                                   /*uniform=*/true)};
  Expr low = sumInWarp((count & ((1 << kSumBits) - 1)).resize(i32));
  Expr high = sumInWarp((count >> kSumBits).resize(i32));
  return (high.resize(i64) << kSumBits) + low.resize(i64);
}

/// Gives an i64 for each column.
SmallVector<Expr> ThreadCounts::sumInWarp(const Site &site,
                                          DenseMap<Block *, Expr> &runSums) {
  Type i64 = builder.getI64Type();
  SmallVector<Expr> sums;
  for (Value counter : site.columns)
    sums.push_back(
        counter ? sumInWarp(read(counter)).resize(i64)
                : Expr(builder, arith::ConstantIntOp::create(builder, 0, 64)));
  Expr &total = sums[static_cast<unsigned>(Count::Total)];
  for (auto [block, values] : site.totals) {
    if (!runSums.contains(block))
      runSums[block] = sumInWarp(read(runs[block])).resize(i64);
    total = total + runSums[block] * values;
  }
  // Every other byte at a time, which leaves each room for its sum.
  for (unsigned odd = 0; site.rare && odd < 2; ++odd) {
    Expr pair =
        sumInWarp((read(site.rare) >> 8 * odd) & 0x00ff00ff).resize(i64);
    Expr &low = sums[kFirstRare + odd], &high = sums[kFirstRare + odd + 2];
    low = low + (pair & UINT16_MAX);
    high = high + (pair >> 16);
  }
  return sums;
}

void ThreadCounts::flush() {
  // In each batch, one thread adds up each counter's sums.
  constexpr int64_t kBatch = 8, kColumns = FMT_COUNTERS_PER_SITE,
                    kSlots = kBatch * kColumns;
  static_assert(kSlots <= 2 * kWarpSize, "the smallest block is too small");
  if (sites.empty())
    return;
  Type i64 = builder.getI64Type();
  int64_t numWarps = kernel.getKnownBlockSize()->front() / kWarpSize;
  int64_t numSites = sites.rbegin()->first + 1;
  Value shared =
      createSharedMemory(builder, kernel, "counts", numWarps * kSlots * 8);
  Expr thread = emitId<gpu::ThreadIdOp>(builder, builder.getI32Type());
  auto getSlot = [&](Expr number) {
    return emitAddress(builder, shared, i64, Value(number));
  };
  DenseMap<Block *, Expr> runSums;

  for (int64_t first = 0; first < numSites; first += kBatch) {
    SmallVector<Expr> sums;
    for (int64_t site = first; site < std::min(first + kBatch, numSites);
         ++site)
      llvm::append_range(sums, sumInWarp(sites[site], runSums));
    if (first > 0)
      gpu::BarrierOp::create(builder);
    emitIf((thread & (kWarpSize - 1)).eq(0), [&] {
      Expr start = thread.apply<arith::DivUIOp>(kWarpSize) * kSlots;
      for (auto [slot, sum] : llvm::enumerate(sums))
        LLVM::StoreOp::create(builder, sum, getSlot(start + slot));
    });
    gpu::BarrierOp::create(builder);
    emitIf(thread < sums.size(), [&] {
      Expr sum = thread.constant(i64, 0);
      for (int64_t warp = 0; warp < numWarps; ++warp)
        sum = sum + Expr(builder,
                         LLVM::LoadOp::create(builder, i64,
                                              getSlot(thread + warp * kSlots)));
      emitIf(sum.ne(0), [&] {
        Value row = emitRowAddress(
            builder, kernel, thread.apply<arith::DivUIOp>(kColumns) + first,
            cuda::kCountersSlot, kColumns);
        emitAtomicAdd(
            emitAddress(builder, row, i64,
                        Value(thread.apply<arith::RemUIOp>(kColumns))),
            sum);
      });
    });
  }
}
