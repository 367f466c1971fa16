//===- Init.cpp - Registration of dialects and passes ---------------------===//

#include "fmt-mlir/Init/Init.h"

#include "fmt-mlir/Codegen/Passes.h"
#include "fmt-mlir/Conversion/Passes.h"
#include "fmt-mlir/Dialect/FmtTypes.h"
#include "fmt-mlir/Import/Passes.h"
#include "fmt-mlir/Transforms/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;

void fmt::registerDialects(DialectRegistry &registry) {
  registry.insert<FmtDialect>();
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

void fmt::registerPasses() {
  registerImportPasses();
  registerFmtTransformsPasses();
  registerConversionPasses();
  registerCodegenPasses();
}
