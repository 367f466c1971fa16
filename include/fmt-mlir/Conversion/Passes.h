//===- Passes.h - Lowering to upstream dialects -----------------*- C++ -*-===//

#ifndef FMT_MLIR_CONVERSION_PASSES_H
#define FMT_MLIR_CONVERSION_PASSES_H

#include "fmt-mlir/Format/Watch.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::fmt {

/// The rows that fmt-watch added.
std::vector<WatchInfo> readWatches(ModuleOp module);

#define GEN_PASS_DECL
#include "fmt-mlir/Conversion/Passes.h.inc"

#define GEN_PASS_REGISTRATION
#include "fmt-mlir/Conversion/Passes.h.inc"

/// Adds the passes of `fmt-lower`.
void buildLowerPipeline(OpPassManager &passes);

/// That pipeline as one pass.
std::unique_ptr<Pass> createLowerPass();
void registerLowerPass();

/// Registers the pipeline, each of its passes, and those that add counts.
void registerConversionPasses();

} // namespace mlir::fmt

#endif // FMT_MLIR_CONVERSION_PASSES_H
