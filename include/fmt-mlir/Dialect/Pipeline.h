//===- Pipeline.h - A pipeline as one pass ----------------------*- C++ -*-===//

#ifndef FMT_MLIR_DIALECT_PIPELINE_H
#define FMT_MLIR_DIALECT_PIPELINE_H

#include "mlir/Pass/PassManager.h"

namespace mlir::fmt {

/// A pass on modules that runs what `build` adds, for the constructors that
/// return a single pass. `argument` must be the pipeline's registered name.
std::unique_ptr<Pass> wrapPipeline(StringLiteral argument,
                                   function_ref<void(OpPassManager &)> build);

} // namespace mlir::fmt

#endif // FMT_MLIR_DIALECT_PIPELINE_H
