//===- Blocks.h - Rounds to block formats -----------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_BLOCKS_H
#define FMT_MLIR_LIB_TRANSFORMS_BLOCKS_H

#include "SiteBuilder.h"

namespace mlir::fmt {

struct Blocks {
  /// Each element times its scales.
  Value values;
  /// Where one scale serves the whole tensor: the elements, and that scale as a
  /// tensor of rank 0.
  Value elements = nullptr, scale = nullptr;
};

/// Rounds `value` in blocks along `dim`, which is by default the last.
FailureOr<Blocks> formBlocks(SiteBuilder &rounder, Value value,
                             const BlockFormat &format, StringRef role,
                             std::optional<int64_t> dim);

/// The dimension of a contraction's input that its sum runs along, if any.
std::optional<int64_t> getBlockDim(OpClass opClass, OpOperand &input);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_BLOCKS_H
