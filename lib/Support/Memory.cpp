//===- Memory.cpp - How much memory a process can have --------------------===//

#include "fmt-mlir/Support/Memory.h"
#include "fmt-mlir/Runtime/Resources.h"

uint64_t mlir::fmt::getMemoryLimit(llvm::StringRef cgroups) {
  return Resources::read(cgroups.str()).bytes;
}
