//===- Watch.cpp - Count the infinities and NaNs that ops make ------------===//
//
// The ops of one location are one op to the user, so what they make and hide
// again, as attention does with a masked row, is no origin.
//
//===----------------------------------------------------------------------===//

#include "Probes.h"
#include "fmt-mlir/Conversion/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_WATCHPASS
#include "fmt-mlir/Conversion/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

static void writeWatches(ModuleOp module, ArrayRef<WatchInfo> watches) {
  Builder builder(module);
  auto getSites = [&](ArrayRef<uint64_t> sites) {
    return builder.getDenseI64ArrayAttr(llvm::to_vector_of<int64_t>(sites));
  };
  auto describe = [&](const WatchInfo &watch) -> Attribute {
    return builder.getDictionaryAttr(
        {{"name", builder.getStringAttr(watch.name)},
         {"location", builder.getStringAttr(watch.location)},
         {"to_infinity", getSites(watch.sitesToInfinity)},
         {"to_nan", getSites(watch.sitesToNaN)}});
  };
  mark::Watches::set(
      module, builder.getArrayAttr(llvm::map_to_vector(watches, describe)));
}

std::vector<WatchInfo> fmt::readWatches(ModuleOp module) {
  std::vector<WatchInfo> watches;
  for (auto fields : mark::Watches::get(module).getAsRange<DictionaryAttr>()) {
    auto getSites = [&](StringRef key) {
      ArrayRef<int64_t> sites = fields.getAs<DenseI64ArrayAttr>(key);
      return std::vector<uint64_t>(sites.begin(), sites.end());
    };
    watches.push_back({fields.getAs<StringAttr>("name").str(),
                       fields.getAs<StringAttr>("location").str(),
                       getSites("to_infinity"), getSites("to_nan")});
  }
  return watches;
}

//===----------------------------------------------------------------------===//
// What to watch
//===----------------------------------------------------------------------===//

static bool isSite(Operation *op) {
  auto rounding = dyn_cast<RoundingOpInterface>(op);
  return rounding && rounding.getSite();
}

/// Whether `op` is scalar arithmetic, apart from rounding to a format.
static bool computes(Operation *op) {
  if (isa<RoundingOpInterface>(op))
    return !isa<QuantizeOp>(op) && !mark::Uncounted::isOn(op);
  return computesFloat(op) && holdsFloats(op->getResult(0).getType());
}

static bool computesOrRounds(Operation *op) {
  return computes(op) || isSite(op);
}

static SmallVector<Value> getFloats(ValueRange values) {
  return llvm::filter_to_vector(values, [](Value value) {
    return !isa<ShapedType>(value.getType()) && holdsFloats(value.getType());
  });
}

/// The scalars that the body of `op`, or else `op` itself, computes from.
static SmallVector<Value> getOperands(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic)
    return getFloats(op->getOperands());
  SetVector<Value> used;
  getUsedValuesDefinedAbove(generic.getRegion(), generic.getRegion(), used);
  for (Value argument : generic.getBody()->getArguments())
    if (!argument.use_empty())
      used.insert(argument);
  for (auto read : generic.getOps<tensor::ExtractOp>())
    used.insert(read);
  return getFloats(used.getArrayRef());
}

/// The op that the user sees of `op`.
static Operation *getOutermost(Operation *op) {
  while (auto structured = op->getParentOfType<linalg::LinalgOp>())
    op = structured;
  return op;
}

/// Whether `user` takes a result of `op` out of its location.
static bool leaves(Operation *op, Operation *user) {
  user = getOutermost(user);
  return isa<EdgeOp>(user) || user->hasTrait<OpTrait::IsTerminator>() ||
         user->getLoc() != op->getLoc();
}

/// Whether a result of `op` leaves its location without further arithmetic.
static bool isLastStep(Operation *op) {
  return llvm::any_of(op->getUsers(), [&](Operation *user) {
    return leaves(op, user) || (!anyOp(getOutermost(user), computes) &&
                                isLastStep(getOutermost(user)));
  });
}

/// Whether an op with the location of `op` has computed `value`.
static bool isInnerResult(Operation *op, Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto generic = dyn_cast<linalg::GenericOp>(op);
    return generic && argument.getOwner() == generic.getBody() &&
           isInnerResult(op, generic.getMatchingOpOperand(argument)->get());
  }
  Operation *source = value.getDefiningOp();
  if (isa<EdgeOp>(source) || !holdsFloats(value.getType()) ||
      getOutermost(source)->getLoc() != op->getLoc())
    return false;
  return anyOp(source, computes) ||
         llvm::any_of(source->getOperands(), [&](Value operand) {
           return !isa<BlockArgument>(operand) && isInnerResult(op, operand);
         });
}

/// The ops of `function` that only compute integers from integers, by way of
/// floats. No format changes what they do with an infinity, as T5's position
/// buckets do with log(0).
static DenseSet<Operation *> findIndexArithmetic(func::FuncOp function) {
  DenseSet<Value> fromFloats, toFloats;
  auto holds = [](Value value) { return hasFloats(value.getType()); };
  fromFloats.insert_range(
      llvm::make_filter_range(function.getArguments(), holds));
  for (Operation &op : function.getOps())
    if (anyOp(&op, [&](Operation *inner) {
          return llvm::any_of(inner->getOperands(), [&](Value operand) {
            return fromFloats.contains(operand);
          });
        }))
      fromFloats.insert_range(op.getResults());

  DenseSet<Operation *> found;
  for (Operation &op : llvm::reverse(function.front())) {
    auto isIn = [&](const DenseSet<Value> &values) {
      return llvm::any_of(op.getResults(),
                          [&](Value each) { return values.contains(each); });
    };
    if (op.hasTrait<OpTrait::IsTerminator>() || isIn(toFloats))
      op.walk([&](Operation *inner) {
        toFloats.insert_range(
            llvm::make_filter_range(inner->getOperands(), holds));
      });
    else if (!isIn(fromFloats) && !anyOp(&op, isSite))
      op.walk([&](Operation *inner) { found.insert(inner); });
  }
  return found;
}

//===----------------------------------------------------------------------===//
// Watching
//===----------------------------------------------------------------------===//

namespace {
class Watcher {
public:
  Watcher(ModuleOp module, bool origins)
      : builder(module.getLoc(), module.getContext()), origins(origins),
        firstRow(getNumSites(module)) {
    if (!origins)
      watches.emplace_back();
  }

  /// Takes a linalg op, or an op outside of those. Call it in program order.
  void watch(Operation *op);
  /// Counts what `op` gives to the ops of other locations.
  void watchResults(Operation *op);
  void addSite(RoundingOpInterface op);

  std::vector<WatchInfo> watches;

private:
  size_t getIndex(Operation *op);
  Probes getProbes(Operation *op);
  void watchScalars(Operation *op, ValueRange results);
  void watchReduction(linalg::GenericOp op);

  ImplicitLocOpBuilder builder;
  bool origins;
  int64_t firstRow;
  DenseMap<Location, size_t> indices;
};
} // namespace

size_t Watcher::getIndex(Operation *op) {
  if (!origins)
    return 0;
  Location loc = getOutermost(op)->getLoc();
  auto [entry, isNew] = indices.try_emplace(loc, watches.size());
  if (isNew)
    watches.push_back(
        {getLocationName(loc).str(), getLocationLine(loc), {}, {}});
  return entry->second;
}

Probes Watcher::getProbes(Operation *op) {
  builder.setLoc(op->getLoc());
  return {builder, firstRow + static_cast<int64_t>(getIndex(op))};
}

void Watcher::addSite(RoundingOpInterface op) {
  std::optional<uint64_t> site = op.getSite();
  std::optional<NonFiniteOrigin::Kind> kind =
      getOverflowKind(op.getFormat().getSpec());
  if (!site || !kind)
    return;
  WatchInfo &watch = watches[getIndex(op)];
  (kind == NonFiniteOrigin::Kind::NaN ? watch.sitesToNaN
                                      : watch.sitesToInfinity)
      .push_back(*site);
}

/// Builds where `builder` stands.
void Watcher::watchScalars(Operation *op, ValueRange results) {
  Probes probes = getProbes(op);
  SmallVector<Value> operands = getOperands(op);
  if (!origins)
    llvm::erase_if(operands, std::bind_front(isInnerResult, op));
  for (Value result : getFloats(results))
    if (origins)
      probes.countMade(result, probes.classify(operands));
    else
      probes.soundAlarm(result, operands);
}

void Watcher::watchReduction(linalg::GenericOp op) {
  Probes probes = getProbes(op);
  builder.setInsertionPointAfter(op);
  for (OpResult result : op->getResults()) {
    if (!holdsFloats(result.getType()))
      continue;
    SmallVector<Value> classes;
    if (origins)
      classes.push_back(probes.classifyTerms(op, result));
    probes.forEachElement(result, classes, [&](ValueRange elements) {
      if (origins)
        probes.countMade(elements[0], elements[1]);
      else
        probes.soundAlarm(elements[0], {});
    });
  }
}

void Watcher::watch(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic) {
    builder.setInsertionPointAfter(op);
    return watchScalars(op, op->getResults());
  }
  if (generic.getNumReductionLoops() != 0)
    return watchReduction(generic);
  // An accumulator reads its terms in loops, so each of its steps is watched.
  if (origins && anyOp(op, llvm::IsaPred<LoopLikeOpInterface>))
    return op->walk([&](RoundingOpInterface step) {
      if (isSite(step))
        watch(step);
    });
  Operation *yield = generic.getBody()->getTerminator();
  builder.setInsertionPoint(yield);
  watchScalars(op, yield->getOperands());
}

void Watcher::watchResults(Operation *op) {
  Probes probes = getProbes(op);
  builder.setInsertionPointAfter(op);
  // A scatter's loops give their tensor once, and not after each update.
  auto takesOut = [&](Operation *user) {
    return leaves(op, user) && !(isa<scf::YieldOp>(user) &&
                                 user->getParentOp()->getLoc() == op->getLoc());
  };
  for (Value result : op->getResults())
    if (holdsFloats(result.getType()) &&
        llvm::any_of(result.getUsers(), takesOut))
      probes.forEachElement(result, {}, [&](ValueRange elements) {
        probes.countGiven(elements[0]);
      });
}

/// The linalg ops, and the ops outside of them, that pass `test`.
static SmallVector<Operation *>
collectOps(ModuleOp module, function_ref<bool(Operation *)> test) {
  SmallVector<Operation *> ops;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (test(op))
      ops.push_back(op);
    return isa<linalg::LinalgOp>(op) ? WalkResult::skip()
                                     : WalkResult::advance();
  });
  return ops;
}

namespace {
struct WatchPass : fmt::impl::WatchPassBase<WatchPass> {
  using Base::Base;

  void runOnOperation() override;
};
} // namespace

void WatchPass::runOnOperation() {
  ModuleOp module = getOperation();
  if (!mark::Sites::isOn(module) || mark::Watches::isOn(module)) {
    emitError(module.getLoc()) << "fmt-watch runs once, after fmt-instrument";
    return signalPassFailure();
  }
  // Probes would hide the sums from the back end.
  widenSums(module);
  IRRewriter rewriter(&getContext());
  auto makeScalar = [&](Operation *op) -> WalkResult {
    // The tensors of a select need not have one size, and it computes nothing.
    return isa<arith::SelectOp>(op) ? success() : moveIntoBody(rewriter, op);
  };
  if (module.walk(makeScalar).wasInterrupted())
    return signalPassFailure();

  DenseSet<Operation *> indexArithmetic;
  for (auto function : module.getOps<func::FuncOp>())
    if (function.getBody().hasOneBlock())
      indexArithmetic.insert_range(findIndexArithmetic(function));
  auto isWatched = [&](Operation *op) {
    if (indexArithmetic.contains(op))
      return false;
    auto test = origins ? computesOrRounds : computes;
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    return (structured ? structured.hasPureTensorSemantics() && anyOp(op, test)
                       : test(op)) &&
           (origins || isLastStep(op));
  };
  for (Operation *op : collectOps(module, isWatched))
    if (auto named = dyn_cast<linalg::LinalgOp>(op)) {
      rewriter.setInsertionPoint(op);
      (void)linalg::generalizeNamedOp(rewriter, named);
    }

  Watcher watcher(module, origins);
  DenseSet<Location> watched;
  for (Operation *op : collectOps(module, isWatched)) {
    watched.insert(op->getLoc());
    watcher.watch(op);
  }
  module.walk([&](RoundingOpInterface op) { watcher.addSite(op); });
  auto mayGiveWatched = [&](Operation *op) {
    return origins && !isa<EdgeOp>(op) && watched.contains(op->getLoc());
  };
  for (Operation *op : collectOps(module, mayGiveWatched))
    watcher.watchResults(op);
  writeWatches(module, watcher.watches);
}
