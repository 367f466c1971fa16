//===- KernelFunction.cpp - The function that computes a kernel's tiles ---===//
//
// Each tile has two phases. The first runs the body's loops for the whole tile
// at once, in registers. The second is a loop over the tile's vectors that runs
// the rest, so that the roundings after a contraction are emitted only once.
//
//===----------------------------------------------------------------------===//

#include "KernelFunction.h"

#include "Polls.h"
#include "Vectorizer.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// Which ops of a body run in which phase.
struct Phases {
  explicit Phases(Block &body);

  SmallVector<Operation *> first, second;
  /// What the second phase takes from the first. It computes the rest again.
  SmallVector<Value> handed;
  /// The second phase's loads and stores whose addresses are known beforehand.
  /// The first phase computes those too, to fetch the memory while it works.
  SmallVector<Operation *> fetched, addresses;
};

/// Emits one function. The kernel and its first phase each have their own, so
/// that the constants of the second phase take no registers from the first.
class KernelEmitter {
public:
  /// The function takes the slots, `types`, and the thread's state.
  KernelEmitter(const PointFunction &point, const Phases &phases,
                const Twine &name, TypeRange types, bool histogram,
                Externals &externals);

  /// Takes the first tile and the end.
  LLVM::LLVMFuncOp emitKernel(LLVM::LLVMFuncOp firstPhase);
  /// Takes a tile's number in each dimension, and an array for each value that
  /// is handed on.
  LLVM::LLVMFuncOp emitFirstPhase();

private:
  Expr getIndex(int64_t value) {
    return {builder, arith::ConstantIndexOp::create(builder, value)};
  }
  Expr getIndexArgument(unsigned number) {
    return {builder, fromStorage(builder, function.getArgument(number),
                                 builder.getIndexType())};
  }
  /// How much of `dim` there is from the tile's origin on.
  Expr getRest(unsigned dim) { return Expr(builder, sizes[dim]) - origin[dim]; }
  bool isWhole(unsigned dim, int64_t step) const {
    return schedule.sizes[dim] >= 0 && schedule.sizes[dim] % step == 0;
  }
  Value emitLaneMask(Expr rest);
  Value getHandover(size_t index, Value position);
  void bindArguments(Vectorizer &vectorizer, ArrayRef<Expr> rows, Expr lane);
  void findOrigin(Value tile);
  void emitSecondPhase(Expr row, Expr vector);
  void prefetchNextTile(Vectorizer &vectorizer);
  LLVM::LLVMFuncOp finish();

  const PointFunction &point;
  const Schedule &schedule;
  const Phases &phases;
  ImplicitLocOpBuilder builder;
  LLVM::LLVMFuncOp function;
  Counters counters;
  KernelContext context;
  SmallVector<Value> captures, sizes, counts, handovers;
  SmallVector<Expr> origin;
};
} // namespace

/// The ops that are roots or that a root needs, without those that are given.
static SmallVector<Operation *>
getSlice(Block &body, function_ref<bool(Operation *)> isRoot,
         function_ref<bool(Operation *)> isGiven, DenseSet<Value> &needed) {
  SmallVector<Operation *> slice;
  for (Operation &op : llvm::reverse(body.without_terminator())) {
    if (isGiven(&op) ||
        (!isRoot(&op) && llvm::none_of(op.getResults(), [&](Value result) {
          return needed.contains(result);
        })))
      continue;
    slice.push_back(&op);
    op.walk([&](Operation *user) { needed.insert_range(user->getOperands()); });
  }
  std::ranges::reverse(slice);
  return slice;
}

Phases::Phases(Block &body) {
  DenseSet<Value> needed;
  auto never = [](Operation *) { return false; };
  first = getSlice(body, hasLoops, never, needed);
  SmallVector<Operation *> done = llvm::filter_to_vector(
      first, [](Operation *op) { return hasLoops(op) || hasEffects(op); });
  needed.clear();
  second = getSlice(
      body,
      [](Operation *op) { return hasEffects(op) || isa<memref::StoreOp>(op); },
      [&](Operation *op) { return llvm::is_contained(done, op); }, needed);
  for (Operation *op : done)
    for (Value result : op->getResults())
      if (needed.contains(result))
        handed.push_back(result);

  DenseSet<Value> late;
  needed.clear();
  for (Operation &op : body) {
    bool isAccess = isa<memref::LoadOp, memref::StoreOp>(op);
    if (isAccess && !late.contains(op.getOperands().back()) &&
        !llvm::is_contained(first, &op)) {
      fetched.push_back(&op);
      needed.insert(op.getOperands().back());
    }
    if (isAccess || op.getNumRegions() > 0 || hasEffects(&op) ||
        llvm::any_of(op.getOperands(),
                     [&](Value value) { return late.contains(value); }))
      late.insert_range(op.getResults());
  }
  if (!first.empty())
    addresses = getSlice(body, never, never, needed);
}

/// The lanes below `rest`, which may be negative.
Value KernelEmitter::emitLaneMask(Expr rest) {
  auto type = VectorType::get(schedule.width, builder.getI32Type());
  auto lanes = llvm::to_vector(llvm::seq<int32_t>(schedule.width));
  Value limit =
      rest.min(schedule.width).cast<arith::IndexCastOp>(type.getElementType());
  return Expr(builder,
              arith::ConstantOp::create(
                  builder, DenseElementsAttr::get(type, ArrayRef(lanes)))) <
         Expr(builder, vector::BroadcastOp::create(builder, type, limit));
}

static VectorType getHandoverType(Value value, int width) {
  return VectorType::get(width, getStorageType(value.getType()));
}

Value KernelEmitter::getHandover(size_t index, Value position) {
  return emitAddress(builder, handovers[index],
                     getHandoverType(phases.handed[index], schedule.width),
                     position);
}

void KernelEmitter::bindArguments(Vectorizer &vectorizer, ArrayRef<Expr> rows,
                                  Expr lane) {
  auto arguments = point.body.getArguments();
  for (auto [dim, index] : llvm::enumerate(origin))
    vectorizer.bind(arguments[dim], {0, 0},
                    dim == schedule.laneDim ? lane : index);
  for (auto [row, index] : llvm::enumerate(rows))
    vectorizer.bind(arguments[schedule.rowDim], {static_cast<int>(row), 0},
                    index);
  for (auto [argument, value] :
       llvm::zip_equal(arguments.drop_front(origin.size()), captures))
    vectorizer.bind(argument, {0, 0}, value);
}

LLVM::LLVMFuncOp KernelEmitter::emitFirstPhase() {
  for (unsigned dim = 0; dim < sizes.size(); ++dim)
    origin.push_back(getIndexArgument(1 + dim) * schedule.getStep(dim));
  llvm::append_range(
      handovers,
      function.getArguments().drop_front(1 + sizes.size()).drop_back());
  unsigned laneDim = schedule.laneDim, rowDim = schedule.rowDim;
  // At the edge, lanes are masked and rows repeat the last one.
  auto isAlwaysInside = [&](unsigned dim, int64_t extent) {
    int64_t size = schedule.sizes[dim], step = schedule.getStep(dim);
    return extent == 1 || isWhole(dim, step) ||
           (size >= 0 && extent <= size % step);
  };
  SmallVector<Value> laneMasks(schedule.vectors), rowMasks(schedule.rows);
  for (int vector = 0; vector < schedule.vectors; ++vector)
    if (!isAlwaysInside(laneDim, (vector + 1) * schedule.width))
      laneMasks[vector] =
          emitLaneMask(getRest(laneDim) - vector * schedule.width);
  SmallVector<Expr> rows;
  for (int row = 0; row < schedule.rows; ++row) {
    rows.push_back(origin[rowDim] + row);
    if (isAlwaysInside(rowDim, row + 1))
      continue;
    rowMasks[row] = getRest(rowDim) > row;
    rows.back() = rows.back().min(Expr(builder, sizes[rowDim]) - 1);
  }

  Vectorizer vectorizer(context, laneMasks, rowMasks);
  bindArguments(vectorizer, rows, origin[laneDim]);
  constexpr int64_t kCyclesToHideFetch = 400;
  if (schedule.cost >= kCyclesToHideFetch) {
    vectorizer.emit(phases.addresses);
    for (Operation *access : phases.fetched)
      vectorizer.prefetch(access);
  }
  vectorizer.emit(phases.first);
  for (auto [index, value] : llvm::enumerate(phases.handed))
    for (auto [position, place] : llvm::enumerate(vectorizer.getPlaces()))
      LLVM::StoreOp::create(
          builder, toStorage(builder, vectorizer.getVector(value, place)),
          getHandover(index, getIndex(position)));
  insertPolls(function.front(), context.state, context.externals);
  function.setNoInline(true);
  return finish();
}

void KernelEmitter::emitSecondPhase(Expr row, Expr vector) {
  Expr skipped = vector * schedule.width;
  Value mask;
  if (schedule.width > 1 && !isWhole(schedule.laneDim, schedule.width))
    mask = emitLaneMask(getRest(schedule.laneDim) - skipped);
  Vectorizer vectorizer(context, mask, Value());
  bindArguments(vectorizer, origin[schedule.rowDim] + row,
                origin[schedule.laneDim] + skipped);
  for (auto [index, value] : llvm::enumerate(phases.handed)) {
    Value stored = LLVM::LoadOp::create(
        builder, getHandoverType(value, schedule.width),
        getHandover(index, row * schedule.vectors + vector));
    vectorizer.bind(value, {0, 0},
                    fromStorage(builder, stored, value.getType()));
  }
  vectorizer.emit(phases.second);
  if (phases.first.empty())
    prefetchNextTile(vectorizer);
}

/// Counting leaves the CPU too busy to run ahead of a large kernel's memory.
void KernelEmitter::prefetchNextTile(Vectorizer &vectorizer) {
  constexpr int64_t kCachedPoints = 1 << 18;
  if (ShapedType::isDynamicShape(schedule.sizes) ||
      ShapedType::getNumElements(schedule.sizes) <= kCachedPoints)
    return;
  unsigned dim = schedule.laneDim;
  if (schedule.sizes[dim] <= schedule.getStep(dim))
    dim = schedule.rowDim;
  for (Operation *access : phases.fetched) {
    Value offset = access->getOperands().back();
    int64_t slope = point.slopes.get(offset, dim);
    if (slope > 0 && point.slopes.get(offset, schedule.laneDim) == 1)
      vectorizer.prefetch(access, slope * schedule.getStep(dim));
  }
}

void KernelEmitter::findOrigin(Value tile) {
  origin.resize(sizes.size());
  Expr rest(builder, tile);
  for (unsigned dim : llvm::reverse(schedule.order)) {
    Expr count(builder, counts[dim]);
    if (isOneInteger(counts[dim])) {
      origin[dim] = getIndex(0);
      continue;
    }
    origin[dim] = rest.apply<arith::RemUIOp>(count) * schedule.getStep(dim);
    rest = rest.apply<arith::DivUIOp>(count);
  }
}

LLVM::LLVMFuncOp KernelEmitter::emitKernel(LLVM::LLVMFuncOp firstPhase) {
  auto tiles = scf::ForOp::create(builder, getIndexArgument(1),
                                  getIndexArgument(2), getIndex(1));
  builder.setInsertionPointToStart(tiles.getBody());
  findOrigin(tiles.getInductionVar());
  if (firstPhase) {
    for (Value value : phases.handed)
      handovers.push_back(createStackArray(
          function.front(), getHandoverType(value, schedule.width),
          schedule.rows * schedule.vectors));
    SmallVector<Value> arguments{function.getArgument(0)};
    for (auto [dim, index] : llvm::enumerate(origin))
      arguments.push_back(toStorage(
          builder, index.apply<arith::DivUIOp>(schedule.getStep(dim))));
    llvm::append_range(arguments, handovers);
    arguments.push_back(context.state);
    LLVM::CallOp::create(builder, firstPhase, arguments);
  }

  auto getExtent = [&](unsigned dim) {
    int64_t step = schedule.getStep(dim);
    return isWhole(dim, step) ? getIndex(step) : getRest(dim).min(step);
  };
  Value zero = getIndex(0), one = getIndex(1);
  Value vectors = (getExtent(schedule.laneDim) + (schedule.width - 1))
                      .apply<arith::DivUIOp>(schedule.width);
  // The callback is handed this same builder.
  scf::buildLoopNest(builder, builder.getLoc(), {zero, zero},
                     {Value(getExtent(schedule.rowDim)), vectors}, {one, one},
                     [&](OpBuilder &, Location, ValueRange place) {
                       emitSecondPhase({builder, place[0]},
                                       {builder, place[1]});
                     });
  builder.setInsertionPointAfter(tiles);
  return finish();
}

LLVM::LLVMFuncOp KernelEmitter::finish() {
  counters.flush();
  LLVM::ReturnOp::create(builder, ValueRange());
  return function;
}

static SmallVector<Value> emitSizes(ImplicitLocOpBuilder &builder,
                                    const Schedule &schedule,
                                    ValueRange dynamicSizes) {
  auto next = dynamicSizes.begin();
  return llvm::map_to_vector(schedule.sizes, [&](int64_t size) -> Value {
    if (ShapedType::isDynamic(size))
      return *next++;
    return arith::ConstantIndexOp::create(builder, size);
  });
}

SmallVector<Value> fmt::emitTileCounts(ImplicitLocOpBuilder &builder,
                                       const Schedule &schedule,
                                       ValueRange dynamicSizes) {
  SmallVector<Value> counts = emitSizes(builder, schedule, dynamicSizes);
  for (auto [dim, count] : llvm::enumerate(counts))
    count = builder.createOrFold<arith::CeilDivUIOp>(
        count, arith::ConstantIndexOp::create(builder, schedule.getStep(dim)));
  return counts;
}

static std::string describe(const Schedule &schedule) {
  SmallVector<std::string> dims;
  for (unsigned dim : schedule.order) {
    int64_t size = schedule.sizes[dim];
    std::string text = size < 0 ? "?" : std::to_string(size);
    if (dim == schedule.laneDim)
      text +=
          llvm::formatv(" in {0}x{1} lanes", schedule.vectors, schedule.width);
    else if (dim == schedule.rowDim)
      text += llvm::formatv(" in {0} rows", schedule.rows);
    if (size != 1 || dim == schedule.laneDim)
      dims.push_back(text);
  }
  return llvm::join(dims, ", ");
}

/// Leaves `builder` in the new function.
static LLVM::LLVMFuncOp createFunction(ImplicitLocOpBuilder &builder,
                                       const Twine &name, TypeRange types) {
  SmallVector<Type> parameters(2, getPointerType(builder));
  parameters.insert(parameters.begin() + 1, types.begin(), types.end());
  auto function = LLVM::LLVMFuncOp::create(
      builder, name.str(),
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(builder.getContext()),
                                  parameters),
      LLVM::Linkage::Internal);
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  return function;
}

KernelEmitter::KernelEmitter(const PointFunction &point, const Phases &phases,
                             const Twine &name, TypeRange types, bool histogram,
                             Externals &externals)
    : point(point), schedule(point.schedule), phases(phases),
      builder(ImplicitLocOpBuilder::atBlockEnd(
          point.body.getParentOp()->getLoc(), externals.getModule().getBody())),
      function(createFunction(builder, name, types)),
      counters(builder, function.getArguments().back(), histogram, externals),
      context{builder,
              function.front(),
              point.slopes,
              schedule,
              counters,
              externals,
              function.getArguments().back(),
              {}} {
  int64_t slot = 0;
  auto take = [&](Type type) {
    return loadSlot(builder, function.getArgument(0), slot++,
                    isa<MemRefType>(type) ? getPointerType(builder) : type);
  };
  for (Value argument :
       point.body.getArguments().drop_front(schedule.sizes.size()))
    captures.push_back(take(argument.getType()));
  for (unsigned site = 0; site < point.numSites; ++site)
    context.sites.push_back(take(builder.getI64Type()));
  SmallVector<Value> dynamicSizes;
  for (int64_t size : schedule.sizes)
    if (ShapedType::isDynamic(size))
      dynamicSizes.push_back(take(builder.getIndexType()));
  sizes = emitSizes(builder, schedule, dynamicSizes);
  counts = emitTileCounts(builder, schedule, dynamicSizes);
}

LLVM::LLVMFuncOp fmt::emitKernelFunction(const PointFunction &point,
                                         StringRef name, bool histogram,
                                         Externals &externals) {
  Builder builder(externals.getModule());
  Type i64 = builder.getI64Type();
  Phases phases(point.body);
  LLVM::LLVMFuncOp firstPhase;
  if (!phases.first.empty()) {
    SmallVector<Type> types(point.schedule.sizes.size(), i64);
    types.append(phases.handed.size(), getPointerType(builder));
    firstPhase = KernelEmitter(point, phases, name + "_loops", types, histogram,
                               externals)
                     .emitFirstPhase();
  }
  LLVM::LLVMFuncOp kernel =
      KernelEmitter(point, phases, name, {i64, i64}, histogram, externals)
          .emitKernel(firstPhase);
  mark::Schedule::set(kernel, builder.getStringAttr(describe(point.schedule)));
  return kernel;
}
