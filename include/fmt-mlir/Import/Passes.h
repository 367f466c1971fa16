//===- Passes.h - The import pass -------------------------------*- C++ -*-===//
//
// Declares fmt-import, which turns an exported model into plain linalg.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_IMPORT_PASSES_H
#define FMT_MLIR_IMPORT_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::fmt {

/// Declares `createImportPass` and `registerImportPasses`.
#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fmt-mlir/Import/Passes.h.inc"

/// Erases JAX's callbacks that return nothing, with a warning, and the tokens
/// that order them. This is the only step of the pass that changes how many
/// arguments and results a function has.
void dropCallbacks(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_IMPORT_PASSES_H
