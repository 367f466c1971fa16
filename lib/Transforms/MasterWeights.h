//===- MasterWeights.h - Weights from before their casts --------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_MASTERWEIGHTS_H
#define FMT_MLIR_LIB_TRANSFORMS_MASTERWEIGHTS_H

#include "SiteBuilder.h"

namespace mlir::fmt {

/// Moves the argument that `weight` comes from as the model does, but without
/// the roundings on the way. Those get the mark `fmt.bypassed`.
Value getMasterWeight(SiteBuilder &rounder, Value weight);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_MASTERWEIGHTS_H
