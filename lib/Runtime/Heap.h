//===- Heap.h - The memory that one call allocates --------------*- C++ -*-===//

#ifndef FMT_MLIR_LIB_RUNTIME_HEAP_H
#define FMT_MLIR_LIB_RUNTIME_HEAP_H

#include "fmt-mlir/Runtime/Symbols.h"
#include <cstdint>
#include <span>
#include <vector>

namespace mlir::fmt {

/// Frees what is left when it is destroyed.
class Heap {
public:
  /// The system would lend more than `limit` bytes, and end the process later.
  explicit Heap(uint64_t limit) : room(limit) {}
  ~Heap() { freeSince(0, {}); }
  Heap(const Heap &) = delete;
  Heap &operator=(const Heap &) = delete;

  /// Counts memory from elsewhere toward the limit, if it fits.
  bool reserve(int64_t bytes);
  /// Null if there is not enough.
  void *allocate(int64_t bytes);
  void free(void *memory);

  int64_t getMark() const { return numAllocated; }
  void freeSince(int64_t mark, std::span<void *const> kept);

private:
  struct Block {
    Allocation memory;
    int64_t bytes, number;
  };

  void release(size_t index);

  /// The oldest first.
  std::vector<Block> blocks;
  int64_t numAllocated = 0;
  uint64_t room;
};

} // namespace mlir::fmt

#endif // FMT_MLIR_LIB_RUNTIME_HEAP_H
