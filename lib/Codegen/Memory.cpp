//===- Memory.cpp - A place for every buffer ------------------------------===//
//
// Results are computed where the caller wants them. Other buffers of static
// size share one arena, at offsets fixed here. The rest come from the heap.
//
//===----------------------------------------------------------------------===//

#include "Externals.h"
#include "Kernel.h"
#include "Steps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/CheckedArithmetic.h"
#include <map>

using namespace mlir;
using namespace mlir::fmt;

static int64_t getElementBytes(MemRefType type) {
  return getStorageType(type.getElementType()).getIntOrFloatBitWidth() / 8;
}

/// The size of a buffer, if that is static and could be allocated.
static std::optional<int64_t> getStaticBytes(MemRefType type) {
  constexpr int64_t kLimit = int64_t{1} << 44;
  if (!type.hasStaticShape())
    return std::nullopt;
  std::optional<int64_t> bytes = getElementBytes(type);
  for (int64_t size : type.getShape())
    bytes = bytes ? llvm::checkedMul(*bytes, size) : bytes;
  return bytes > kLimit ? std::nullopt : bytes;
}

/// The size that `alloc` asks for, or -1 if it overflows.
static Value emitBytes(ImplicitLocOpBuilder &builder, memref::AllocOp alloc) {
  auto constant = [&](int64_t value) {
    return Expr(builder, arith::ConstantIntOp::create(builder, value, 64));
  };
  if (std::optional<int64_t> bytes = getStaticBytes(alloc.getType()))
    return constant(*bytes);
  Expr bytes = constant(getElementBytes(alloc.getType())), excess = constant(0);
  for (Value size : getValueOrCreateConstantIndexOp(builder, alloc.getLoc(),
                                                    alloc.getMixedSizes())) {
    auto product = arith::MulUIExtendedOp::create(builder, bytes,
                                                  toStorage(builder, size));
    bytes = Expr(builder, product.getLow());
    excess = excess | Expr(builder, product.getHigh());
  }
  return bytes.unless(excess.ne(0), -1);
}

static void replaceAlloc(ImplicitLocOpBuilder &builder, memref::AllocOp alloc,
                         Value pointer) {
  alloc.replaceAllUsesWith(
      wrapPointer(builder, alloc.getType(), pointer, alloc.getDynamicSizes()));
  alloc.erase();
}

static void assertAllocated(ImplicitLocOpBuilder &builder, Value pointer) {
  Value null = LLVM::ZeroOp::create(builder, pointer.getType());
  cf::AssertOp::create(
      builder,
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, pointer, null),
      "there is not enough memory for this value, or its size is negative");
}

/// The allocation that `result` is the whole of, copying it into one if need
/// be.
static memref::AllocOp getOwnAlloc(OpOperand &result) {
  Operation *exit = result.getOwner();
  auto type = cast<MemRefType>(result.get().getType());
  auto alloc = skipReshapes(result.get()).getDefiningOp<memref::AllocOp>();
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

static void allocateResults(func::FuncOp entry, Externals &externals) {
  Operation *exit = entry.front().getTerminator();
  int64_t maxRank = 1;
  for (Type type : exit->getOperandTypes())
    maxRank = std::max(maxRank, cast<MemRefType>(type).getRank());
  Builder types(entry.getContext());
  Value shape = createStackArray(entry.front(), types.getI64Type(), maxRank);

  for (OpOperand &result : exit->getOpOperands()) {
    auto type = cast<MemRefType>(result.get().getType());
    memref::AllocOp alloc = getOwnAlloc(result);
    ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
    auto constant = [&](int64_t value) -> Value {
      return arith::ConstantIntOp::create(builder, value, 64);
    };
    for (auto [dim, size] : llvm::enumerate(type.getShape()))
      storeSlot(builder, shape, dim,
                ShapedType::isStatic(size)
                    ? constant(size)
                    : getValueOrCreateConstantIndexOp(
                          builder, alloc.getLoc(), alloc.getMixedSizes()[dim]));
    Value pointer = externals.call(
        builder, "fmtAllocateResult", getPointerType(builder),
        {entry.getArgument(0), constant(result.getOperandNumber()), shape,
         constant(type.getRank()), emitBytes(builder, alloc)});
    assertAllocated(builder, pointer);
    replaceAlloc(builder, alloc, pointer);
  }
  exit->setOperands({});
  entry.setType(types.getFunctionType(entry.getArgumentTypes(), {}));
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
static int64_t placeInArena(MutableArrayRef<ArenaBuffer> buffers, Value arena) {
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

    ImplicitLocOpBuilder builder(buffer.alloc.getLoc(), buffer.alloc);
    replaceAlloc(builder, buffer.alloc,
                 emitAddress(builder, arena, builder.getI8Type(),
                             builder.getIndexAttr(offset)));
  }
  return size;
}

/// Returns whether this could also tell where to free the buffer.
static bool placeOnHeap(memref::AllocOp alloc, std::optional<Lifetime> lifetime,
                        Value context, Externals &externals) {
  ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
  Value pointer = externals.call(builder, "fmtAllocate", context.getType(),
                                 {context, emitBytes(builder, alloc)});
  assertAllocated(builder, pointer);
  bool isFreed = lifetime && lifetime->last->getBlock() == alloc->getBlock();
  if (isFreed) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointAfter(lifetime->last);
    externals.call(builder, "fmtFree", nullptr, {context, pointer});
  }
  replaceAlloc(builder, alloc, pointer);
  return isFreed;
}

/// After each iteration, frees all that `loop` has allocated and does not carry
/// on. Which buffers those are may differ from one iteration to the next.
static void freeAfterEachIteration(Operation *loop, func::FuncOp entry,
                                   Externals &externals) {
  ImplicitLocOpBuilder builder(loop->getLoc(), loop);
  Value context = entry.getArgument(0);
  Value mark =
      externals.call(builder, "fmtMarkHeap", builder.getI64Type(), context);
  Operation *yield = loop->getRegions().back().front().getTerminator();
  builder.setInsertionPoint(yield);
  Value kept = createStackArray(entry.front(), builder.getI64Type(),
                                yield->getNumOperands());
  int64_t count = 0;
  for (Value carried : yield->getOperands())
    if (isa<BaseMemRefType>(carried.getType()))
      storeSlot(
          builder, kept, count++,
          memref::ExtractAlignedPointerAsIndexOp::create(builder, carried));
  externals.call(
      builder, "fmtFreeSince", nullptr,
      {context, mark, kept, arith::ConstantIntOp::create(builder, count, 64)});
}

FailureOr<int64_t> fmt::planMemory(func::FuncOp entry, Externals &externals) {
  WalkResult checked = entry.walk([](memref::AllocOp alloc) -> WalkResult {
    Type element = alloc.getType().getElementType();
    if (element.isIntOrIndexOrFloat())
      return success();
    return emitError(alloc.getLoc()) << "cannot compile tensors of " << element
                                     << "; use integers and floats";
  });
  if (checked.wasInterrupted())
    return failure();
  allocateResults(entry, externals);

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

  Value context = entry.getArgument(0);
  SetVector<Operation *> loops;
  for (auto [alloc, lifetime] : onHeap) {
    Operation *parent = alloc->getParentOp();
    if (!placeOnHeap(alloc, lifetime, context, externals))
      for (; parent != entry; parent = parent->getParentOp())
        if (isa<scf::ForOp, scf::WhileOp>(parent))
          loops.insert(parent);
  }
  for (Operation *loop : loops)
    freeAfterEachIteration(loop, entry, externals);
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
  return placeInArena(inArena, externals.call(builder, "fmtGetArena",
                                              context.getType(), context));
}
