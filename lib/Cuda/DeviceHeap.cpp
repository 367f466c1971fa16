//===- DeviceHeap.cpp - The memory that one call takes on a GPU -----------===//

#include "DeviceHeap.h"

#include "fmt-mlir/Cuda/Layout.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Alignment.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::cuda;

Expected<void *> DeviceHeap::reserve(int64_t bytes) {
  if (void *memory = provide && bytes ? provide(bytes) : nullptr;
      memory && isAddrAligned(Align(kAlignment), memory))
    return memory;
  if (Error error = stream.allocate(bytes).moveInto(owned.emplace_back()))
    return error;
  return owned.back().get();
}

Expected<void *> DeviceHeap::allocate(int64_t bytes) {
  if (bytes < 0 || bytes >> 60)
    return nullptr;
  // With eight sizes to each doubling, a tensor that grows in a loop leaves few
  // blocks behind.
  bytes =
      alignTo(std::max<int64_t>(bytes, 1),
              std::max<uint64_t>(bit_floor<uint64_t>(bytes) / 8, kAlignment));
  auto found = find_if(blocks, [&](const Block &block) {
    return !block.number && block.bytes >= bytes && block.bytes / 2 <= bytes;
  });
  if (found == blocks.end()) {
    Expected<void *> memory = reserve(bytes);
    if (!memory)
      return memory;
    found = blocks.insert(found, {*memory, bytes, std::nullopt});
  }
  found->number = numAllocated++;
  return found->memory;
}

void DeviceHeap::free(void *memory) {
  for (Block &block : blocks)
    if (block.memory == memory)
      block.number.reset();
}

void DeviceHeap::freeSince(int64_t mark, ArrayRef<void *> kept) {
  for (Block &block : blocks)
    if (block.number >= mark && !is_contained(kept, block.memory))
      block.number.reset();
}
