//===- Blocks.h - Rounds to block formats -----------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_BLOCKS_H
#define FMT_MLIR_LIB_TRANSFORMS_BLOCKS_H

#include "SiteBuilder.h"

namespace mlir::fmt {

struct BlockRequest {
  /// The field of the rule that asks.
  StringRef role;
  /// The dimension that blocks run along, which is by default the last.
  std::optional<int64_t> dim = {};
  /// Asks for elements and scales in place of values. It needs canSplit.
  bool wantsElements = false;
  /// Gives `past_amax`, and may ask for the bits of the tensor's own amax. Both
  /// are tensors of rank 0. Without it, there is no history.
  function_ref<Value(function_ref<Value()>)> exchangeAmax = {};
};

/// What the elements of a block format are still to be multiplied by.
struct Scales {
  /// Has the dimensions of the elements, but one entry for each block along the
  /// one that they run along. Null if a block is the whole tensor.
  Value ofBlocks;
  /// Tensors of rank 0.
  SmallVector<Value, 1> ofTensor;
};

struct Blocks {
  /// Each element times its scales or, with `scales`, the elements.
  Value values;
  std::optional<Scales> scales = {};
};

FailureOr<Blocks> formBlocks(SiteBuilder &rounder, Value value,
                             const BlockFormat &format,
                             const BlockRequest &request);

/// Whether each value is its element times the scales of its row.
bool canSplit(const BlockFormat &format);

/// The dimension of a contraction's input that its sum runs along, if any.
std::optional<int64_t> getBlockDim(OpClass opClass, OpOperand &input);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_BLOCKS_H
