//===- Accumulate.h - How a reduction adds up -------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_ACCUMULATE_H
#define FMT_MLIR_LIB_TRANSFORMS_ACCUMULATE_H

#include "Blocks.h"
#include "ModelOps.h"

namespace mlir::fmt {

/// An input of a sum that holds the elements of a block format.
struct ScaledInput {
  OpOperand *use;
  const BlockFormat *format;
  Scales scales;
};

/// Makes the reduction `op` run in index order, with its rule's accumulator if
/// it has one, and applies the scales of `scaled`. Returns `op`, or the op that
/// replaces it, whose results may have other float types.
FailureOr<Operation *> accumulate(SiteBuilder &rounder, Operation *op,
                                  const ModelOp &model,
                                  ArrayRef<ScaledInput> scaled);

/// Whether the accumulator of `model`, whose op is now `op`, multiplies the
/// elements of `input`, and applies their scales itself.
bool takesElements(const ModelOp &model, Operation *op, OpOperand &input,
                   const BlockFormat &format);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_ACCUMULATE_H
