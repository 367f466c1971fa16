//===- Memory.cpp - How much memory a process can have --------------------===//

#include "fmt-mlir/Support/Memory.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MemoryBuffer.h"
#include <unistd.h>

using namespace llvm;

uint64_t mlir::fmt::getMemoryLimit(StringRef cgroups) {
  uint64_t limit = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  // Versions 2 and 1 of control groups. Without a limit, the first says `max`.
  for (StringRef name : {"/memory.max", "/memory/memory.limit_in_bytes"}) {
    auto file = MemoryBuffer::getFileAsStream(cgroups + name);
    uint64_t bytes = 0;
    if (file && !(*file)->getBuffer().trim().getAsInteger(10, bytes))
      limit = std::min(limit, bytes);
  }
  return limit;
}
