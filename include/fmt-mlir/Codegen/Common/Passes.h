//===- Passes.h - Passes that every target shares ---------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_COMMON_PASSES_H
#define FMT_MLIR_CODEGEN_COMMON_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::fmt {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fmt-mlir/Codegen/Common/Passes.h.inc"

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_COMMON_PASSES_H
