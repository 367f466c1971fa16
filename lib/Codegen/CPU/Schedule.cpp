//===- Schedule.cpp - The shape of a kernel's tiles -----------------------===//

#include "Schedule.h"

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::fmt;

/// What a dynamic size or trip count is taken to be.
static constexpr int64_t kTypicalSize = 512;

static int64_t guess(int64_t size) {
  return ShapedType::isDynamic(size) ? kTypicalSize
                                     : std::max<int64_t>(size, 1);
}

double fmt::getTrips(Operation *op) {
  double trips = 1;
  while (auto loop = op->getParentOfType<scf::ForOp>()) {
    // Loops around a kernel carry its tensors, and loops inside it do not.
    if (llvm::any_of(loop.getResultTypes(), llvm::IsaPred<TensorType>))
      break;
    std::optional<APInt> count = loop.getStaticTripCount();
    trips *= guess(count ? count->getSExtValue() : ShapedType::kDynamic);
    op = loop;
  }
  return trips;
}

double fmt::getReuse(const Access &access, ArrayRef<int64_t> sizes) {
  double reuse = 1;
  for (auto [slope, size] : llvm::zip_equal(access.slopes, sizes))
    if (slope == 0)
      reuse *= guess(size);
  return reuse;
}

namespace {
/// What a body computes for one point.
struct Work {
  explicit Work(Block &body);

  /// Vector instructions in all, and in the code of the loops.
  double instructions = 0;
  int loopInstructions = 0;
  /// The registers that one vector's loop-carried values take.
  int carried = 0;

  /// How many vectors of points to keep in registers through the loops.
  int getRegisterTile(CpuTargetAttr target) const;
};
} // namespace

Work::Work(Block &body) {
  constexpr int kRounding = 10;
  // What runs only once for each block of a plain sum does not shape its tile.
  double fewTrips = 1;
  body.walk([&](math::FmaOp op) {
    if (op->getBlock()->getOps<RoundOp>().empty())
      fewTrips = std::max(fewTrips, getTrips(op) / 8);
  });
  body.walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      int registers = 0;
      for (Type type : loop.getResultTypes())
        registers +=
            type.isIndex() || type.getIntOrFloatBitWidth() > 32 ? 2 : 1;
      carried = std::max(carried, registers);
    }
    if (op->getNumResults() != 1 || op->getResult(0).getType().isIndex() ||
        op->getNumRegions() > 0 || isa<arith::ConstantOp>(op))
      return;
    int weight = isa<RoundOp>(op) ? kRounding : 1;
    double trips = getTrips(op);
    instructions += weight * trips;
    loopInstructions += trips > fewTrips ? weight : 0;
  });
}

int Work::getRegisterTile(CpuTargetAttr target) const {
  // Few instructions need the reuse of a large tile. Many need only enough
  // independent chains to hide latency, and take long to compile.
  constexpr int kFew = 6, kMany = 100;
  if (loopInstructions <= kFew)
    return std::max(target.getRegisters() * 3 / 4 / std::max(carried, 1), 1);
  return loopInstructions <= kMany ? 4 : 1;
}

/// The estimated cycles for each point, with lanes along `dim`.
static double getLaneCost(unsigned dim, const Work &work,
                          ArrayRef<int64_t> sizes, ArrayRef<Access> accesses,
                          CpuTargetAttr target) {
  double gather = 1.5 * target.getLanes(), scatter = 3.0 * target.getLanes();
  double cycles = work.instructions / 4;
  for (const Access &access : accesses) {
    int64_t slope = access.slopes[dim];
    if (slope == 0 || slope == 1)
      continue;
    double cost = (access.isStore ? scatter : gather) * getTrips(access.op);
    bool packs = !access.isPackable.empty() && access.isPackable[dim];
    if (!packs || !access.isPrepared)
      cycles += packs ? cost / getReuse(access, sizes) : cost;
  }
  // Longer rows waste fewer lanes, and allow wider tiles.
  auto size = static_cast<double>(guess(sizes[dim]));
  double vectors = std::ceil(size / target.getLanes());
  // A tile computes all of its vectors, even at the edge.
  if (work.carried > 0 && vectors > 2)
    vectors = 2 * std::ceil(vectors / 2);
  return (cycles + 1) * (vectors + 0.25) / size;
}

LaneChoice fmt::chooseLanes(Block &body, ArrayRef<int64_t> sizes,
                            ArrayRef<Access> accesses, CpuTargetAttr target) {
  Work work(body);
  LaneChoice choice;
  double best = HUGE_VAL;
  for (unsigned dim = 0; dim < sizes.size(); ++dim) {
    double cost = getLaneCost(dim, work, sizes, accesses, target);
    if (cost <= best && (sizes[dim] != 1 || dim == 0)) {
      best = cost;
      choice.dim = dim;
    }
  }

  int64_t size = guess(sizes[choice.dim]);
  int64_t needed = llvm::divideCeil(size, target.getLanes());
  int tile = work.getRegisterTile(target);
  // A tile with one row has only its vectors to hide latency with.
  int64_t widest = std::min(tile, tile >= 16 || sizes.size() == 1 ? 4 : 2);
  // Tiles of equal width waste the least at the edge.
  choice.vectors = llvm::divideCeil(needed, llvm::divideCeil(needed, widest));

  // What does not stay in the cache is best read only once.
  constexpr double kCacheBytes = 512 << 10;
  double bytes = 0;
  for (const Access &access : accesses)
    if (access.slopes[choice.dim] != 0 && getReuse(access, sizes) > 1)
      bytes += getTrips(access.op) * size * sizeof(float);
  choice.isOutermost = bytes > kCacheBytes;
  return choice;
}

static void collapseDims(const Slopes &slopes, MutableArrayRef<int64_t> sizes,
                         std::optional<LaneChoice> lanes) {
  auto tryCollapse = [&](unsigned outer, unsigned inner) {
    if (outer == inner || sizes[outer] <= 1 || sizes[inner] <= 1 ||
        (lanes && outer == lanes->dim) ||
        !slopes.canCollapse(outer, inner, sizes[inner]))
      return false;
    sizes[inner] *= std::exchange(sizes[outer], 1);
    return true;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (unsigned inner = sizes.size(); inner-- > 0;)
      for (unsigned outer = sizes.size(); outer-- > 0;)
        changed |= tryCollapse(outer, inner);
  }
}

static bool boundsDependOn(Block &body, const Slopes &slopes, unsigned dim) {
  auto visit = [&](scf::ForOp loop) {
    return slopes.get(loop.getInductionVar(), dim) != 0
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return body.walk(visit).wasInterrupted();
}

/// Rows should share the vectors that they read, or else cache lines.
static unsigned chooseRowDim(const Schedule &schedule,
                             ArrayRef<Access> accesses) {
  std::pair<double, int64_t> best(-1, 0);
  unsigned rowDim = schedule.sizes.size() - 1;
  for (auto [dim, size] : llvm::enumerate(schedule.sizes)) {
    if (dim == schedule.laneDim || size == 1)
      continue;
    double shared = 0;
    for (const Access &access : accesses) {
      int64_t across = access.slopes[schedule.laneDim];
      int64_t down = access.slopes[dim];
      if (across != 0 && (down == 0 ? getTrips(access.op) > 1 : down == 1))
        shared += getTrips(access.op);
    }
    // Among equals, the dimension that is innermost in the first output.
    const Access &store =
        *llvm::find_if(accesses, std::mem_fn(&Access::isStore));
    std::pair<double, int64_t> score(shared * std::min<int64_t>(guess(size), 4),
                                     store.slopes[dim] == Slopes::kVarying
                                         ? INT64_MIN + dim
                                         : -store.slopes[dim]);
    if (score > best) {
      best = score;
      rowDim = dim;
    }
  }
  return rowDim;
}

/// The number of rows up to `most` that wastes least on a domain of `size`.
static int chooseRows(int64_t size, int64_t most) {
  constexpr int64_t kMaxRows = 8;
  most = std::clamp<int64_t>(most, 1, kMaxRows);
  if (ShapedType::isDynamic(size))
    return most;
  auto getCost = [&](int64_t rows) {
    return llvm::divideCeil(size, rows) * (rows + 0.5);
  };
  int64_t best = most;
  for (int64_t rows = most; rows > 0; --rows)
    if (getCost(rows) < getCost(best))
      best = rows;
  return best;
}

/// Shapes the tiles of a kernel without loops, which keep nothing in registers.
static void shapeStreamingTile(Schedule &schedule, ArrayRef<Access> accesses) {
  constexpr int64_t kPoints = 1024, kTransposedLanes = 64;
  bool transposes = llvm::any_of(accesses, [&](const Access &access) {
    return access.slopes[schedule.rowDim] == 1 &&
           access.slopes[schedule.laneDim] != 0;
  });
  int64_t lanes = transposes ? kTransposedLanes : kPoints;
  if (int64_t size = schedule.sizes[schedule.laneDim]; size > 0)
    lanes = std::min(lanes, size);
  schedule.vectors = llvm::divideCeil(lanes, schedule.width);
  schedule.rows = std::clamp<int64_t>(kPoints / lanes, 1,
                                      guess(schedule.sizes[schedule.rowDim]));
}

/// Random bits are one long chain of dependent instructions. A vector of
/// several registers lets the CPU work on several chains at once.
static void widenForRandomBits(Schedule &schedule, Block &body) {
  constexpr int kRegisters = 2;
  int width = schedule.width * kRegisters;
  if (schedule.width > 1 && guess(schedule.sizes[schedule.laneDim]) >= width &&
      llvm::any_of(body.getOps<RoundOp>(),
                   [](RoundOp op) { return op.getRandom() != nullptr; }))
    schedule.width = width;
}

static SmallVector<unsigned> orderDims(const Schedule &schedule,
                                       bool lanesOutermost) {
  SmallVector<unsigned> order;
  for (unsigned dim = 0; dim < schedule.sizes.size(); ++dim)
    if (dim != schedule.laneDim && dim != schedule.rowDim)
      order.push_back(dim);
  order.push_back(schedule.rowDim);
  order.insert(lanesOutermost ? order.begin() : order.end(), schedule.laneDim);
  return order;
}

Schedule fmt::makeSchedule(Block &body, const Slopes &slopes,
                           ArrayRef<int64_t> sizes,
                           std::optional<LaneChoice> lanes,
                           CpuTargetAttr target) {
  SmallVector<Access> accesses;
  body.walk([&](Operation *op) {
    if (isa<memref::LoadOp, memref::StoreOp>(op))
      accesses.push_back({op,
                          slopes.get(op->getOperands().back()),
                          isa<memref::StoreOp>(op),
                          {}});
  });

  Schedule schedule;
  schedule.sizes.assign(sizes);
  collapseDims(slopes, schedule.sizes, lanes);
  if (!lanes)
    lanes = chooseLanes(body, schedule.sizes, accesses, target);
  schedule.laneDim = lanes->dim;
  schedule.rowDim = chooseRowDim(schedule, accesses);
  schedule.order = orderDims(schedule, lanes->isOutermost);
  if (schedule.sizes[lanes->dim] != 1 &&
      !boundsDependOn(body, slopes, lanes->dim)) {
    schedule.width = target.getLanes();
    schedule.vectors = lanes->vectors;
  }

  Work work(body);
  if (!hasLoops(body.getParentOp())) {
    widenForRandomBits(schedule, body);
    shapeStreamingTile(schedule, accesses);
  } else if (!boundsDependOn(body, slopes, schedule.rowDim)) {
    schedule.rows = chooseRows(schedule.sizes[schedule.rowDim],
                               work.getRegisterTile(target) / schedule.vectors);
  }
  constexpr double kMaxCost = 1e9;
  schedule.cost = static_cast<int64_t>(
      std::min((work.instructions / 3 + 2) * schedule.rows * schedule.vectors,
               kMaxCost));
  return schedule;
}
