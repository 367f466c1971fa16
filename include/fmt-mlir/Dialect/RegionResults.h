//===- RegionResults.h - Carrying more values out of a region ---*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_REGIONRESULTS_H
#define FMT_MLIR_DIALECT_REGIONRESULTS_H

#include "mlir/IR/Operation.h"

namespace mlir::fmt {

/// Whether addRegionResults knows how values flow through `op`.
bool canAddRegionResults(Operation *op);

/// Replaces `op` by one with a further scalar result for each of `inits`, and
/// returns those. `update` gives their values at the end of a block from those
/// at its start. A linalg.generic carries them through all its points.
SmallVector<Value> addRegionResults(
    Operation *op, ValueRange inits,
    function_ref<SmallVector<Value>(Block &, ValueRange carried)> update);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_REGIONRESULTS_H
