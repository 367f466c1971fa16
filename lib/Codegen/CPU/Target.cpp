//===- Target.cpp - What the CPU back end compiles for --------------------===//

#include "fmt-mlir/Codegen/CPU/Target.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

FailureOr<fmt::CpuTargetAttr> fmt::getCpuTarget(ModuleOp module) {
  if (CpuTargetAttr target = mark::Cpu::get(module))
    return target;
  return emitError(module.getLoc())
         << "no CPU is chosen; run --fmt-cpu-select-target first";
}

FailureOr<func::FuncOp> fmt::getRuntimeEntry(ModuleOp module) {
  FailureOr<func::FuncOp> entry = getStraightEntry(module);
  if (failed(entry))
    return failure();
  if (entry->getNumArguments() != 1 || entry->getNumResults() != 0 ||
      !isa<LLVM::LLVMPointerType>(entry->getArgument(0).getType()))
    return emitError(entry->getLoc())
           << "the entry function does not take the runtime's context; run "
              "--fmt-cpu-call-runtime first";
  return entry;
}
