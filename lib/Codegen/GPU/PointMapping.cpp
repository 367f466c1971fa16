//===- PointMapping.cpp - Threads that work on their own ------------------===//

#include "Indices.h"
#include "Mapping.h"
#include "ThreadCode.h"
#include "Threads.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Slopes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fmt;

/// A grid of this many blocks fills any GPU. In a larger one, a thread takes
/// several items, as each block ends by adding up its counts.
static constexpr int64_t kFullGrid = 2048, kMaxSteps = 16;

/// The side of the patch that neighbouring threads take in a transposition. So
/// many elements fill a sector of the cache.
static constexpr int64_t kPatch = 8;

namespace {
/// Numbers the items of work so that neighbouring threads touch neighbouring
/// elements. An item is `width` points along `laneDim`.
class PointMapping : public Mapping {
public:
  PointMapping(KernelFuncOp kernel, const Alignment &alignment);

  int64_t getNumThreads() const override { return threads; }
  Value emitNumBlocks(ImplicitLocOpBuilder &builder,
                      ValueRange sizes) const override;
  void emitBody(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp function,
                const IRMapping &captures, ValueRange sizes) const override;
  std::string describe() const override;

private:
  void chooseDims(const Alignment &alignment);
  int64_t getLanesInPatch() const { return width > 1 ? kPatch / 2 : kPatch; }
  SmallVector<Value> emitRadices(ImplicitLocOpBuilder &builder,
                                 ValueRange sizes) const;
  void emitItem(Expr item, ValueRange radices, IRMapping point,
                ValueRange sizes) const;
  void emitPoints(ImplicitLocOpBuilder &builder, const IRMapping &first,
                  int64_t count) const;

  Block &body;
  ArrayRef<int64_t> domain;
  Type type;
  std::optional<unsigned> laneDim;
  /// Where another access is contiguous, if this is a transposition.
  std::optional<unsigned> crossDim;
  int64_t width = 1, threads, steps;
  SmallVector<Operation *> wide;
  /// The loops in which a point runs along a row of its own, with those loads.
  DenseMap<Operation *, SmallVector<Operation *>> rowLoads;
};
} // namespace

void PointMapping::chooseDims(const Alignment &alignment) {
  Slopes slopes(body, body.getArguments().take_front(domain.size()));
  SmallVector<Operation *> accesses;
  body.walk([&](Operation *op) {
    if (getBuffer(op))
      accesses.push_back(op);
  });
  auto getSlope = [&](Operation *access, unsigned dim) {
    return slopes.get(getIndices(access).front(), dim);
  };
  int best = 0;
  for (unsigned dim = 0; dim < domain.size(); ++dim) {
    int score = 0;
    for (Operation *access : accesses)
      if (getSlope(access, dim) == 1)
        score += access->getParentOfType<scf::ForOp>() ? 8
                 : isa<memref::StoreOp>(access)        ? 2
                                                       : 1;
    if (score >= best)
      std::tie(best, laneDim) = std::pair(score, dim);
  }

  bool allowsWide = true;
  for (Operation *access : accesses) {
    int64_t slope = getSlope(access, *laneDim);
    if (auto load = dyn_cast<memref::LoadOp>(access);
        load && slope != 0 && slope != 1 && alignment.allowsWideInLoop(load))
      rowLoads[load->getParentOp()].push_back(load);
    if (slope == 1) {
      wide.push_back(access);
      allowsWide &= alignment.allowsWide(access, body.getArgument(*laneDim));
    }
    for (unsigned dim = 0; slope != 0 && slope != 1 && dim < domain.size();
         ++dim)
      if (getSlope(access, dim) == 1 && estimatePoints(domain[dim]) >= kPatch &&
          estimatePoints(domain[*laneDim]) >= 2 * kPatch)
        crossDim = dim;
  }
  // Loops need many threads more than they need wide loads.
  double enough = hasLoops(body.getParentOp()) ? 1 << 18 : kAssumedSize;
  if (allowsWide && !wide.empty() && rowLoads.empty() &&
      estimatePoints(domain) >= enough)
    width = kWide;
}

PointMapping::PointMapping(KernelFuncOp kernel, const Alignment &alignment)
    : body(*kernel.getBody()), domain(kernel.getDomain()) {
  Builder builder(kernel.getContext());
  type = getPositionType(builder, domain);
  if (!domain.empty())
    laneDim = domain.size() - 1;
  if (laneDim && !kernel.getInPlace())
    chooseDims(alignment);

  threads = kMaxThreads;
  steps = hasLoops(kernel) ? 1 : kMaxSteps;
  if (ShapedType::isDynamicShape(domain))
    return;
  // Small blocks spread little work over many multiprocessors.
  auto items =
      static_cast<int64_t>(std::min(estimatePoints(domain), 0x1p60) / width);
  while (threads > 2 * kWarpSize && items < 128 * threads)
    threads /= 2;
  steps = std::clamp<int64_t>(items / threads / kFullGrid, 1, steps);
}

/// An item's number has a digit for each of these.
SmallVector<Value> PointMapping::emitRadices(ImplicitLocOpBuilder &builder,
                                             ValueRange sizes) const {
  SmallVector<Value> radices;
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (dim != laneDim && dim != crossDim)
      radices.push_back(size);
  if (crossDim) {
    Expr cross(builder, sizes[*crossDim]);
    radices.append(
        {emitCeilDiv(builder, cross, kPatch),
         emitCeilDiv(builder, sizes[*laneDim], getLanesInPatch() * width),
         cross.like(kPatch), cross.like(getLanesInPatch())});
  } else if (laneDim) {
    radices.push_back(emitCeilDiv(builder, sizes[*laneDim], width));
  }
  return radices;
}

Value PointMapping::emitNumBlocks(ImplicitLocOpBuilder &builder,
                                  ValueRange sizes) const {
  Value needed = emitCeilDiv(
      builder, emitProduct(builder, emitRadices(builder, sizes), type),
      threads);
  return builder.createOrFold<arith::MaxSIOp>(
      emitCeilDiv(builder, needed, steps),
      builder.createOrFold<arith::MinSIOp>(
          needed, Expr(builder, needed).like(kFullGrid)));
}

void PointMapping::emitPoints(ImplicitLocOpBuilder &builder,
                              const IRMapping &first, int64_t count) const {
  ThreadCode code(builder, first,
                  laneDim ? body.getArgument(*laneDim) : nullptr, count, wide);
  auto emitRowLoop = [&](scf::ForOp loop) {
    auto found = rowLoads.find(loop);
    if (found != rowLoads.end())
      code.emitInRounds(loop, found->second);
    return found != rowLoads.end();
  };
  code.emitSpecialLoop = emitRowLoop;
  for (Operation &op : body.without_terminator())
    code.emit(&op);
}

void PointMapping::emitItem(Expr item, ValueRange radices, IRMapping point,
                            ValueRange sizes) const {
  ImplicitLocOpBuilder &builder = item.getBuilder();
  if (!laneDim)
    return emitPoints(builder, point, 1);
  SmallVector<Value> digits = emitDigits(builder, item, radices);
  const Value *next = digits.begin();
  auto take = [&] { return Expr(builder, *next++); };
  for (unsigned dim = 0; dim < domain.size(); ++dim)
    if (dim != laneDim && dim != crossDim)
      point.map(body.getArgument(dim), Value(toIndex(take())));

  Expr isInside = item.constant(builder.getI1Type(), 1), lane;
  if (crossDim) {
    Expr cross = take() * kPatch;
    lane = take() * getLanesInPatch();
    cross = cross + take();
    lane = lane + take();
    point.map(body.getArgument(*crossDim), Value(toIndex(cross)));
    isInside = cross < Expr(builder, sizes[*crossDim]);
  } else {
    lane = take();
  }
  Expr first = lane * width, length(builder, sizes[*laneDim]);
  auto emitFrom = [&](Expr position, int64_t count) {
    point.map(body.getArgument(*laneDim), Value(toIndex(position)));
    emitPoints(builder, point, count);
  };
  Expr isWhole = first + width <= length;
  emitIf(isInside & isWhole, [&] { emitFrom(first, width); });
  if (width == 1 || (domain[*laneDim] > 0 && domain[*laneDim] % width == 0))
    return;
  emitIf(isInside & ~isWhole, [&] {
    emitLoop(first.like(0), width - 1, 1, [&](Expr step) {
      emitIf(first + step < length, [&] { emitFrom(first + step, 1); });
    });
  });
}

void PointMapping::emitBody(ImplicitLocOpBuilder &builder, gpu::GPUFuncOp,
                            const IRMapping &captures, ValueRange sizes) const {
  SmallVector<Value> radices = emitRadices(builder, sizes);
  Expr items(builder, emitProduct(builder, radices, type));
  Expr first = emitId<gpu::BlockIdOp>(builder, type) * threads +
               emitId<gpu::ThreadIdOp>(builder, type);
  auto emitIfAny = [&](Expr item) {
    emitIf(item < items, [&] { emitItem(item, radices, captures, sizes); });
  };
  if (steps == 1)
    return emitIfAny(first);
  // A constant bound tells fmt-gpu-count how far the counts can go.
  Expr stride = emitId<gpu::GridDimOp>(builder, type) * threads;
  emitLoop(first.like(0), steps, 1,
           [&](Expr step) { emitIfAny(first + step * stride); });
}

std::string PointMapping::describe() const {
  std::string text = llvm::formatv("{0} threads", threads);
  if (laneDim)
    text += llvm::formatv(" along dimension {0}, {1} wide", *laneDim, width);
  if (crossDim)
    text += llvm::formatv(", in patches across dimension {0}", *crossDim);
  return text;
}

std::unique_ptr<Mapping> fmt::mapPoints(KernelFuncOp kernel,
                                        const Alignment &alignment) {
  return std::make_unique<PointMapping>(kernel, alignment);
}
