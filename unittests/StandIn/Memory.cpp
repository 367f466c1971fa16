//===- Memory.cpp - Accesses, and what is wrong with them -----------------===//

#include "Machine.h"

using namespace stand_in;

std::map<uint64_t, uint64_t> &stand_in::getAllocations() {
  static auto *allocations = new std::map<uint64_t, uint64_t>;
  return *allocations;
}

static bool holds(std::pair<uint64_t, uint64_t> range, uint64_t address,
                  uint64_t bytes) {
  return bytes <= range.second && address - range.first <= range.second - bytes;
}

std::pair<uint64_t, uint64_t> stand_in::findAllocation(uint64_t address,
                                                       uint64_t bytes) {
  auto after = getAllocations().upper_bound(address);
  if (after == getAllocations().begin() ||
      !holds(*std::prev(after), address, bytes))
    throw Fault("an access to global memory is out of bounds");
  return *std::prev(after);
}

BlockMemory::BlockMemory(const Kernel &kernel, std::span<char> parameters,
                         unsigned threads)
    : kernel(kernel), parameters(parameters),
      local(threads * kernel.localBytes), shared(kernel.sharedBytes),
      writers(shared.size()), readers(shared.size()),
      lastRanges(kernel.code.size()) {}

void BlockMemory::startBlock() { firstEpoch = ++epoch; }

void BlockMemory::checkShared(size_t offset, size_t bytes, Access access,
                              unsigned thread) {
  // These stand for all atomic ops, and for several readers.
  constexpr uint64_t kAtomics = 1024, kSeveral = 1025, kUsers = 2048;
  uint64_t now = epoch * kUsers,
           own = now + (access == Access::Atomic ? kAtomics : thread);
  bool races = false, isUnwritten = false;
  for (size_t byte = offset; byte < offset + bytes; ++byte) {
    bool otherWrote = writers[byte] >= now && writers[byte] != own;
    bool otherRead = readers[byte] >= now && readers[byte] != own;
    races |= otherWrote || (access != Access::Read && otherRead);
    isUnwritten |= writers[byte] < firstEpoch * kUsers;
    if (access == Access::Read)
      readers[byte] = otherRead ? now + kSeveral : own;
    else
      writers[byte] = own;
  }
  if (races)
    throw Fault("two threads use shared memory without a barrier between them");
  if (isUnwritten && access != Access::Write)
    throw Fault("shared memory is read before it is written, so a barrier may "
                "be missing");
}

char *BlockMemory::reach(uint64_t address, size_t bytes, Access access,
                         unsigned thread, const Instruction &instruction) {
  uint64_t offset = getOffset(address);
  Space space = getSpace(address);
  if (space > Space::Parameter ||
      !(instruction.spaces >> static_cast<unsigned>(space) & 1))
    throw Fault("an address is out of bounds, or of another space");
  if (offset & (bytes - 1))
    throw Fault("an address is misaligned");
  auto within = [&](char *start, size_t size) {
    if (!holds({0, size}, offset, bytes))
      throw Fault("an access to a block's own memory is out of bounds");
    return start + offset;
  };
  switch (space) {
  case Space::Local:
    return within(local.data() + thread * kernel.localBytes, kernel.localBytes);
  case Space::Parameter:
    return within(parameters.data(), parameters.size());
  case Space::Shared: {
    char *place = within(shared.data(), shared.size());
    checkShared(offset, bytes, access, thread);
    return place;
  }
  default:
    if (auto &last = lastRanges[&instruction - kernel.code.data()];
        !holds(last, address, bytes))
      last = findAllocation(address, bytes);
    return reinterpret_cast<char *>(offset);
  }
}
