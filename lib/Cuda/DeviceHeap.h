//===- DeviceHeap.h - The memory that one call takes on a GPU ---*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CUDA_DEVICEHEAP_H
#define FMT_MLIR_LIB_CUDA_DEVICEHEAP_H

#include "fmt-mlir/Cuda/Executable.h"

namespace mlir::fmt::cuda {

/// The call's launches reach the stream only later, so this gives nothing back
/// before it is destroyed. A block that is freed serves the call again, which
/// the order of the launches makes safe.
class DeviceHeap {
public:
  DeviceHeap(const Stream &stream, ScratchAllocator provide)
      : stream(stream), provide(provide) {}

  /// Memory that is never freed during the call.
  llvm::Expected<void *> reserve(int64_t bytes);

  // As in Runtime/Symbols.h.

  llvm::Expected<void *> allocate(int64_t bytes);
  void free(void *memory);
  int64_t getMark() const { return numAllocated; }
  void freeSince(int64_t mark, llvm::ArrayRef<void *> kept);

private:
  struct Block {
    void *memory;
    int64_t bytes;
    /// Which allocation has it, if any does.
    std::optional<int64_t> number;
  };

  Stream stream;
  ScratchAllocator provide;
  std::vector<Block> blocks;
  std::vector<std::shared_ptr<char>> owned;
  int64_t numAllocated = 0;
};

} // namespace mlir::fmt::cuda

#endif // FMT_MLIR_LIB_CUDA_DEVICEHEAP_H
