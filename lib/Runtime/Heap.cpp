//===- Heap.cpp - The memory that one call allocates ----------------------===//

#include "Heap.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <sys/mman.h>
#include <utility>

using namespace mlir::fmt;

static constexpr size_t kCacheLine = 64, kHugePage = size_t{2} << 20;

static size_t getAlignment(size_t bytes) {
  return bytes >= kHugePage ? kHugePage : kCacheLine;
}

/// Never 0, for which an allocation may give null.
static size_t getPaddedSize(size_t bytes) {
  return (bytes / getAlignment(bytes) + 1) * getAlignment(bytes);
}

static void *adviseHugePages(void *memory, size_t bytes) {
  if (memory && bytes >= kHugePage)
    madvise(memory, getPaddedSize(bytes), MADV_HUGEPAGE);
  return memory;
}

void *mlir::fmt::allocateAligned(int64_t bytes) {
  if (bytes < 0)
    return nullptr;
  return adviseHugePages(
      std::aligned_alloc(getAlignment(bytes), getPaddedSize(bytes)), bytes);
}

Allocation mlir::fmt::allocateReusable(int64_t bytes) {
  size_t space = getPaddedSize(bytes) + getAlignment(bytes);
  void *base = bytes < 0 ? nullptr : std::malloc(space), *data = base;
  if (base)
    std::align(getAlignment(bytes), getPaddedSize(bytes), data, space);
  return {base, adviseHugePages(data, bytes)};
}

bool Heap::reserve(int64_t bytes) {
  if (bytes < 0 || std::cmp_greater(bytes, room))
    return false;
  room -= bytes;
  return true;
}

void *Heap::allocate(int64_t bytes) {
  Allocation memory = reserve(bytes) ? allocateReusable(bytes) : Allocation{};
  if (memory.data)
    blocks.push_back({memory, bytes, numAllocated++});
  return memory.data;
}

void Heap::release(size_t index) {
  std::free(blocks[index].memory.base);
  room += blocks[index].bytes;
  blocks.erase(blocks.begin() + index);
}

void Heap::free(void *memory) {
  for (size_t index = blocks.size(); index-- > 0;)
    if (blocks[index].memory.data == memory)
      return release(index);
}

void Heap::freeSince(int64_t mark, std::span<void *const> kept) {
  for (size_t end = blocks.size(); end > 0 && blocks[end - 1].number >= mark;
       --end)
    if (std::ranges::find(kept, blocks[end - 1].memory.data) == kept.end())
      release(end - 1);
}
