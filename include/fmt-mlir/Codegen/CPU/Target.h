//===- Target.h - What the CPU back end compiles for ------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_CPU_TARGET_H
#define FMT_MLIR_CODEGEN_CPU_TARGET_H

#include "fmt-mlir/Dialect/ModuleInfo.h"

namespace mlir::fmt {

/// What fmt-cpu-select-target chose. Emits an error if it has not run.
FailureOr<CpuTargetAttr> getCpuTarget(ModuleOp module);

/// The entry function, once it takes the runtime's context alone. Emits an
/// error before that.
FailureOr<func::FuncOp> getRuntimeEntry(ModuleOp module);

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_CPU_TARGET_H
