//===- FuseKernels.cpp - Fewer and larger kernels -------------------------===//
//
// No step here changes how often a rounding runs, so none changes a count.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Passes.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_FUSEKERNELSPASS
#include "fmt-mlir/Codegen/Common/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Larger kernels run out of registers, and are less often identical.
static constexpr size_t kMaxOps = 120, kMaxOutputs = 6;

static size_t countOps(KernelOp kernel) {
  size_t count = 0;
  kernel.getBody()->walk(
      [&](Operation *op) { count += !isa<arith::ConstantOp>(op); });
  return count;
}

static SmallVector<tensor::ExtractOp> collectReads(KernelOp kernel) {
  SmallVector<tensor::ExtractOp> reads;
  kernel.walk([&](tensor::ExtractOp read) { reads.push_back(read); });
  return reads;
}

static KernelOp getProducer(tensor::ExtractOp read) {
  return read.getTensor().getDefiningOp<KernelOp>();
}

/// Whether computing an element anew costs about as much as reading it.
static bool onlyMoves(KernelOp kernel) {
  constexpr size_t kMaxIndexOps = 8;
  return kernel.getNumResults() == 1 && countOps(kernel) <= kMaxIndexOps &&
         collectReads(kernel).size() <= 1 &&
         llvm::all_of(*kernel.getBody(), [](Operation &op) {
           return isa<tensor::ExtractOp, YieldOp, arith::ConstantOp,
                      arith::IndexCastOp, arith::AddIOp, arith::SubIOp,
                      arith::MulIOp>(op);
         });
}

/// Whether two kernels run at the same times.
static bool runTogether(KernelOp producer, KernelOp consumer) {
  return producer->getBlock() == consumer->getBlock() &&
         mark::Prepared::isOn(producer) == mark::Prepared::isOn(consumer);
}

/// Whether the producer of `tensor` may move to `read`, its only reader.
static bool canSink(Value tensor, tensor::ExtractOp read) {
  auto producer = tensor.getDefiningOp<KernelOp>();
  auto consumer = read->getParentOfType<KernelOp>();
  return producer && mark::Once::isOn(read) && producer.getNumResults() == 1 &&
         tensor.hasOneUse() && runTogether(producer, consumer) &&
         !hasLoops(producer) &&
         countOps(producer) + countOps(consumer) <= kMaxOps;
}

//===----------------------------------------------------------------------===//
// Reading through reshapes
//===----------------------------------------------------------------------===//

static void redirect(tensor::ExtractOp read, Value source, ValueRange indices) {
  Operation *reshape = read.getTensor().getDefiningOp();
  read.getTensorMutable().set(source);
  read.getIndicesMutable().assign(indices);
  if (reshape->use_empty())
    reshape->erase();
}

/// The one member of `group` that is longer than 1, if there is at most one.
static std::optional<int64_t> getLongDim(TensorType type,
                                         ReassociationIndicesRef group) {
  auto isLong = [&](int64_t dim) { return type.getDimSize(dim) != 1; };
  if (llvm::count_if(group, isLong) > 1)
    return std::nullopt;
  const int64_t *found = llvm::find_if(group, isLong);
  return found == group.end() ? group.front() : *found;
}

static bool readThrough(tensor::ExtractOp read, tensor::ExpandShapeOp expand) {
  ImplicitLocOpBuilder builder(read.getLoc(), read);
  TensorType type = expand.getType();
  // Computed indices would hide the read from merging and packing.
  bool pays = type.hasStaticShape() && expand->hasOneUse() &&
              canSink(expand.getSrc(), read);
  SmallVector<Value> indices;
  for (const ReassociationIndices &group : expand.getReassociationIndices()) {
    if (std::optional<int64_t> dim = getLongDim(type, group)) {
      indices.push_back(read.getIndices()[*dim]);
      continue;
    }
    if (!pays)
      return false;
    Value index = read.getIndices()[group.front()];
    for (int64_t dim : llvm::drop_begin(group)) {
      Value size =
          arith::ConstantIndexOp::create(builder, type.getDimSize(dim));
      index = arith::AddIOp::create(builder,
                                    arith::MulIOp::create(builder, index, size),
                                    read.getIndices()[dim]);
    }
    indices.push_back(index);
  }
  redirect(read, expand.getSrc(), indices);
  return true;
}

static bool readThrough(tensor::ExtractOp read,
                        tensor::CollapseShapeOp collapse) {
  ImplicitLocOpBuilder builder(read.getLoc(), read);
  TensorType type = collapse.getSrcType();
  SmallVector<Value> indices(type.getRank());
  for (auto [group, index] :
       llvm::zip_equal(collapse.getReassociationIndices(), read.getIndices())) {
    std::optional<int64_t> dim = getLongDim(type, group);
    if (!dim)
      return false;
    indices[*dim] = index;
  }
  for (Value &index : indices)
    if (!index)
      index = arith::ConstantIndexOp::create(builder, 0);
  redirect(read, collapse.getSrc(), indices);
  return true;
}

//===----------------------------------------------------------------------===//
// Inlining
//===----------------------------------------------------------------------===//

/// The producer's point whose result `read` gives.
static SmallVector<Value> getProducerPoint(tensor::ExtractOp read) {
  KernelOp producer = getProducer(read);
  AffineMap map =
      producer.getMap(cast<OpResult>(read.getTensor()).getResultNumber());
  SmallVector<Value> point(map.getNumDims());
  for (auto [expr, index] :
       llvm::zip_equal(map.getResults(), read.getIndices()))
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      point[dim.getPosition()] = index;
  return point;
}

/// Computes the results of `producer` at `point`.
static SmallVector<Value> cloneBody(OpBuilder &builder, KernelOp producer,
                                    ValueRange point, bool runsOnce) {
  IRMapping mapping;
  mapping.map(producer.getIndices(), point);
  for (Operation &op : producer.getBody()->without_terminator()) {
    Operation *clone = builder.clone(op, mapping);
    if (!runsOnce)
      mark::Once::remove(clone);
  }
  return llvm::map_to_vector(
      producer.getBody()->back().getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

static void inlineProducer(tensor::ExtractOp read) {
  KernelOp producer = getProducer(read);
  OpBuilder builder(read);
  read.replaceAllUsesWith(cloneBody(builder, producer, getProducerPoint(read),
                                    mark::Once::isOn(read))
                              .front());
  read.erase();
  if (producer->use_empty())
    producer.erase();
}

/// Moves one read closer to where its values come from.
static bool simplifyRead(tensor::ExtractOp read) {
  Operation *source = read.getTensor().getDefiningOp();
  if (auto expand = dyn_cast_if_present<tensor::ExpandShapeOp>(source))
    return readThrough(read, expand);
  if (auto collapse = dyn_cast_if_present<tensor::CollapseShapeOp>(source))
    return readThrough(read, collapse);
  auto producer = dyn_cast_if_present<KernelOp>(source);
  if (!producer || !onlyMoves(producer))
    return false;
  inlineProducer(read);
  return true;
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

/// For each dimension of its producer, the one of `consumer` that `read` pairs
/// it with, if both kernels have the same points.
static std::optional<SmallVector<unsigned>> matchDims(tensor::ExtractOp read,
                                                      KernelOp consumer) {
  if (!mark::Once::isOn(read) || read->getParentOp() != consumer)
    return std::nullopt;
  SmallVector<unsigned> dims;
  for (Value index : getProducerPoint(read)) {
    std::optional<unsigned> dim = getKernelDim(index);
    if (!dim)
      return std::nullopt;
    dims.push_back(*dim);
  }
  if (dims.size() != consumer.getIndices().size())
    return std::nullopt;
  return dims;
}

/// The order of the ops outside of kernels. A block would number all of its ops
/// again after each move, which takes quadratic time.
using Positions = DenseMap<Operation *, unsigned>;

/// Whether `output` is static memory that can move with its one user.
static bool isOwnEmpty(Value output) {
  auto empty = output.getDefiningOp<tensor::EmptyOp>();
  return empty && empty.getDynamicSizes().empty() && output.hasOneUse();
}

/// The place for one kernel that does the work of both, or null.
static Operation *findPlace(KernelOp producer, KernelOp consumer,
                            const Positions &positions) {
  Block *block = consumer->getBlock();
  // With dynamic sizes, the consumer must stay behind the checks on them.
  bool canRise = ShapedType::isStaticShape(consumer.getDomain()) &&
                 ShapedType::isStaticShape(producer.getDomain()) &&
                 llvm::all_of(consumer.getOutputs(), isOwnEmpty);
  visitUsedValuesDefinedAbove(consumer.getRegion(), [&](OpOperand *use) {
    Operation *source = use->get().getDefiningOp();
    canRise &= !source || source->getBlock() != block ||
               positions.at(source) <= positions.at(producer);
  });
  if (canRise)
    return producer;
  bool canFall = llvm::none_of(producer->getUsers(), [&](Operation *user) {
    return positions.at(block->findAncestorOpInBlock(*user)) <
           positions.at(consumer);
  });
  return canFall ? consumer : nullptr;
}

/// Replaces both kernels by one at `place`. `dims` is as matchDims gives it.
static KernelOp merge(KernelOp producer, KernelOp consumer,
                      ArrayRef<unsigned> dims, Operation *place,
                      Positions &positions) {
  ImplicitLocOpBuilder builder(consumer.getLoc(), consumer.getContext());
  Block &body = *consumer.getBody();
  builder.setInsertionPointToStart(&body);
  SmallVector<Value> point;
  for (unsigned dim : dims)
    point.push_back(consumer.getIndices()[dim]);
  SmallVector<Value> values =
      cloneBody(builder, producer, point, /*runsOnce=*/true);
  for (tensor::ExtractOp read : collectReads(consumer))
    if (getProducer(read) == producer) {
      read.replaceAllUsesWith(
          values[cast<OpResult>(read.getTensor()).getResultNumber()]);
      read.erase();
    }

  SmallVector<Value> results(consumer.getResults());
  SmallVector<Value> outputs(consumer.getOutputs());
  SmallVector<AffineMap> maps =
      llvm::to_vector(consumer.getMaps().getAsValueRange<AffineMapAttr>());
  auto renaming = AffineMap::getMultiDimMapWithTargets(dims.size(), dims,
                                                       builder.getContext());
  for (auto [result, output, value] :
       llvm::zip_equal(producer.getResults(), producer.getOutputs(), values)) {
    if (result.use_empty())
      continue;
    results.push_back(result);
    outputs.push_back(output);
    maps.push_back(producer.getMap(result.getResultNumber()).compose(renaming));
    cast<YieldOp>(body.back()).getValuesMutable().append(value);
  }

  unsigned position = positions.at(place);
  if (place == producer)
    for (Value output : consumer.getOutputs()) {
      output.getDefiningOp()->moveBefore(place);
      positions[output.getDefiningOp()] = position;
    }
  builder.setInsertionPoint(place);
  auto merged = KernelOp::create(builder, outputs, maps);
  merged->setDiscardableAttrs(consumer->getDiscardableAttrDictionary());
  positions[merged] = position;
  merged.getRegion().takeBody(consumer.getRegion());
  for (auto [old, result] : llvm::zip_equal(results, merged.getResults()))
    old.replaceAllUsesWith(result);
  consumer.erase();
  producer.erase();
  return merged;
}

/// Merges `consumer` with the producer of `read`, if that is legal and pays.
static KernelOp tryMerge(tensor::ExtractOp read, KernelOp consumer,
                         Positions &positions) {
  KernelOp producer = getProducer(read);
  if (!producer || !runTogether(producer, consumer) ||
      !consumer.hasPureTensorSemantics() ||
      !producer.hasPureTensorSemantics() ||
      (hasLoops(producer) && hasLoops(consumer)) ||
      countOps(producer) + countOps(consumer) > kMaxOps ||
      producer.getNumResults() + consumer.getNumResults() > kMaxOutputs)
    return {};
  // Its users read through a transposition, unless a contraction can write it.
  if (onlyMoves(consumer) && !(hasLoops(producer) && producer->hasOneUse()))
    return {};
  std::optional<SmallVector<unsigned>> dims = matchDims(read, consumer);
  if (!dims || llvm::any_of(collectReads(consumer), [&](auto other) {
        return getProducer(other) == producer &&
               matchDims(other, consumer) != dims;
      }))
    return {};
  Operation *place = findPlace(producer, consumer, positions);
  return place ? merge(producer, consumer, *dims, place, positions) : nullptr;
}

/// Takes one step, and returns the kernel after it, or null if none is left.
static KernelOp fuseOnce(KernelOp kernel, Positions &positions) {
  SmallVector<tensor::ExtractOp> reads = collectReads(kernel);
  if (llvm::any_of(reads, simplifyRead))
    return kernel;
  for (tensor::ExtractOp read : reads)
    if (KernelOp merged = tryMerge(read, kernel, positions))
      return merged;
  for (tensor::ExtractOp read : reads)
    if (canSink(read.getTensor(), read) &&
        (!onlyMoves(kernel) || kernel->hasOneUse())) {
      inlineProducer(read);
      return kernel;
    }
  return {};
}

/// Gives the users of a copy its source, so that no result is copied either.
static void skipIfCopy(KernelOp kernel) {
  Value yielded = kernel.getBody()->back().getOperand(0);
  auto read = yielded.getDefiningOp<tensor::ExtractOp>();
  if (!read || !onlyMoves(kernel) ||
      !read.getTensor().getType().hasStaticShape() ||
      read.getTensor().getType() != kernel.getResult(0).getType())
    return;
  for (auto [expr, index] :
       llvm::zip_equal(kernel.getMap(0).getResults(), read.getIndices()))
    if (auto dim = dyn_cast<AffineDimExpr>(expr);
        dim && index != kernel.getIndices()[dim.getPosition()])
      return;
  kernel.getResult(0).replaceAllUsesWith(read.getTensor());
}

static void fuseKernels(func::FuncOp entry) {
  llvm::for_each(collectKernels(entry), skipIfCopy);
  // A constant's place must not decide where a kernel can go.
  eraseDeadCode(entry);
  entry.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<arith::ConstantOp>(op) && op != &entry.front().front())
      op->moveBefore(&entry.front().front());
    return isa<KernelOp, linalg::LinalgOp, arith::ConstantOp>(op)
               ? WalkResult::skip()
               : WalkResult::advance();
  });
  Positions positions;
  entry.walk<WalkOrder::PreOrder>([&](Operation *op) {
    positions.try_emplace(op, positions.size());
    return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  // A step erases only this kernel and earlier ones.
  for (KernelOp kernel : collectKernels(entry))
    while (kernel)
      kernel = fuseOnce(kernel, positions);
  eraseDeadCode(entry);
}

void fmt::sinkProducers(KernelOp kernel) {
  for (tensor::ExtractOp read : collectReads(kernel))
    if (canSink(read.getTensor(), read))
      inlineProducer(read);
}

namespace {
struct FuseKernelsPass : fmt::impl::FuseKernelsPassBase<FuseKernelsPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry))
      return signalPassFailure();
    fuseKernels(*entry);
  }
};
} // namespace
