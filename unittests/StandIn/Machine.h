//===- Machine.h - A kernel, and the threads that run it --------*- C++ -*-===//

#ifndef FMT_MLIR_UNITTESTS_STANDIN_MACHINE_H
#define FMT_MLIR_UNITTESTS_STANDIN_MACHINE_H

#include "Parser.h"
#include <array>
#include <cstdint>
#include <span>

namespace stand_in {

inline constexpr unsigned kLanes = 32;
/// One register of a warp. A narrow value is in the low bits.
using Lanes = std::array<uint64_t, kLanes>;

/// The top byte of an address says where it points, so the host cannot follow
/// one. Memory that the host has registered keeps its own address.
enum class Space : uint8_t { Host, Global, Shared, Local, Parameter };
inline constexpr uint64_t makeAddress(Space space, uint64_t offset) {
  return static_cast<uint64_t>(space) << 56 | offset;
}
inline constexpr Space getSpace(uint64_t address) {
  return static_cast<Space>(address >> 56);
}
inline constexpr uint64_t getOffset(uint64_t address) {
  return address << 8 >> 8;
}

/// The first registers of each kernel.
enum Register : unsigned {
  ThreadId,
  BlockId,
  NumThreads,
  NumBlocks,
  Carry,
  NumReserved
};

struct Warp;

struct Instruction {
  enum class Flow : uint8_t {
    Next,
    Branch,
    Call,
    Return,
    Exit,
    Barrier,
    WarpWide
  };

  void (*run)(Warp &, const Instruction &) = nullptr;
  Flow flow = Flow::Next;
  /// Registers, with the results first. Constants have registers too.
  std::vector<unsigned> operands;
  /// The predicate, or -1, and the value at which the instruction runs.
  int guard = -1;
  bool guardValue = true;
  /// What an address adds to its register.
  int64_t offset = 0;
  /// The spaces that an address may be in, with a bit for each.
  unsigned spaces = ~0U;
  /// The operand that chooses among several is the first.
  std::vector<unsigned> targets;
  std::string text;
};

/// With all functions that it calls. Those come first, and as none is
/// recursive, each has fixed registers and local memory.
struct Kernel {
  struct Parameter {
    size_t offset, bytes;
  };

  std::string name;
  std::vector<Instruction> code;
  unsigned start = 0, maxThreads = 0;
  /// What each register holds at first.
  std::vector<uint64_t> registers;
  std::vector<Parameter> parameters;
  size_t parameterBytes = 0, localBytes = 0, sharedBytes = 0;
};

enum class Access : uint8_t { Read, Write, Atomic };

/// What the threads of a block can reach.
class BlockMemory {
public:
  BlockMemory(const Kernel &kernel, std::span<char> parameters,
              unsigned threads);

  void startBlock();
  void passBarrier() { ++epoch; }

  /// Throws unless the access is in bounds and aligned. In shared memory, it
  /// must also be free of races, and read what was written.
  char *reach(uint64_t address, size_t bytes, Access access, unsigned thread,
              const Instruction &instruction);

private:
  void checkShared(size_t offset, size_t bytes, Access access, unsigned thread);

  const Kernel &kernel;
  std::span<char> parameters;
  std::vector<char> local, shared;
  /// For each byte of `shared`, the last epoch and thread that used it.
  std::vector<uint64_t> writers, readers;
  /// An epoch lasts from one barrier to the next.
  uint64_t epoch = 0, firstEpoch = 0;
  /// For each instruction, the allocation that it reached last.
  std::vector<std::pair<uint64_t, uint64_t>> lastRanges;
};

struct Warp {
  Lanes &operator[](unsigned number) { return registers[number]; }

  std::vector<Lanes> registers;
  BlockMemory *memory;
  unsigned firstThread;
  /// The lanes that run the present instruction.
  uint32_t mask = 0;
};

/// Throws a Fault for an instruction that may approximate, or has no rule.
Kernel link(const Module &module, const std::string &name);

/// Gives `instruction` the meaning of `opcode`.
void select(Instruction &instruction, const std::string &opcode,
            size_t numResults);

/// Runs the blocks from the last to the first, as nothing may rely on an order.
void launch(const Kernel &kernel, unsigned blocks, unsigned threads,
            std::span<char> parameters);

/// The start and the size of each allocation on a device.
std::map<uint64_t, uint64_t> &getAllocations();

/// Throws unless one allocation has all the bytes.
std::pair<uint64_t, uint64_t> findAllocation(uint64_t address, uint64_t bytes);

} // namespace stand_in

#endif // FMT_MLIR_UNITTESTS_STANDIN_MACHINE_H
