//===- Block.cpp - Which thread runs next ---------------------------------===//

#include "Machine.h"
#include <bit>
#include <cfenv>
#include <climits>
#include <optional>

using namespace stand_in;
using Flow = Instruction::Flow;

template <typename Body>
static void forEachLane(uint32_t mask, Body body) {
  for (; mask; mask &= mask - 1)
    body(std::countr_zero(mask));
}

namespace {
/// The lanes of a warp go their own ways. Those that are furthest behind run
/// first, so they meet again where they can.
class WarpRunner {
public:
  WarpRunner(const Kernel &kernel, BlockMemory &memory, unsigned firstThread);

  void restart(unsigned block, unsigned blocks, unsigned threads);

  /// Gives the barrier at which the warp waits, or nothing once it has ended.
  std::optional<unsigned> run();

private:
  void runTogether(unsigned position, uint32_t mask, unsigned nextParked);
  void move(uint32_t mask, unsigned position) {
    forEachLane(mask, [&](unsigned lane) { positions[lane] = position; });
  }

  const Kernel &kernel;
  Warp warp;
  std::array<unsigned, kLanes> positions;
  uint32_t alive = 0, waiting = 0;
};
} // namespace

WarpRunner::WarpRunner(const Kernel &kernel, BlockMemory &memory,
                       unsigned firstThread)
    : kernel(kernel),
      warp{std::vector<Lanes>(kernel.registers.size()), &memory, firstThread} {
  for (unsigned number = 0; number < kernel.registers.size(); ++number)
    warp[number].fill(kernel.registers[number]);
  forEachLane(
      ~0U, [&](unsigned lane) { warp[ThreadId][lane] = firstThread + lane; });
}

void WarpRunner::restart(unsigned block, unsigned blocks, unsigned threads) {
  warp[BlockId].fill(block);
  warp[NumBlocks].fill(blocks);
  warp[NumThreads].fill(threads);
  positions.fill(kernel.start);
  alive = ~0U;
}

void WarpRunner::runTogether(unsigned position, uint32_t mask,
                             unsigned nextParked) {
  while (position < nextParked) {
    const Instruction &instruction = kernel.code.at(position++);
    warp.mask = mask;
    if (instruction.guard >= 0)
      for (unsigned lane = 0; lane < kLanes; ++lane)
        warp.mask &= ~(uint32_t{(warp[instruction.guard][lane] & 1) !=
                                instruction.guardValue}
                       << lane);
    if (instruction.flow == Flow::Next) {
      try {
        instruction.run(warp, instruction);
      } catch (const Fault &fault) {
        throw Fault(std::string(fault.what()) + ", at `" + instruction.text +
                    "`");
      }
      continue;
    }
    if (warp.mask == 0)
      continue;
    if (instruction.flow == Flow::Call)
      forEachLane(warp.mask, [&](unsigned lane) {
        warp[instruction.operands[0]][lane] = position;
      });
    if (instruction.targets.size() == 1 && warp.mask == mask) {
      position = instruction.targets[0];
      continue;
    }
    move(mask, position);
    forEachLane(warp.mask, [&](unsigned lane) {
      if (instruction.flow == Flow::Return)
        positions[lane] = warp[instruction.operands[0]][lane];
      else if (instruction.targets.size() > 1)
        positions[lane] = instruction.targets.at(
            static_cast<uint32_t>(warp[instruction.operands[0]][lane]));
      else if (!instruction.targets.empty())
        positions[lane] = instruction.targets[0];
      else
        (instruction.flow == Flow::Exit ? alive : waiting) ^= 1U << lane;
    });
    return;
  }
  move(mask, position);
}

std::optional<unsigned> WarpRunner::run() {
  waiting = 0;
  while (alive) {
    uint32_t ready = alive & ~waiting, mask = 0;
    unsigned first = UINT_MAX, second = UINT_MAX;
    forEachLane(ready ? ready : alive, [&](unsigned lane) {
      first = std::min(first, positions[lane]);
    });
    forEachLane(ready ? ready : alive, [&](unsigned lane) {
      if (positions[lane] == first)
        mask |= 1U << lane;
      else
        second = std::min(second, positions[lane]);
    });
    if (ready) {
      runTogether(first, mask, second);
      continue;
    }
    const Instruction &instruction = kernel.code[first - 1];
    if (mask != ~0U)
      throw Fault("not all lanes of a warp reach `" + instruction.text + "`");
    if (instruction.flow == Flow::Barrier)
      return first;
    warp.mask = mask;
    instruction.run(warp, instruction);
    waiting = 0;
  }
  return std::nullopt;
}

static void runBlock(std::vector<WarpRunner> &warps, BlockMemory &memory) {
  for (memory.startBlock();; memory.passBarrier()) {
    std::optional<unsigned> barrier = warps.back().run();
    for (size_t number = warps.size() - 1; number-- > 0;)
      if (warps[number].run() != barrier)
        throw Fault("not all warps of a block reach the same barrier");
    if (!barrier)
      return;
  }
}

namespace {
/// A GPU has nothing to do with the settings of the thread that stands in.
struct OwnFloatEnvironment {
  OwnFloatEnvironment() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~OwnFloatEnvironment() { std::fesetenv(&saved); }

  std::fenv_t saved;
};
} // namespace

void stand_in::launch(const Kernel &kernel, unsigned blocks, unsigned threads,
                      std::span<char> parameters) {
  OwnFloatEnvironment environment;
  BlockMemory memory(kernel, parameters, threads);
  std::vector<WarpRunner> warps;
  for (unsigned first = 0; first < threads; first += kLanes)
    warps.emplace_back(kernel, memory, first);
  for (unsigned block = blocks; block-- > 0;) {
    for (WarpRunner &warp : warps)
      warp.restart(block, blocks, threads);
    try {
      runBlock(warps, memory);
    } catch (const Fault &fault) {
      throw Fault("in block " + std::to_string(block) + " of " + kernel.name +
                  ": " + fault.what());
    }
  }
}
