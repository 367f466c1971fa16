//===- Passes.h - The passes that decide bits -------------------*- C++ -*-===//

#ifndef FMT_MLIR_NUMERICS_PASSES_H
#define FMT_MLIR_NUMERICS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::fmt {

#define GEN_PASS_DECL
#include "fmt-mlir/Numerics/Passes.h.inc"

struct NumericsOptions {
  /// Whether sites count.
  bool counters = true;
  /// Whether the entry function takes an amount that raises every bias.
  bool shiftBias = false;
  /// Whether it takes and gives the codes of narrow builtin floats.
  bool passCodes = false;
  /// Whether it takes the layout of every format.
  bool varyLayout = false;
};

/// Adds the passes of `fmt-numerics`, with which every back end starts. They
/// leave no op whose result a back end could choose.
void buildNumericsPipeline(OpPassManager &passes,
                           const NumericsOptions &options = {});

/// Registers the pipeline and each of its passes.
void registerNumericsPasses();

/// The name of the argument that `fmt-vary-layout` adds.
inline constexpr StringLiteral kLayoutArgument = "layout";

/// Whether `shift-bias` and `vary-layout` are possible for this module.
bool canShiftBias(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_NUMERICS_PASSES_H
