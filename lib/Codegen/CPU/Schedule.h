//===- Schedule.h - The shape of a kernel's tiles ---------------*- C++ -*-===//
//
// A tile is some rows by some lanes of the domain. Points are independent, so
// no choice made here changes a result.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_LIB_CODEGEN_CPU_SCHEDULE_H
#define FMT_MLIR_LIB_CODEGEN_CPU_SCHEDULE_H

#include "fmt-mlir/Codegen/CPU/Target.h"
#include "fmt-mlir/Codegen/Common/Slopes.h"

namespace mlir::fmt {

/// A read or write of memory in a kernel's body.
struct Access {
  Operation *op;
  /// Of the position in memory.
  Slopes::PerDim slopes;
  bool isStore = false;
  /// Whether packing can make it contiguous in each dimension.
  SmallVector<bool, 8> isPackable;
  /// Whether packing would cost a call nothing.
  bool isPrepared = false;
};

/// How often `op` runs for each point, guessing the length of dynamic loops.
double getTrips(Operation *op);

/// How many points make the same read, guessing dynamic sizes.
double getReuse(const Access &access, ArrayRef<int64_t> sizes);

struct LaneChoice {
  unsigned dim = 0;
  /// The number of vectors that a row of a tile keeps in registers.
  int vectors = 1;
  /// Whether all tiles with the same lanes come in one run.
  bool isOutermost = false;
};

LaneChoice chooseLanes(Block &body, ArrayRef<int64_t> sizes,
                       ArrayRef<Access> accesses, CpuTargetAttr target);

struct Schedule {
  /// The sizes of the domain after collapsing; a dimension that another one has
  /// absorbed has size 1.
  SmallVector<int64_t> sizes;
  unsigned laneDim = 0, rowDim = 0;
  /// The number of lanes in a vector.
  int width = 1;
  int rows = 1, vectors = 1;
  /// The dimensions as tiles count through them, slowest first.
  SmallVector<unsigned> order;
  /// About how many cycles a tile takes.
  int64_t cost = 1;

  /// The extent of a tile in `dim`.
  int64_t getStep(unsigned dim) const {
    if (dim == laneDim)
      return int64_t{width} * vectors;
    return dim == rowDim ? rows : 1;
  }
};

/// Schedules a body whose memrefs are flat. The last two of `sizes` must be 1,
/// so that there is always a dimension for lanes and one for rows.
Schedule makeSchedule(Block &body, const Slopes &slopes,
                      ArrayRef<int64_t> sizes, std::optional<LaneChoice> lanes,
                      CpuTargetAttr target);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_CPU_SCHEDULE_H
