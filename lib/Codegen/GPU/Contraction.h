//===- Contraction.h - Kernels whose points share their loads ---*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CODEGEN_GPU_CONTRACTION_H
#define FMT_MLIR_LIB_CODEGEN_GPU_CONTRACTION_H

#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/KernelOps.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::fmt {

/// A loop of a kernel in which the points of a row share one load, and those of
/// a column another. What it does with them is of no concern, so this covers
/// matmuls, convolutions, accumulators and matrix units.
struct Contraction {
  static std::optional<Contraction> find(KernelFuncOp kernel);

  /// A load that each step of a loop makes.
  struct Operand {
    memref::LoadOp load;
    /// Whether its place follows the row, and not the column.
    bool isOfRow;
    /// Whether the next row or column takes the next element.
    bool isDenseAcross;
  };

  /// The outermost loop, in the kernel's own block.
  scf::ForOp root;
  /// The kernel's dimensions. In the first two, a contiguous one comes last.
  SmallVector<unsigned> rows, columns, batch;
  /// The loops that run alike in all rows and columns, with their operands.
  llvm::MapVector<Operation *, SmallVector<Operand>> loops;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_CODEGEN_GPU_CONTRACTION_H
