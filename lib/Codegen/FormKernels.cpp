//===- FormKernels.cpp - From structured ops to kernels -------------------===//

#include "Kernel.h"
#include "Steps.h"
#include "fmt-mlir/Dialect/ExplicitLoops.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/LoopSizes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fmt;

using Values = ExplicitLoops::Values;

//===----------------------------------------------------------------------===//
// Preparing
//===----------------------------------------------------------------------===//

/// Takes the size from where a result's memory is asked for, so that the op
/// that computes the result has one user less.
static void resolveSize(tensor::DimOp op) {
  std::optional<int64_t> dim = op.getConstantIndex();
  if (!dim)
    return;
  Value source = op.getSource();
  while (auto producer = source.getDefiningOp<DestinationStyleOpInterface>())
    source = producer.getTiedOpOperand(cast<OpResult>(source))->get();
  OpBuilder builder(op);
  if (auto parent = op->getParentOfType<linalg::LinalgOp>();
      parent && !parent->isAncestor(source.getParentBlock()->getParentOp()))
    builder.setInsertionPoint(parent);
  auto empty = source.getDefiningOp<tensor::EmptyOp>();
  op.replaceAllUsesWith(getValueOrCreateConstantIndexOp(
      builder, op.getLoc(),
      empty ? empty.getMixedSizes()[*dim]
            : tensor::getMixedSize(builder, op.getLoc(), source, *dim)));
  op.erase();
}

static bool canVectorize(Operation *op) {
  if (!llvm::all_of(op->getResultTypes(),
                    [](Type type) { return type.isIntOrIndexOrFloat(); }))
    return false;
  if (isa<tensor::ExtractOp, scf::ForOp, scf::IfOp, scf::YieldOp, cf::AssertOp,
          linalg::IndexOp, linalg::YieldOp, arith::ConstantOp>(op))
    return true;
  return (op->hasTrait<OpTrait::Elementwise>() || isa<TallyOp>(op)) &&
         llvm::none_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>);
}

static bool canBecomeKernel(linalg::LinalgOp op) {
  auto visit = [](Operation *inner) {
    return canVectorize(inner) ? WalkResult::advance()
                               : WalkResult::interrupt();
  };
  return ExplicitLoops::isSupported(op) &&
         !op->getParentOfType<linalg::LinalgOp>() &&
         llvm::all_of(op.getBlock()->getArgumentTypes(),
                      [](Type type) { return type.isIntOrIndexOrFloat(); }) &&
         !op.getBlock()->walk(visit).wasInterrupted();
}

/// Checks the sizes of an op that is no kernel. Bufferization assumes that an
/// output which the body does not read is overwritten whole, so one that may
/// not be gets a copy of its own.
static void prepareForPlainLoops(linalg::LinalgOp op) {
  OpBuilder builder(op);
  emitLoopSizes(builder, op);
  for (OpOperand &init : op.getDpsInitsMutable())
    if (!op.payloadUsesValueFromOperand(&init) &&
        !op.getMatchingIndexingMap(&init).isPermutation())
      init.set(bufferization::AllocTensorOp::create(
          builder, op.getLoc(), cast<RankedTensorType>(init.get().getType()),
          ValueRange(), /*copy=*/init.get()));
}

//===----------------------------------------------------------------------===//
// Forming
//===----------------------------------------------------------------------===//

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

class Former {
public:
  Former(RewriterBase &rewriter, linalg::LinalgOp op)
      : rewriter(rewriter), op(op), loc(op.getLoc()), loops(rewriter, op),
        ranges(op.getStaticLoopRanges()),
        elementTypes(llvm::map_to_vector(op->getResults(), [](Value result) {
          return getElementTypeOrSelf(result);
        })) {}

  linalg::GenericOp form();

private:
  bool isReadOnce(OpOperand &input);
  Operation *getCombiner();
  bool isSum(Operation *combiner);
  std::optional<Split> findSplit();
  std::optional<Split> findChunks();
  Values readInits();
  Values step(ValueRange point, ValueRange carried);
  Values buildPartialLoops(const Split &split, Value part);
  Value formPartialKernel(const Split &split);
  Value combineParts(const Split &split, Value partials);

  RewriterBase &rewriter;
  linalg::LinalgOp op;
  Location loc;
  ExplicitLoops loops;
  SmallVector<int64_t> ranges;
  SmallVector<Type> elementTypes;
};
} // namespace

static void markOnce(Value element) {
  Operation *read = element.getDefiningOp();
  mark::Once::set(read);
}

bool Former::isReadOnce(OpOperand &input) {
  AffineMap map = op.getMatchingIndexingMap(&input);
  if (!isa<TensorType>(input.get().getType()) ||
      !op.payloadUsesValueFromOperand(&input) ||
      !map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return false;
  for (auto [expr, size] : llvm::zip(map.getResults(), op.getShape(&input)))
    if (isa<AffineConstantExpr>(expr) && size != 1)
      return false;
  return llvm::all_of(llvm::enumerate(ranges), [&](auto range) {
    return range.value() == 1 || map.isFunctionOfDim(range.index());
  });
}

Values Former::readInits() {
  Values inits;
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (op.payloadUsesValueFromOperand(&init) ||
        !loops.getReductionDims().empty()) {
      inits.push_back(loops.read(init));
      markOnce(inits.back());
    } else {
      inits.push_back(arith::ConstantOp::create(
          rewriter, loc,
          rewriter.getZeroAttr(getElementTypeOrSelf(init.get()))));
    }
  }
  return inits;
}

Values Former::step(ValueRange point, ValueRange carried) {
  IRMapping mapping = loops.bindArguments(point, carried);
  for (OpOperand *input : op.getDpsInputOperands())
    if (isReadOnce(*input))
      markOnce(mapping.lookup(op.getMatchingBlockArgument(input)));
  return loops.cloneBody(point, mapping);
}

/// The one op that a reduction's running value goes through, or null.
Operation *Former::getCombiner() {
  if (op.getNumDpsInits() != 1 || loops.getReductionDims().empty())
    return nullptr;
  BlockArgument running = op.getRegionOutputArgs().front();
  Operation *combiner = op.getBlock()->back().getOperand(0).getDefiningOp();
  return running.hasOneUse() && *running.user_begin() == combiner &&
                 combiner->hasOneUse()
             ? combiner
             : nullptr;
}

bool Former::isSum(Operation *combiner) {
  return isa_and_present<arith::AddFOp>(combiner) ||
         (isa_and_present<math::FmaOp>(combiner) &&
          combiner->getOperand(2) == op.getRegionOutputArgs().front());
}

/// Along contiguous memory, parts that take turns fill a vector.
std::optional<Split> Former::findSplit() {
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
    neutral = rewriter.getFloatAttr(elementTypes.front(), -0.0);
  else if (!elementTypes.front().isIndex())
    neutral = arith::getNeutralElement(combiner);
  if (!neutral)
    return std::nullopt;

  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!isReadOnce(*input))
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
std::optional<Split> Former::findChunks() {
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
  double results =
      cast<ShapedType>(op->getResult(0).getType()).getNumElements();
  double most = std::min(terms / kTerms, kMaxPartials / (results + 1));
  if (most < 2)
    return std::nullopt;
  auto chunk = static_cast<int64_t>(std::ceil(length / std::floor(most)));
  return Split{
      static_cast<size_t>(outermost - loops.getReductionDims().begin()),
      llvm::divideCeilSigned(length, chunk), combiner,
      rewriter.getFloatAttr(elementTypes.front(), -0.0), chunk};
}

Values Former::buildPartialLoops(const Split &split, Value part) {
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
      return step(point, carried);
    auto yield = [&](ValueRange values) {
      scf::YieldOp::create(rewriter, loc, values);
    };
    // Each callback is handed the rewriter itself.
    return scf::IfOp::create(
               rewriter, loc, index < Expr(here, length),
               [&](OpBuilder &, Location) { yield(step(point, carried)); },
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
Value Former::formPartialKernel(const Split &split) {
  unsigned rank = op.getNumLoops() - loops.getReductionDims().size();
  linalg::GenericOp whole = loops.create(elementTypes, [&] {
    return buildPartialLoops(split,
                             linalg::IndexOp::create(rewriter, loc, rank));
  });
  SmallVector<OpFoldResult> sizes =
      whole.getOutputs()[0].getDefiningOp<tensor::EmptyOp>().getMixedSizes();
  size_t position = split.getPosition(sizes.size());
  sizes.insert(sizes.begin() + position, rewriter.getIndexAttr(split.parts));
  SmallVector<AffineExpr> indices(whole.getIndexingMapsArray()[0].getResults());
  indices.insert(indices.begin() + position, rewriter.getAffineDimExpr(rank));

  Value empty = tensor::EmptyOp::create(rewriter, loc, sizes, elementTypes[0]);
  linalg::GenericOp partial =
      createKernel(rewriter, loc, empty,
                   AffineMap::get(rank + 1, 0, indices, op.getContext()));
  partial.getRegion().takeBody(whole.getRegion());
  rewriter.eraseOp(whole);
  markAsKernel(partial);
  return partial.getResult(0);
}

Value Former::combineParts(const Split &split, Value partials) {
  Value init = readInits().front();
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

linalg::GenericOp Former::form() {
  std::optional<Split> split = findSplit();
  if (!split)
    split = findChunks();
  Value partials = split ? formPartialKernel(*split) : nullptr;
  linalg::GenericOp kernel = loops.create(elementTypes, [&]() -> Values {
    if (split)
      return {combineParts(*split, partials)};
    return loops.buildNest(readInits(), [&](ValueRange point, ValueRange sums) {
      return step(point, sums);
    });
  });
  markAsKernel(kernel);
  return kernel;
}

LogicalResult fmt::formKernels(func::FuncOp entry) {
  IRRewriter rewriter(entry.getContext());
  insertChecks(entry);
  entry.walk(resolveSize);
  if (failed(lowerAffineOps(entry)))
    return failure();

  SmallVector<linalg::LinalgOp> ops;
  entry.walk([&](linalg::LinalgOp op) {
    if (canBecomeKernel(op))
      ops.push_back(op);
    else if (op.hasPureTensorSemantics())
      prepareForPlainLoops(op);
  });
  for (linalg::LinalgOp op : ops) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op, Former(rewriter, op).form());
  }
  entry.walk(resolveSize);
  return lowerAffineOps(entry);
}
