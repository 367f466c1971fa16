//===- ParallelizeLoops.cpp - Scatters and scans on many threads ----------===//

#include "Indices.h"
#include "LoopNest.h"
#include "fmt-mlir/Codegen/Common/Buffers.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUPARALLELIZELOOPSPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

using ForOps = SmallVector<scf::ForOp>;

/// Bufferization leaves loops that pass their buffers on unchanged, and ask for
/// those buffers' sizes. Neither is scalar code.
static void simplifyLoops(func::FuncOp entry) {
  MLIRContext *context = entry.getContext();
  SmallVector<Operation *> carriers;
  entry.walk([&](Operation *op) {
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op) &&
        llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
      carriers.push_back(op);
  });
  RewritePatternSet patterns(context);
  scf::ForOp::getCanonicalizationPatterns(patterns, context);
  scf::IfOp::getCanonicalizationPatterns(patterns, context);
  scf::WhileOp::getCanonicalizationPatterns(patterns, context);
  (void)applyOpPatternsGreedily(
      carriers, std::move(patterns),
      GreedyRewriteConfig().enableFolding(false).setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));

  entry.walk([&](memref::DimOp dim) {
    std::optional<int64_t> index = dim.getConstantIndex();
    if (!index || !isa<MemRefType>(dim.getSource().getType()))
      return;
    IRRewriter rewriter(context);
    rewriter.setInsertionPointAfterValue(dim.getSource());
    rewriter.replaceOp(dim, rewriter.createOrFold<memref::DimOp>(
                                dim.getLoc(), dim.getSource(), *index));
  });
}

/// How often `loops` run together, with a guess for each dynamic bound.
static double estimateTrips(ArrayRef<scf::ForOp> loops) {
  double trips = 1;
  for (scf::ForOp loop : loops)
    trips *= getConstantIntValue(loop.getUpperBound()).value_or(kAssumedSize);
  return trips;
}

static SmallVector<Value> emitBounds(ImplicitLocOpBuilder &builder,
                                     ArrayRef<scf::ForOp> loops) {
  return llvm::map_to_vector(loops, [&](scf::ForOp loop) {
    return builder.createOrFold<arith::MaxSIOp>(loop.getUpperBound(),
                                                loop.getLowerBound());
  });
}

/// Leaves `builder` in the body, and gives the indices.
static SmallVector<Value> enterForall(ImplicitLocOpBuilder &builder,
                                      ValueRange sizes) {
  auto loop = scf::ForallOp::create(builder, getAsOpFoldResult(sizes),
                                    ValueRange(), std::nullopt);
  builder.setInsertionPointToStart(loop.getBody());
  return loop.getInductionVars();
}

namespace {
/// Runs a scatter on several owners of its elements.
class Scatterer {
public:
  /// An update is an iteration of `updates`, and has an element for each
  /// iteration of `window`.
  Scatterer(const LoopNest &nest, memref::StoreOp store, ForOps updates,
            ForOps window);

  void emit();

private:
  void markUpdates();
  void applyUpdates();
  IRMapping cloneUpdate(Value update, ValueRange element);
  Expr getIndex(int64_t value) {
    return {builder, arith::ConstantIndexOp::create(builder, value)};
  }

  static constexpr int kWordBits = 64;

  const LoopNest &nest;
  memref::StoreOp store;
  ForOps updates, window;
  ImplicitLocOpBuilder builder;
  SmallVector<Value> updateSizes, windowSizes;
  int64_t numOwners;
  Value numUpdates, numWords, bitmap;
};
} // namespace

Scatterer::Scatterer(const LoopNest &nest, memref::StoreOp store,
                     ForOps updates, ForOps window)
    : nest(nest), store(store), updates(std::move(updates)),
      window(std::move(window)),
      builder(scf::ForOp(nest.getLoops().front()).getLoc(),
              scf::ForOp(nest.getLoops().front())) {
  constexpr double kThreads = 1 << 16, kMaxBits = 1 << 30;
  double count = estimateTrips(this->updates);
  // An odd number shares out rows of any stride.
  numOwners = static_cast<int64_t>(
                  std::min({kThreads / (estimateTrips(this->window) + 1),
                            count / 4, kMaxBits / (count + 1)})) |
              1;
}

IRMapping Scatterer::cloneUpdate(Value update, ValueRange element) {
  SmallVector<Value> counters = emitDigits(builder, update, updateSizes);
  llvm::append_range(counters, element);
  return nest.clone(builder,
                    llvm::to_vector(llvm::concat<scf::ForOp>(updates, window)),
                    counters);
}

/// Runs each update as far as its position, and sets its bit there.
void Scatterer::markUpdates() {
  OpBuilder::InsertionGuard guard(builder);
  // An empty window has no first element.
  Value hasElements = builder.createOrFold<arith::MinSIOp>(
      emitProduct(builder, windowSizes, builder.getIndexType()), getIndex(1));
  Expr update(builder,
              enterForall(builder, {builder.createOrFold<arith::MulIOp>(
                                       numUpdates, hasElements)})
                  .front());
  Operation *forall = builder.getInsertionBlock()->getParentOp();
  auto copy = cast<memref::StoreOp>(
      cloneUpdate(update, SmallVector<Value>(window.size(), getIndex(0)))
          .lookup(store.getOperation()));

  builder.setInsertionPoint(copy);
  Expr key = getIndex(0);
  for (Value index : copy.getIndices())
    key = key * 65599 + Expr(builder, index);
  Expr place =
      (update & (kWordBits - 1)).cast<arith::IndexCastOp>(builder.getI64Type());
  auto mark = memref::AtomicRMWOp::create(
      builder, arith::AtomicRMWKind::ori, place.like(1) << place, bitmap,
      ValueRange{key.apply<arith::RemUIOp>(numOwners),
                 update.apply<arith::DivUIOp>(kWordBits)});

  // The owner does the rest of this block.
  Block *block = mark->getBlock();
  forall->walk([&](Operation *op) {
    if (auto round = dyn_cast<RoundOp>(op))
      round.removeSiteAttr();
    else if (isa<memref::StoreOp, TallyOp>(op) ||
             (isa<cf::AssertOp>(op) && block->findAncestorOpInBlock(*op)))
      op->erase();
  });
  eraseDeadCode(forall);
}

void Scatterer::applyUpdates() {
  SmallVector<Value> sizes{getIndex(numOwners)};
  llvm::append_range(sizes, windowSizes);
  SmallVector<Value> indices = enterForall(builder, sizes);
  Expr zero = getIndex(0), one = getIndex(1);
  auto words = scf::ForOp::create(builder, zero, numWords, one);
  builder.setInsertionPointToStart(words.getBody());
  Expr word(builder, words.getInductionVar());
  Expr all(builder, memref::LoadOp::create(builder, bitmap,
                                           ValueRange{indices.front(), word}));
  // The callback is handed this same builder.
  scf::ForOp::create(
      builder, zero, toIndex(all.apply<math::CtPopOp>()), one, Value(all),
      [&](OpBuilder &, Location, Value, ValueRange carried) {
        Expr left(builder, carried.front());
        cloneUpdate(word * kWordBits +
                        toIndex(left.apply<math::CountTrailingZerosOp>()),
                    ArrayRef(indices).drop_front());
        scf::YieldOp::create(builder, Value(left & (left - 1)));
      });
}

void Scatterer::emit() {
  updateSizes = emitBounds(builder, updates);
  windowSizes = emitBounds(builder, window);
  numUpdates = emitProduct(builder, updateSizes, builder.getIndexType());
  numWords = emitCeilDiv(builder, numUpdates, kWordBits);
  bitmap = memref::AllocOp::create(
      builder, getAsOpFoldResult(ValueRange{getIndex(numOwners), numWords}),
      builder.getI64Type());
  createFillingKernel(builder, builder.getLoc(), bitmap, [&](ValueRange) {
    return arith::ConstantIntOp::create(builder, 0, kWordBits);
  });
  markUpdates();
  applyUpdates();
}

/// Returns whether the nest has been written anew.
static bool parallelize(const LoopNest &nest) {
  constexpr double kFewSteps = 32, kManyThreads = 4096;
  memref::StoreOp scatter = nest.findScatter();
  ForOps parallel, serial, window, updates;
  for (scf::ForOp loop : nest.getLoops()) {
    bool isParallel = nest.isParallel(loop);
    (isParallel ? parallel : serial).push_back(loop);
    bool isWindow = scatter && isParallel && !LoopNest::steers(loop, scatter);
    (isWindow ? window : updates).push_back(loop);
  }
  if (scatter && estimateTrips(serial) > kFewSteps &&
      estimateTrips(parallel) < kManyThreads * estimateTrips(window)) {
    Scatterer(nest, scatter, updates, window).emit();
    return true;
  }
  if (parallel.empty())
    return false;
  scf::ForOp root = nest.getLoops().front();
  ImplicitLocOpBuilder builder(root.getLoc(), root);
  nest.clone(builder, parallel,
             enterForall(builder, emitBounds(builder, parallel)));
  return true;
}

static void parallelizeLoops(func::FuncOp entry) {
  simplifyLoops(entry);
  BufferViewFlowAnalysis views(entry);
  SmallVector<LoopNest, 0> nests;
  entry.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      if (std::optional<LoopNest> nest = LoopNest::analyze(loop, views))
        nests.push_back(*nest);
    return isa<KernelOp, scf::ForallOp>(op) || isScalarCode(op)
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  for (const LoopNest &nest : nests)
    if (parallelize(nest))
      scf::ForOp(nest.getLoops().front()).erase();
}

namespace {
struct GpuParallelizeLoopsPass
    : fmt::impl::GpuParallelizeLoopsPassBase<GpuParallelizeLoopsPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry) || failed(verifyBufferized(*entry)))
      return signalPassFailure();
    parallelizeLoops(*entry);
  }
};
} // namespace
