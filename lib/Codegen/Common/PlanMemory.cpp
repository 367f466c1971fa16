//===- PlanMemory.cpp - A place for each buffer ---------------------------===//
//
// Results are computed where the caller wants them. Other buffers of static
// size share one arena, at offsets fixed here. The rest come from the heap.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Codegen/Common/Buffers.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include <map>

namespace mlir::fmt {
#define GEN_PASS_DEF_PLANMEMORYPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Looks through the loops and branches that only write into `buffer`, as a
/// scatter's do.
static Value skipUpdates(Value buffer) {
  auto result = dyn_cast<OpResult>(buffer);
  if (!result)
    return buffer;
  unsigned number = result.getResultNumber();
  if (auto loop = dyn_cast<scf::ForOp>(result.getOwner());
      loop && skipUpdates(loop.getYieldedValues()[number]) ==
                  loop.getRegionIterArg(number))
    return skipUpdates(loop.getInitArgs()[number]);
  if (auto branch = dyn_cast<scf::IfOp>(result.getOwner())) {
    Value taken = skipUpdates(branch.thenYield().getOperand(number));
    if (taken == skipUpdates(branch.elseYield().getOperand(number)))
      return taken;
  }
  return buffer;
}

/// The allocation that `result` is the whole of, copying it into one if need
/// be.
static memref::AllocOp getOwnAlloc(OpOperand &result) {
  Operation *exit = result.getOwner();
  auto type = cast<MemRefType>(result.get().getType());
  auto alloc =
      skipUpdates(skipReshapes(result.get())).getDefiningOp<memref::AllocOp>();
  // A cast or a reshape is checked only after the buffer has been written.
  if (alloc && alloc->getBlock() == exit->getBlock() &&
      (alloc.getResult() == result.get() ||
       (getStaticBytes(type) &&
        getStaticBytes(type) == getStaticBytes(alloc.getType()))))
    return alloc;
  OpBuilder builder(exit);
  Location loc = result.get().getLoc();
  alloc = memref::AllocOp::create(
      builder, loc, memref::getMixedSizes(builder, loc, result.get()),
      type.getElementType());
  createCopyKernel(builder, loc, result.get(), alloc);
  return alloc;
}

static void allocateResults(func::FuncOp entry) {
  Operation *exit = entry.front().getTerminator();
  for (OpOperand &result : exit->getOpOperands()) {
    Type seen = result.get().getType();
    memref::AllocOp alloc = getOwnAlloc(result);
    IRRewriter(alloc).replaceOpWithNewOp<ResultBufferOp>(
        alloc, alloc.getType(), result.getOperandNumber(),
        alloc.getDynamicSizes(), cast<MemRefType>(seen));
  }
  exit->setOperands({});
  entry.removeResAttrsAttr();
  entry.setType(
      FunctionType::get(entry.getContext(), entry.getArgumentTypes(), {}));
}

namespace {
/// The first and last op that need a buffer, both in one block.
struct Lifetime {
  Operation *first = nullptr, *last = nullptr;
};

struct ArenaBuffer {
  memref::AllocOp alloc;
  int64_t bytes;
  /// The positions of its lifetime and of `alloc` in a walk of the function.
  unsigned begin, end, number;
};
} // namespace

/// Empty if the buffer outlives an iteration of a loop.
static std::optional<Lifetime>
getLifetime(memref::AllocOp alloc, const BufferViewFlowAnalysis &aliases) {
  SmallVector<Operation *> users;
  for (Value alias : aliases.resolve(alloc))
    llvm::append_range(users, alias.getUsers());
  if (users.empty())
    return Lifetime{alloc, alloc};
  Block *block = alloc->getBlock();
  for (; llvm::is_contained(users, block->getTerminator());
       block = block->getParentOp()->getBlock())
    if (!isa<scf::IfOp, scf::IndexSwitchOp>(block->getParentOp()))
      return std::nullopt;

  Lifetime lifetime;
  for (Operation *user : users) {
    Operation *op = block->findAncestorOpInBlock(*user);
    if (!op)
      return std::nullopt;
    if (!lifetime.first || op->isBeforeInBlock(lifetime.first))
      lifetime.first = op;
    if (!lifetime.last || lifetime.last->isBeforeInBlock(op))
      lifetime.last = op;
  }
  return lifetime;
}

/// Gives each buffer the lowest offset that is free, which was also most likely
/// used lately and is still in the cache. Returns the arena's size.
static int64_t placeInArena(MutableArrayRef<ArenaBuffer> buffers) {
  // Buffers that start a multiple of 4 KiB apart would share cache sets.
  constexpr int64_t kAlignment = 64, kStagger = 320;
  llvm::sort(buffers, [](const ArenaBuffer &a, const ArenaBuffer &b) {
    return std::tie(a.begin, a.number) < std::tie(b.begin, b.number);
  });
  std::map<int64_t, const ArenaBuffer *> live;
  int64_t size = 0;
  for (ArenaBuffer &buffer : buffers) {
    std::erase_if(live,
                  [&](auto &in) { return in.second->end < buffer.begin; });
    buffer.bytes = llvm::alignTo(buffer.bytes, kAlignment) + kStagger;
    int64_t offset = 0;
    for (auto [start, other] : live) {
      if (offset + buffer.bytes <= start)
        break;
      offset = start + other->bytes;
    }
    live[offset] = &buffer;
    size = std::max(size, offset + buffer.bytes);

    IRRewriter(buffer.alloc)
        .replaceOpWithNewOp<ArenaBufferOp>(buffer.alloc, buffer.alloc.getType(),
                                           offset);
  }
  return size;
}

/// Returns whether it could tell where to free the buffer.
static bool freeAfterUse(memref::AllocOp alloc,
                         std::optional<Lifetime> lifetime) {
  if (!lifetime || lifetime->last->getBlock() != alloc->getBlock())
    return false;
  OpBuilder builder(lifetime->last->getNextNode());
  memref::DeallocOp::create(builder, alloc.getLoc(), alloc);
  return true;
}

/// After each iteration, frees all that `loop` has allocated and does not carry
/// on. Which buffers those are may differ from one iteration to the next.
static void freeAfterEachIteration(Operation *loop) {
  ImplicitLocOpBuilder builder(loop->getLoc(), loop);
  Value moment = MarkHeapOp::create(builder, builder.getI64Type());
  Operation *yield = loop->getRegions().back().front().getTerminator();
  builder.setInsertionPoint(yield);
  FreeSinceOp::create(
      builder, moment,
      llvm::filter_to_vector(yield->getOperands(), [](Value carried) {
        return isa<BaseMemRefType>(carried.getType());
      }));
}

static LogicalResult planMemory(func::FuncOp entry) {
  if (failed(verifyBufferized(entry)))
    return failure();
  WalkResult checked = entry.walk([](memref::AllocOp alloc) -> WalkResult {
    Type element = alloc.getType().getElementType();
    if (element.isIntOrIndexOrFloat())
      return success();
    return emitError(alloc.getLoc()) << "cannot compile tensors of " << element
                                     << "; use integers and floats";
  });
  if (checked.wasInterrupted())
    return failure();
  // The plan replaces what the model says about its own buffers.
  entry.walk([](memref::DeallocOp dealloc) { dealloc.erase(); });
  allocateResults(entry);

  DenseMap<Operation *, std::pair<unsigned, unsigned>> spans;
  unsigned clock = 0;
  entry.walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      spans[op].first = clock++;
    if (stage.isAfterAllRegions())
      spans[op].second = clock++;
  });

  BufferViewFlowAnalysis aliases(entry);
  SmallVector<ArenaBuffer> inArena;
  SmallVector<std::pair<memref::AllocOp, std::optional<Lifetime>>> onHeap;
  entry.walk([&](memref::AllocOp alloc) {
    std::optional<Lifetime> lifetime = getLifetime(alloc, aliases);
    std::optional<int64_t> bytes = getStaticBytes(alloc.getType());
    if (lifetime && bytes)
      inArena.push_back({alloc, *bytes, spans[lifetime->first].first,
                         spans[lifetime->last].second, spans[alloc].first});
    else
      onHeap.emplace_back(alloc, lifetime);
  });

  SetVector<Operation *> loops;
  for (auto [alloc, lifetime] : onHeap) {
    Operation *parent = alloc->getParentOp();
    if (!freeAfterUse(alloc, lifetime))
      for (; parent != entry; parent = parent->getParentOp())
        if (isa<scf::ForOp, scf::WhileOp>(parent))
          loops.insert(parent);
  }
  for (Operation *loop : loops)
    freeAfterEachIteration(loop);
  mark::ArenaBytes::set(
      entry->getParentOp(),
      Builder(entry.getContext()).getI64IntegerAttr(placeInArena(inArena)));
  return success();
}

namespace {
struct PlanMemoryPass : fmt::impl::PlanMemoryPassBase<PlanMemoryPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry) || failed(planMemory(*entry)))
      signalPassFailure();
  }
};
} // namespace
