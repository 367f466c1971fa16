//===- Passes.h - From an exported model to linalg --------------*- C++ -*-===//

#ifndef FMT_MLIR_IMPORT_PASSES_H
#define FMT_MLIR_IMPORT_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::fmt {

#define GEN_PASS_DECL
#include "fmt-mlir/Import/Passes.h.inc"

/// Adds the passes of `fmt-import`.
void buildImportPipeline(OpPassManager &passes);

/// That pipeline as one pass.
std::unique_ptr<Pass> createImportPass();
void registerImportPass();

/// Registers the pipeline and each of its passes.
void registerImportPasses();

/// What fmt-drop-callbacks does, which is the only step that changes how many
/// arguments and results a function has.
void dropCallbacks(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_IMPORT_PASSES_H
