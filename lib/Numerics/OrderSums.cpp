//===- OrderSums.cpp - One order for each reduction -----------------------===//

#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "fmt-mlir/Numerics/PointCode.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_ORDERSUMSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

using Values = PointCode::Values;

namespace {
/// A reduction that may be reordered, computed as `parts` partial results.
/// Their number does not depend on the CPU, so neither does the result.
struct Split {
  /// An index into the reduction dimensions.
  size_t loop;
  int64_t parts;
  Operation *combiner;
  TypedAttr neutral;
  /// How many consecutive steps a part takes, or 0 if the parts take turns.
  int64_t chunk = 0;

  /// Where the parts go among the `rank` dimensions of the result.
  size_t getPosition(size_t rank) const { return chunk ? 0 : rank; }
};

/// Orders one reduction.
class Orderer {
public:
  Orderer(RewriterBase &rewriter, linalg::LinalgOp op)
      : rewriter(rewriter), op(op), loc(op.getLoc()), loops(rewriter, op),
        ranges(op.getStaticLoopRanges()),
        element(getElementTypeOrSelf(op->getResult(0))) {}

  linalg::GenericOp order();

private:
  Operation *getCombiner();
  bool isSum(Operation *combiner);
  std::optional<Split> findSplit();
  std::optional<Split> findChunks();
  Values buildPartialLoops(const Split &split, Value part);
  Value computeParts(const Split &split);
  Value combineParts(const Split &split, Value partials);

  RewriterBase &rewriter;
  linalg::LinalgOp op;
  Location loc;
  PointCode loops;
  SmallVector<int64_t> ranges;
  Type element;
};
} // namespace

/// The one op that a reduction's running value goes through, or null.
Operation *Orderer::getCombiner() {
  if (op.getNumDpsInits() != 1)
    return nullptr;
  BlockArgument running = op.getRegionOutputArgs().front();
  Operation *combiner = op.getBlock()->back().getOperand(0).getDefiningOp();
  return running.hasOneUse() && *running.user_begin() == combiner &&
                 combiner->hasOneUse()
             ? combiner
             : nullptr;
}

bool Orderer::isSum(Operation *combiner) {
  return isa_and_present<arith::AddFOp>(combiner) ||
         (isa_and_present<math::FmaOp>(combiner) &&
          combiner->getOperand(2) == op.getRegionOutputArgs().front());
}

/// Along contiguous memory, parts that take turns fill a vector.
std::optional<Split> Orderer::findSplit() {
  constexpr int64_t kParts = 16, kPartsOfLongSum = 256, kLong = 8192;
  Operation *combiner = getCombiner();
  if (!combiner)
    return std::nullopt;
  // Rows of one or two vectors would leave nearly as many parts to combine.
  if (loops.getReductionDims().size() == 1 &&
      llvm::is_contained({kParts, 2 * kParts},
                         ranges[loops.getReductionDims().front()]))
    return std::nullopt;
  std::optional<TypedAttr> neutral;
  if (isSum(combiner))
    neutral = rewriter.getFloatAttr(element, -0.0);
  else if (!element.isIndex())
    neutral = arith::getNeutralElement(combiner);
  if (!neutral)
    return std::nullopt;

  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!loops.isReadOnce(*input))
      continue;
    AffineMap map = op.getMatchingIndexingMap(input);
    ArrayRef<int64_t> shape = op.getShape(input);
    for (size_t position = shape.size(); position-- > 0;) {
      int64_t size = shape[position];
      if (size == 1)
        continue;
      const auto *found =
          llvm::find(loops.getReductionDims(), map.getDimPosition(position));
      if (found == loops.getReductionDims().end() ||
          (size >= 0 && size < kParts))
        break;
      bool isLong = size >= kLong && op.getNumParallelLoops() == 0;
      return Split{
          static_cast<size_t>(found - loops.getReductionDims().begin()),
          isLong ? kPartsOfLongSum : kParts, combiner, *neutral};
    }
  }
  return std::nullopt;
}

/// In one long sum, such as over a vocabulary, a large term would swallow the
/// small ones after it, and the operands would not stay in the cache.
std::optional<Split> Orderer::findChunks() {
  constexpr double kLong = 8192, kTerms = 512, kMaxPartials = 1 << 24;
  Operation *combiner = getCombiner();
  if (!isSum(combiner) || ShapedType::isDynamicShape(ranges))
    return std::nullopt;
  double terms = 1;
  for (unsigned dim : loops.getReductionDims())
    terms *= ranges[dim];
  if (terms <= kLong)
    return std::nullopt;
  const auto *outermost = llvm::find_if(
      loops.getReductionDims(), [&](unsigned dim) { return ranges[dim] > 1; });
  int64_t length = ranges[*outermost];
  // The result's own type may not know its sizes.
  double results = 1;
  for (auto [dim, range] : llvm::enumerate(ranges))
    if (!llvm::is_contained(loops.getReductionDims(), dim))
      results *= range;
  double most = std::min(terms / kTerms, kMaxPartials / (results + 1));
  if (most < 2)
    return std::nullopt;
  auto chunk = static_cast<int64_t>(std::ceil(length / std::floor(most)));
  return Split{
      static_cast<size_t>(outermost - loops.getReductionDims().begin()),
      llvm::divideCeilSigned(length, chunk), combiner,
      rewriter.getFloatAttr(element, -0.0), chunk};
}

Values Orderer::buildPartialLoops(const Split &split, Value part) {
  ImplicitLocOpBuilder builder(loc, rewriter);
  SmallVector<OpFoldResult> sizes = loops.getReductionSizes();
  Values bounds = getValueOrCreateConstantIndexOp(builder, loc, sizes);
  Value length = bounds[split.loop];
  Expr first(builder, part);
  int64_t stride = split.chunk ? 1 : split.parts;
  bool isRagged = getConstantIntValue(length).value_or(1) % stride != 0;
  if (split.chunk) {
    first = first * split.chunk;
    Expr whole = first.like(split.chunk);
    bounds[split.loop] =
        getConstantIntValue(length) == split.chunk * split.parts
            ? whole
            : whole.min(Expr(builder, length) - first);
  } else {
    bounds[split.loop] =
        builder.createOrFold<arith::CeilDivUIOp>(length, first.like(stride));
  }

  auto buildStep = [&](OpBuilder &inner, Location, ValueRange counters,
                       ValueRange carried) -> scf::ValueVector {
    ImplicitLocOpBuilder here(loc, inner);
    Expr index = Expr(here, counters[split.loop]) * stride + Expr(here, first);
    Values point(counters);
    point[split.loop] = index;
    if (!isRagged)
      return loops.step(point, carried);
    auto yield = [&](ValueRange values) {
      scf::YieldOp::create(rewriter, loc, values);
    };
    // Each callback is handed the rewriter itself.
    return scf::IfOp::create(
               rewriter, loc, index < Expr(here, length),
               [&](OpBuilder &, Location) {
                 yield(loops.step(point, carried));
               },
               [&](OpBuilder &, Location) { yield(carried); })
        .getResults();
  };
  Values zeros(bounds.size(), arith::ConstantIndexOp::create(builder, 0));
  Values ones(bounds.size(), arith::ConstantIndexOp::create(builder, 1));
  Value neutral = arith::ConstantOp::create(builder, split.neutral);
  return scf::buildLoopNest(rewriter, loc, zeros, bounds, ones, neutral,
                            buildStep)
      .results;
}

/// Returns the partial results, which have one more dimension.
Value Orderer::computeParts(const Split &split) {
  unsigned rank = op.getNumLoops() - loops.getReductionDims().size();
  linalg::GenericOp whole = loops.create([&] {
    return buildPartialLoops(split,
                             linalg::IndexOp::create(rewriter, loc, rank));
  });
  auto unused = whole.getOutputs()[0].getDefiningOp<tensor::EmptyOp>();
  SmallVector<OpFoldResult> sizes = unused.getMixedSizes();
  size_t position = split.getPosition(sizes.size());
  sizes.insert(sizes.begin() + position, rewriter.getIndexAttr(split.parts));
  SmallVector<AffineExpr> indices(whole.getIndexingMapsArray()[0].getResults());
  indices.insert(indices.begin() + position, rewriter.getAffineDimExpr(rank));

  Value empty = tensor::EmptyOp::create(rewriter, loc, sizes, element);
  auto partial = linalg::GenericOp::create(
      rewriter, loc, empty.getType(), ValueRange(), empty,
      AffineMap::get(rank + 1, 0, indices, op.getContext()),
      SmallVector<utils::IteratorType>(rank + 1,
                                       utils::IteratorType::parallel));
  partial.getRegion().takeBody(whole.getRegion());
  rewriter.eraseOp(whole);
  rewriter.eraseOp(unused);
  return partial.getResult(0);
}

Value Orderer::combineParts(const Split &split, Value partials) {
  Value init = loops.readInits().front();
  Values indices(init.getDefiningOp<tensor::ExtractOp>().getIndices());
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(rewriter, loc, value);
  };
  auto buildStep = [&](OpBuilder &builder, Location, Value part,
                       ValueRange sum) {
    indices.insert(indices.begin() + split.getPosition(indices.size()), part);
    Value term = tensor::ExtractOp::create(builder, loc, partials, indices);
    Operation *combined =
        isa<math::FmaOp>(split.combiner)
            ? arith::AddFOp::create(builder, loc, sum[0], term)
            : builder.clone(*split.combiner);
    combined->setOperands({sum[0], term});
    scf::YieldOp::create(builder, loc, combined->getResults());
  };
  return scf::ForOp::create(rewriter, loc, index(0), index(split.parts),
                            index(1), init, buildStep)
      .getResult(0);
}

linalg::GenericOp Orderer::order() {
  // A result with more dimensions than its op has loops is summed in order.
  if (op.getRank(op.getDpsInitOperand(0)) > op.getNumLoops())
    return loops.createInOrder();
  std::optional<Split> split = findSplit();
  if (!split)
    split = findChunks();
  if (!split)
    return loops.createInOrder();
  Value partials = computeParts(*split);
  return loops.create(
      [&]() -> Values { return {combineParts(*split, partials)}; });
}

/// Whether several points of `op` give one element, whatever its iterators say.
static bool reduces(linalg::LinalgOp op) {
  return getUnusedDimsBitVector({op.getIndexingMapsArray().back()}).any();
}

namespace {
struct OrderSumsPass : fmt::impl::OrderSumsPassBase<OrderSumsPass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](linalg::LinalgOp op) {
      if (!PointCode::isSupported(op) || !reduces(op))
        return;
      rewriter.setInsertionPoint(op);
      rewriter.replaceOp(op, Orderer(rewriter, op).order());
    });
  }
};
} // namespace
