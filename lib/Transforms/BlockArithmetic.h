//===- BlockArithmetic.h - From blocks to elements and scales ---*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_BLOCKARITHMETIC_H
#define FMT_MLIR_LIB_TRANSFORMS_BLOCKARITHMETIC_H

#include "Blocks.h"
#include "Tiling.h"

namespace mlir::fmt {

/// One tensor that is being rounded, in blocks along `dim`.
struct BlockJob {
  /// A part of the format, named after the whole.
  FormatAttr getPart(Format part, const Twine &suffix, bool saturates) const;

  TensorBuilder &tensors;
  Tiling &tiling;
  const BlockFormat &format;
  const BlockRequest &request;
  int64_t dim;
};

/// The values or, if they were asked for, the elements and their scales.
struct RoundedBlocks {
  Value values;
  Value scales = nullptr, tensorScale = nullptr;
};

/// For a format with a `scale_rule`, and for one with `steps`.
RoundedBlocks applyScaleRule(const BlockJob &job);
RoundedBlocks applySteps(const BlockJob &job);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_BLOCKARITHMETIC_H
