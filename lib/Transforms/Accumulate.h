//===- Accumulate.h - How a reduction adds up -------------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_ACCUMULATE_H
#define FMT_MLIR_LIB_TRANSFORMS_ACCUMULATE_H

#include "ModelOps.h"
#include "SiteBuilder.h"

namespace mlir::fmt {

/// Makes the reduction `op` run in index order, with its rule's accumulator if
/// it has one, and multiplies a sum by `scales`. Returns `op`, or the op that
/// replaces it, whose results may have other float types.
FailureOr<Operation *> accumulate(SiteBuilder &rounder, Operation *op,
                                  const ModelOp &model, ValueRange scales);

/// Whether `input` is a factor of a unit's products, so that a scale of the
/// whole tensor is applied to the sum instead.
bool takesElements(const Accumulator &accumulator, Operation *op,
                   OpOperand &input);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_ACCUMULATE_H
