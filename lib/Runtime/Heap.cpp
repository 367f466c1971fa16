//===- Heap.cpp - The memory that one call allocates ----------------------===//

#include "Heap.h"

#include "fmt-mlir/Runtime/Symbols.h"
#include <algorithm>
#include <cstdlib>
#include <sys/mman.h>
#include <utility>

using namespace mlir::fmt;

void *mlir::fmt::allocateAligned(int64_t bytes) {
  constexpr size_t kCacheLine = 64, kHugePage = size_t{2} << 20;
  if (bytes < 0)
    return nullptr;
  auto size = static_cast<size_t>(bytes);
  size_t alignment = size >= kHugePage ? kHugePage : kCacheLine;
  size = (size / alignment + 1) * alignment;
  void *memory = std::aligned_alloc(alignment, size);
  if (memory && alignment == kHugePage)
    madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

bool Heap::reserve(int64_t bytes) {
  if (bytes < 0 || std::cmp_greater(bytes, room))
    return false;
  room -= bytes;
  return true;
}

void *Heap::allocate(int64_t bytes) {
  void *memory = reserve(bytes) ? allocateAligned(bytes) : nullptr;
  if (memory)
    blocks.push_back({memory, bytes, numAllocated++});
  return memory;
}

void Heap::release(size_t index) {
  std::free(blocks[index].memory);
  room += blocks[index].bytes;
  blocks.erase(blocks.begin() + index);
}

void Heap::free(void *memory) {
  for (size_t index = blocks.size(); index-- > 0;)
    if (blocks[index].memory == memory)
      return release(index);
}

void Heap::freeSince(int64_t mark, std::span<void *const> kept) {
  for (size_t index = blocks.size();
       index-- > 0 && blocks[index].number >= mark;)
    if (std::ranges::find(kept, blocks[index].memory) == kept.end())
      release(index);
}
