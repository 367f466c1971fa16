//===- Memory.h - How much memory a process can have ------------*- C++ -*-===//

#ifndef FMT_MLIR_SUPPORT_MEMORY_H
#define FMT_MLIR_SUPPORT_MEMORY_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace mlir::fmt {

/// The bytes that are installed, or the container's limit if that is lower.
/// Control groups are mounted at `cgroups`.
uint64_t getMemoryLimit(llvm::StringRef cgroups = "/sys/fs/cgroup");

} // namespace mlir::fmt

#endif // FMT_MLIR_SUPPORT_MEMORY_H
