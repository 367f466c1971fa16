//===- Vectorizer.h - One point's code, for many points at once -*- C++ -*-===//
//
// Emits a scalar body for a tile of rows and vectors. A value that is the same
// along the lanes, or grows linearly with them, stays a scalar, and one that is
// the same down the rows is computed once. Branches become masks.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_CODEGEN_CPU_VECTORIZER_H
#define FMT_MLIR_LIB_CODEGEN_CPU_VECTORIZER_H

#include "Counters.h"
#include "Schedule.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fmt {

/// What all the code of one kernel shares.
struct KernelContext {
  ImplicitLocOpBuilder &builder;
  /// The first block of the function.
  Block &entry;
  const Slopes &slopes;
  const Schedule &schedule;
  Counters &counters;
  Externals &externals;
  Value state;
  /// The number of each site that the body refers to.
  SmallVector<Value> sites;
};

class Vectorizer {
public:
  /// One vector of a tile.
  struct Place {
    int row, vector;
  };

  /// `laneMasks` has the lanes of each vector that are inside the domain, and
  /// `rowMasks` an i1 for each row that is not a repeat. Null means all.
  Vectorizer(KernelContext &context, ArrayRef<Value> laneMasks,
             ArrayRef<Value> rowMasks);

  ArrayRef<Place> getPlaces() const { return places; }

  /// Gives `value` its vector at `place`, or its first lane if it is no vector.
  /// A memref gets a pointer.
  void bind(Value value, Place place, Value emitted);

  Value getVector(Value value, Place place);

  void emit(ArrayRef<Operation *> ops);

  /// Asks for the memory of a load or store whose offset was emitted, `ahead`
  /// elements further on, if its vectors or its rows are contiguous.
  void prefetch(Operation *access, int64_t ahead = 0);

private:
  bool isVector(Value value) const;
  size_t getIndex(Place place) const;
  Value &getSlot(Value value, Place place);
  Value getScalar(Value value, Place place);
  Value broadcast(Value scalar);
  Value getSteps(Type element, int64_t slope);
  /// The vectors of each of `values` at each place, and binding them so.
  SmallVector<Value> getAll(ValueRange values);
  void bindAll(ValueRange values, ValueRange all);
  Value intersect(Value mask, Value other);
  Value getCountedLanes(Place place);
  Value emitAnyLane();
  Value getFullMask(Place place);
  bool isContiguous(Value offset) const;
  Value emitLaneAddresses(Value memref, Value offset, Place place);

  void emitBlock(Block &block);
  void emitFor(scf::ForOp loop);
  void prefetchEachLane(Operation *access, int64_t across);
  void prefetchStrided(scf::ForOp loop);
  void prefetchNextRows(memref::LoadOp load, scf::ForOp loop);
  void emitSkippable(Block &block);
  void emitIf(scf::IfOp branch);
  void emitAt(Operation *op, Place place);
  void emitEffect(Operation *op, Place place);
  void emitElementwise(Operation *op, Place place);
  void emitPrefetch(Operation *access, Place place, Value offset,
                    bool isUrgent);
  bool readsColumns(memref::LoadOp load) const;
  Value emitColumn(memref::LoadOp load, Place place);
  Value emitLoad(memref::LoadOp load, Place place);
  void emitStore(memref::StoreOp store, Place place);

  KernelContext &context;
  ImplicitLocOpBuilder &builder;
  int width, vectors;
  SmallVector<Place> places;
  /// For each place, the lanes that may touch memory.
  SmallVector<Value> masks;
  SmallVector<Value> rowMasks;
  bool isInBranch = false;
  DenseMap<Value, SmallVector<Value, 1>> emitted;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_CPU_VECTORIZER_H
