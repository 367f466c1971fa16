//===- VectorMemory.cpp - The Vectorizer's loads, stores and prefetches ---===//

#include "Transpose.h"
#include "Vectorizer.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

bool Vectorizer::isContiguous(Value offset) const {
  return width == 1 ||
         context.slopes.get(offset, context.schedule.laneDim) == 1;
}

/// One address if the lanes are contiguous, else a vector of them.
Value Vectorizer::emitLaneAddresses(Value memref, Value offset, Place place) {
  Type element = getElementTypeOrSelf(memref);
  Value base = getSlot(memref, place);
  int64_t slope = context.slopes.get(offset, context.schedule.laneDim);
  // With 32-bit offsets, one instruction gathers twice as many lanes.
  if (width > 1 && !llvm::isInt<24>(slope))
    return emitAddress(builder, base, element, getVector(offset, place));
  Value first = emitAddress(builder, base, element, getScalar(offset, place));
  if (isContiguous(offset))
    return first;
  return emitAddress(builder, first, element,
                     getSteps(builder.getI32Type(), slope));
}

/// Whether each lane of `load` runs along a row of its own, from the start of
/// its loop and for whole vectors.
bool Vectorizer::readsColumns(memref::LoadOp load) const {
  auto loop = dyn_cast<scf::ForOp>(load->getParentOp());
  Value offset = load.getIndices().front();
  if (!loop || !isZeroInteger(loop.getLowerBound()) ||
      !isOneInteger(loop.getStep()) ||
      getConstantIntValue(loop.getUpperBound()).value_or(1) % width != 0 ||
      getStorageType(load.getType()).getIntOrFloatBitWidth() != 32 ||
      isVector(offset))
    return false;
  return Slopes(*loop.getBody(), loop.getInductionVar()).get(offset, 0) == 1;
}

/// Every `width` iterations, transposes what the next ones read.
Value Vectorizer::emitColumn(memref::LoadOp load, Place place) {
  Value offset = load.getIndices().front();
  Type stored = getStorageType(load.getType());
  auto type = VectorType::get(width, stored);
  Value counter = cast<scf::ForOp>(load->getParentOp()).getInductionVar();
  Expr column = Expr(builder, getScalar(counter, place)) & (width - 1);
  Value columns = createStackArray(context.entry, type, width);
  auto branch = scf::IfOp::create(builder, column.eq(0));
  builder.setInsertionPointToStart(branch.thenBlock());
  emitTransposition(builder,
                    emitAddress(builder, getSlot(load.getMemRef(), place),
                                stored, getScalar(offset, place)),
                    context.slopes.get(offset, context.schedule.laneDim),
                    columns, width, context.externals);
  builder.setInsertionPointAfter(branch);
  return LLVM::LoadOp::create(
      builder, type, emitAddress(builder, columns, type, Value(column)));
}

/// Whether `offset` is a lane of a panel, which is padded to a tile's width.
static bool isInPanel(Value offset) {
  Operation *op = offset.getDefiningOp();
  // The lane is the last term of the offset, times its stride.
  if (isa_and_present<arith::AddIOp>(op))
    return isInPanel(op->getOperand(1));
  if (isa_and_present<arith::MulIOp>(op))
    return isInPanel(op->getOperand(0));
  return isa_and_present<arith::RemUIOp>(op) && mark::InTile::isOn(op);
}

Value Vectorizer::emitLoad(memref::LoadOp load, Place place) {
  Value offset = load.getIndices().front();
  Type stored = getStorageType(load.getType());
  auto loadAll = [&](Type type, Value address) -> Value {
    // No kernel writes what it reads.
    return LLVM::LoadOp::create(builder, type, address, kLoadAlignment,
                                /*isVolatile=*/false, /*isNonTemporal=*/false,
                                /*isInvariant=*/true);
  };
  auto getZeros = [&](Type type) -> Value {
    return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  };
  auto loadSome = [&](Type type, Value address, Value mask) -> Value {
    return LLVM::MaskedLoadOp::create(builder, type, address, mask,
                                      getZeros(type), kLoadAlignment);
  };

  Value mask = masks[getIndex(place)];
  if (!isVector(load)) {
    Value address = emitAddress(builder, getSlot(load.getMemRef(), place),
                                stored, getScalar(offset, place));
    if (!isInBranch)
      return loadAll(stored, address);
    Value isTaken = vector::BroadcastOp::create(
        builder, VectorType::get(1, builder.getI1Type()),
        emitAny({builder, mask}));
    return vector::ExtractOp::create(
        builder, loadSome(VectorType::get(1, stored), address, isTaken), 0);
  }

  if (!isContiguous(offset) && !mask && readsColumns(load))
    return emitColumn(load, place);
  auto type = VectorType::get(width, stored);
  Value addresses = emitLaneAddresses(load.getMemRef(), offset, place);
  if (!isContiguous(offset))
    return LLVM::masked_gather::create(builder, type, addresses,
                                       getFullMask(place), getZeros(type),
                                       kLoadAlignment);
  if (!mask || (isInPanel(offset) && !isInBranch))
    return loadAll(type, addresses);
  return loadSome(type, addresses, mask);
}

void Vectorizer::emitStore(memref::StoreOp store, Place place) {
  Value offset = store.getIndices().front();
  Value value = toStorage(builder, getVector(store.getValue(), place));
  unsigned alignment = getElementTypeOrSelf(value).getIntOrFloatBitWidth() / 8;
  Value addresses = emitLaneAddresses(store.getMemRef(), offset, place);
  if (!isContiguous(offset)) {
    LLVM::masked_scatter::create(builder, value, addresses, getFullMask(place),
                                 alignment);
    return;
  }
  OpBuilder::InsertionGuard guard(builder);
  if (Value mask = masks[getIndex(place)]) {
    // Without AVX-512 a masked store is slow, and most vectors are whole.
    auto branch = scf::IfOp::create(builder, emitAny(~Expr(builder, mask)),
                                    /*withElseRegion=*/true);
    builder.setInsertionPointToStart(branch.thenBlock());
    LLVM::MaskedStoreOp::create(builder, value, addresses, mask, alignment);
    builder.setInsertionPointToStart(branch.elseBlock());
  }
  LLVM::StoreOp::create(builder, value, addresses, alignment);
}

void Vectorizer::emitPrefetch(Operation *access, Place place, Value offset,
                              bool isUrgent) {
  Value memref = access->getOperands().drop_back().back();
  LLVM::Prefetch::create(builder,
                         emitAddress(builder, getSlot(memref, place),
                                     getElementTypeOrSelf(memref), offset),
                         /*rw=*/0, /*hint=*/isUrgent ? 3 : 2, /*cache=*/1);
}

/// For a tile that lies transposed in memory, with a cache line for each lane.
void Vectorizer::prefetchEachLane(Operation *access, int64_t across) {
  Place last{places.back().row, 0};
  Expr first(builder, getScalar(access->getOperands().back(), last));
  for (int lane = 0; lane < vectors * width; ++lane)
    emitPrefetch(access, last, first + lane * across, /*isUrgent=*/false);
}

void Vectorizer::prefetch(Operation *access, int64_t ahead) {
  constexpr int64_t kLineBits = 512;
  Value offset = access->getOperands().back();
  Value memref = access->getOperands().drop_back().back();
  Type element = getStorageType(getElementTypeOrSelf(memref));
  int64_t across = context.slopes.get(offset, context.schedule.laneDim);
  int64_t down = context.slopes.get(offset, context.schedule.rowDim);
  if (across != 0 && across != 1) {
    if (down == 1 && across != Slopes::kVarying && ahead == 0)
      prefetchEachLane(access, across);
    return;
  }
  int64_t vectorsPerLine =
      llvm::divideCeil(kLineBits, width * element.getIntOrFloatBitWidth());
  for (Place place : places) {
    // Neighbours share a cache line, and the last row reaches furthest.
    if ((across == 0 ? place.vector : place.vector % vectorsPerLine) != 0 ||
        ((down == 0 || down == 1) && place.row != places.back().row))
      continue;
    emitPrefetch(access, place, Expr(builder, getScalar(offset, place)) + ahead,
                 /*isUrgent=*/ahead != 0);
  }
}

/// The CPU finds consecutive lines by itself, but is late for distant ones.
void Vectorizer::prefetchStrided(scf::ForOp loop) {
  constexpr int64_t kIterationsAhead = 16, kMinStride = 128;
  Slopes alongLoop(*loop.getBody(), loop.getInductionVar());
  for (auto load : loop.getOps<memref::LoadOp>()) {
    int64_t stride = alongLoop.get(load.getIndices().front(), 0);
    if (stride >= kMinStride && getTrips(load) > 4 * kIterationsAhead)
      prefetch(load, stride * kIterationsAhead);
    else if (stride == 1)
      prefetchNextRows(load, loop);
  }
}

/// If `loop` reads whole rows of a large matrix, asks for the next tile's.
void Vectorizer::prefetchNextRows(memref::LoadOp load, scf::ForOp loop) {
  constexpr int64_t kCachedElements = 1 << 18;
  const Schedule &schedule = context.schedule;
  Value offset = load.getIndices().front();
  int64_t down = context.slopes.get(offset, schedule.rowDim);
  if (context.slopes.get(offset, schedule.laneDim) != 0 ||
      getConstantIntValue(loop.getUpperBound()) != down || down <= 0 ||
      schedule.sizes[schedule.rowDim] <= kCachedElements / down)
    return;
  Place first = places.front();
  Expr counter(builder, getScalar(loop.getInductionVar(), first));
  emitPrefetch(load, first,
               Expr(builder, getScalar(offset, first)) + schedule.rows * down +
                   counter * (schedule.rows - 1),
               /*isUrgent=*/false);
}
