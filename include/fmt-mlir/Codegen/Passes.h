//===- Passes.h - All passes of the back ends -------------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_PASSES_H
#define FMT_MLIR_CODEGEN_PASSES_H

#include "fmt-mlir/Codegen/CPU/Passes.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Numerics/Passes.h"

namespace mlir::fmt {

inline void registerCodegenPasses() {
  registerNumericsPasses();
  registerCommonCodegenPasses();
  registerCpuPasses();
  registerGpuPasses();
}

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_PASSES_H
