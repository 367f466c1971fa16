//===- Staging.h - Operands through shared memory ---------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_STAGING_H
#define FMT_MLIR_LIB_CODEGEN_GPU_STAGING_H

#include "Accesses.h"
#include "Contraction.h"
#include "ThreadCode.h"
#include "fmt-mlir/Dialect/Expr.h"

namespace mlir::fmt {

/// The threads of a block stand in a square with this side.
inline constexpr int64_t kSide = 16;

/// The rows or the columns of a block's tile. A position numbers all of the
/// contraction's rows or columns.
struct TileAxis {
  int64_t getLength() const { return kSide * perThread; }
  /// A thread's places come in runs of this length, which it reads at once.
  int64_t getRun() const { return std::min(perThread, kWide); }
  /// Where in the tile the thread's place `number` is.
  Expr getOffset(Expr number) const;
  /// Gives `point` the indices of `position`.
  void bind(IRMapping &point, Value position) const;

  /// The kernel's indices, and their sizes.
  SmallVector<Value> indices, sizes;
  Expr size, first, thread;
  int64_t perThread = 1;
  /// Whether kWide positions from a multiple of that differ in the last index
  /// alone.
  bool hasWholeRuns = false;
};

/// Emits a loop of a contraction in slices of a few steps. The threads of a
/// block load a slice's operands together into shared memory, and each then
/// takes those steps for its own points, in order. Meanwhile the next slice is
/// on its way into registers.
class StagedLoop {
public:
  StagedLoop(scf::ForOp loop, ArrayRef<Contraction::Operand> operands,
             const TileAxis &rows, const TileAxis &columns,
             const Alignment &alignment);

  int64_t getSharedBytes() const { return sharedBytes; }

  /// The points of `code` are the thread's rows times its columns.
  void emit(ImplicitLocOpBuilder &builder, ThreadCode &code, Value shared);

private:
  /// One operand's part of a slice: a line of the tile for each step.
  struct Stage {
    memref::LoadOp load;
    const TileAxis *axis;
    /// Whether neighbouring threads load neighbouring steps.
    bool runsAlong;
    int64_t width, firstByte = 0;

    /// The padding spreads the steps over the banks of shared memory.
    int64_t getStride() const { return axis->getLength() + kWide; }
  };
  /// What one thread loads at once.
  struct Piece {
    Expr step, offset, exists;
  };

  void layOut();
  SmallVector<Piece> getPieces(const Stage &stage) const;
  Value getAddress(const Stage &stage, Expr step, Expr offset) const;
  Expr getCounter(Expr step) const;
  SmallVector<Value> fetch(Expr firstStep) const;
  void share(ValueRange fetched) const;
  SmallVector<Value> emitStep(Expr firstStep, Expr step,
                              ValueRange carried) const;
  SmallVector<Value> emitSteps(Expr firstStep, ValueRange carried) const;

  scf::ForOp loop;
  const TileAxis &rows, &columns;
  SmallVector<Stage> stages;
  /// The steps in a slice.
  int64_t depth, sharedBytes = 0;
  std::optional<int64_t> staticSteps;

  // These hold during `emit`.
  ThreadCode *code = nullptr;
  Value shared;
  Expr begin, numSteps;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_STAGING_H
