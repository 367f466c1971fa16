//===- LoopNest.h - Loops that update buffers -------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_LOOPNEST_H
#define FMT_MLIR_LIB_CODEGEN_GPU_LOOPNEST_H

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fmt {

/// An `scf.for` of scalar code, and the loops in it that surround all that it
/// updates and counts. Each starts at 0, steps by 1 and carries nothing, and
/// its bound is known before the first.
class LoopNest {
public:
  /// Empty if `root` is no such loop, or reaches a buffer by two names.
  static std::optional<LoopNest> analyze(scf::ForOp root,
                                         const BufferViewFlowAnalysis &views);

  /// The outermost first.
  ArrayRef<scf::ForOp> getLoops() const { return loops; }

  /// Whether no two iterations of `loop` touch one element that is updated.
  bool isParallel(scf::ForOp loop) const;

  /// If each iteration updates at most one position, and no update decides a
  /// position: the store. Only its block then counts. Else null.
  memref::StoreOp findScatter() const;

  /// Whether the place of `scatter`, or whether it runs, depends on `loop`
  /// other than by having its counter as an index.
  static bool steers(scf::ForOp loop, memref::StoreOp scatter);

  /// Copies the nest, with only one iteration of each loop in `fixed`.
  IRMapping clone(OpBuilder &builder, ArrayRef<scf::ForOp> fixed,
                  ValueRange counters) const;

private:
  SmallVector<scf::ForOp> loops;
  /// The stores, and the loads from their buffers.
  SmallVector<Operation *> accesses;
  SmallVector<Operation *> counting;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_LOOPNEST_H
