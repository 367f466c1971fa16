//===- Emulator.h - Applies a policy to a model -----------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_TRANSFORMS_EMULATOR_H
#define FMT_MLIR_LIB_TRANSFORMS_EMULATOR_H

#include "fmt-mlir/Policy/Choice.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::fmt {

/// Converts the policy's proxies, and applies its rules. `offer` may be null.
LogicalResult applyPolicy(ModuleOp module, const Policy &policy,
                          const Offer *offer);

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_TRANSFORMS_EMULATOR_H
