//===- ToUpstream.cpp - Roundings as arith, and counts as results ---------===//
//
// Counts are ordinary values. Each block sums those of its ops, each op with
// regions and each function returns those of its blocks, and the entry function
// gathers them into one tensor.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Conversion/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Dialect/RegionResults.h"
#include "fmt-mlir/Numerics/Emitters.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include <map>
#include <set>

namespace mlir::fmt {
#define GEN_PASS_DEF_TOUPSTREAMPASS
#include "fmt-mlir/Conversion/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// A site and a column.
using Counter = std::pair<uint64_t, uint64_t>;
using Sums = std::map<Counter, Value>;

class Lowering {
public:
  Lowering(ModuleOp module, func::FuncOp entry)
      : symbols(module), entry(entry), builder(module.getLoc(), module),
        numRows(getNumCounterRows(module)) {}

  /// Lowers `function` and its callees, once.
  LogicalResult lower(func::FuncOp function);

private:
  FailureOr<Sums> lowerBlock(Block &block);
  LogicalResult lowerOp(Operation *op, Sums &sums);
  LogicalResult lowerCall(func::CallOp call, Sums &sums);
  LogicalResult lowerRegions(Operation *op, Sums &sums);
  void lowerRound(RoundOp op, Sums &sums);
  void add(Sums &sums, Counter counter, Value amount);
  SmallVector<Value> gatherCounts(const Sums &sums);

  SymbolTable symbols;
  func::FuncOp entry;
  ImplicitLocOpBuilder builder;
  uint64_t numRows;
  /// What each function's added results are. Empty while it is being lowered.
  DenseMap<Operation *, std::optional<SmallVector<Counter>>> returned;
};
} // namespace

/// Adds `amount`, an unsigned integer or a vector of them, to a counter.
void Lowering::add(Sums &sums, Counter counter, Value amount) {
  Value term = Expr(builder, amount).resize(builder.getI64Type());
  if (auto type = dyn_cast<VectorType>(term.getType()))
    term = vector::ReductionOp::create(
        builder, vector::CombiningKind::ADD,
        builder.createOrFold<vector::ShapeCastOp>(
            VectorType::get(type.getNumElements(), type.getElementType()),
            term));
  Value &sum = sums[counter];
  sum = sum ? arith::AddIOp::create(builder, sum, term) : term;
}

void Lowering::lowerRound(RoundOp op, Sums &sums) {
  Expr input(builder, op.getInput());
  EmittedRounding rounding =
      emitRounding(op.getFormat(), input, {builder, op.getRandom()},
                   {builder, op.getLayout()});
  if (std::optional<uint64_t> site = op.getSite()) {
    rounding.events[Count::Total] = input.constant(builder.getI64Type(), 1);
    for (auto [column, event] : llvm::enumerate(rounding.events))
      if (event)
        add(sums, {*site, column}, event);
  }
  op.replaceAllUsesWith(Value(rounding.value));
  op.erase();
}

LogicalResult Lowering::lowerCall(func::CallOp call, Sums &sums) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (failed(lower(callee)))
    return failure();
  const std::optional<SmallVector<Counter>> &counters = returned[callee];
  if (!counters || callee == entry) {
    if (numRows == 0)
      return success();
    return emitError(call.getLoc())
           << "cannot count in this call of '" << call.getCallee()
           << "', which is recursive or the entry function; use a loop, or a "
              "function of its own";
  }
  builder.setInsertionPoint(call);
  builder.setLoc(call.getLoc());
  auto widened = func::CallOp::create(builder, callee, call.getOperands());
  call.replaceAllUsesWith(widened.getResults().drop_back(counters->size()));
  call.erase();
  for (auto [counter, result] :
       llvm::zip(*counters, widened.getResults().take_back(counters->size())))
    add(sums, counter, result);
  return success();
}

LogicalResult Lowering::lowerRegions(Operation *op, Sums &sums) {
  DenseMap<Block *, Sums> inner;
  std::set<Counter> counters;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      FailureOr<Sums> blockSums = lowerBlock(block);
      if (failed(blockSums))
        return failure();
      for (Counter counter : llvm::make_first_range(*blockSums))
        counters.insert(counter);
      inner[&block] = std::move(*blockSums);
    }
  }
  if (counters.empty())
    return success();
  if (!canAddRegionResults(op))
    return emitError(op->getLoc()) << "cannot count inside '" << op->getName()
                                   << "'; write it with scf.for, scf.while, "
                                      "scf.if or linalg on tensors";

  builder.setInsertionPoint(op);
  SmallVector<Value> zeros(counters.size(),
                           arith::ConstantIntOp::create(builder, 0, 64));
  Operation *next = op->getNextNode();
  SmallVector<Value> results =
      addRegionResults(op, zeros, [&](Block &block, ValueRange carried) {
        builder.setInsertionPoint(block.getTerminator());
        Sums &blockSums = inner[&block];
        for (auto [counter, value] : llvm::zip(counters, carried))
          add(blockSums, counter, value);
        return llvm::to_vector(llvm::make_second_range(blockSums));
      });
  builder.setInsertionPoint(next);
  for (auto [counter, result] : llvm::zip(counters, results))
    add(sums, counter, result);
  return success();
}

LogicalResult Lowering::lowerOp(Operation *op, Sums &sums) {
  builder.setInsertionPoint(op);
  builder.setLoc(op->getLoc());
  if (auto call = dyn_cast<func::CallOp>(op))
    return lowerCall(call, sums);
  if (std::optional<uint64_t> site = getSiteOf(op); site && *site >= numRows)
    return emitError(op->getLoc())
           << "site " << *site << " is not listed; run --fmt-instrument first";
  if (auto round = dyn_cast<RoundOp>(op)) {
    lowerRound(round, sums);
    return success();
  }
  if (auto tally = dyn_cast<TallyOp>(op)) {
    add(sums, {tally.getSite(), tally.getColumn()}, tally.getAmount());
    tally.erase();
    return success();
  }
  if (auto call = dyn_cast<fmt::CallOp>(op)) {
    IRRewriter(op).replaceOpWithNewOp<func::CallOp>(
        call, call.getCalleeAttr(), call.getType(), call.getInputs());
    return success();
  }
  mark::Once::remove(op);
  if (isa_and_present<FmtDialect>(op->getDialect()))
    return emitError(op->getLoc()) << "cannot lower '" << op->getName()
                                   << "' yet; run --fmt-numerics first";
  if (!op->isRegistered())
    return emitError(op->getLoc())
           << "cannot lower the unknown op '" << op->getName()
           << "'; run --fmt-import first";
  return lowerRegions(op, sums);
}

FailureOr<Sums> Lowering::lowerBlock(Block &block) {
  Sums sums;
  for (Operation &op : llvm::make_early_inc_range(block))
    if (failed(lowerOp(&op, sums)))
      return failure();
  return sums;
}

/// The entry function's added results, which a module attribute names.
SmallVector<Value> Lowering::gatherCounts(const Sums &sums) {
  auto module = entry->getParentOfType<ModuleOp>();
  int64_t numSites = getNumCounterRows(module);
  Value zero = arith::ConstantIntOp::create(builder, 0, 64);
  SmallVector<Value> counts(numSites * kNumCounts, zero), cuts;
  for (auto [counter, sum] : sums) {
    auto [site, column] = counter;
    if (column < kNumCounts) {
      counts[site * kNumCounts + column] = sum;
      continue;
    }
    cuts.resize(numSites, zero);
    cuts[site] = sum;
  }

  SmallVector<Value> results;
  SmallVector<StringRef> names;
  auto append = [&](StringRef name, ArrayRef<int64_t> shape, ValueRange from) {
    names.push_back(name);
    if (from.empty())
      results.push_back(
          tensor::EmptyOp::create(builder, shape, zero.getType()));
    else
      results.push_back(tensor::FromElementsOp::create(
          builder, RankedTensorType::get(shape, zero.getType()), from));
  };
  append("counts", {numSites, kNumCounts}, counts);
  if (!cuts.empty())
    append("cut_terms", numSites, cuts);
  mark::AddedResults::set(module, builder.getStrArrayAttr(names));
  return results;
}

LogicalResult Lowering::lower(func::FuncOp function) {
  if (!returned.try_emplace(function).second)
    return success();
  Sums sums;
  for (Block &block : function) {
    FailureOr<Sums> blockSums = lowerBlock(block);
    if (failed(blockSums))
      return failure();
    sums.merge(*blockSums);
  }
  returned[function] = llvm::to_vector(llvm::make_first_range(sums));
  if (sums.empty() && function != entry)
    return success();
  if (!function.getBody().hasOneBlock())
    return emitError(function.getLoc())
           << "cannot count across the branches of '" << function.getName()
           << "'; run --lift-cf-to-scf first";

  Operation *terminator = function.front().getTerminator();
  builder.setInsertionPoint(terminator);
  builder.setLoc(terminator->getLoc());
  SmallVector<Value> added =
      function == entry ? gatherCounts(sums)
                        : llvm::to_vector(llvm::make_second_range(sums));
  terminator->insertOperands(terminator->getNumOperands(), added);
  return function.insertResults(
      SmallVector<unsigned>(added.size(), function.getNumResults()),
      ValueRange(added).getTypes(), {});
}

static LogicalResult lowerModule(ModuleOp module) {
  // Only an instrumented module needs an entry function, to return its counts.
  FailureOr<func::FuncOp> entry = func::FuncOp();
  if (mark::Sites::isOn(module) && !mark::AddedResults::isOn(module))
    entry = getEntryFunction(module);
  if (failed(entry))
    return failure();
  Lowering lowering(module, *entry);
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(lowering.lower(function)))
      return failure();
  return success();
}

namespace {
struct ToUpstreamPass : fmt::impl::ToUpstreamPassBase<ToUpstreamPass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    if (failed(verifyArithmeticIsScalar(getOperation())) ||
        failed(lowerModule(getOperation())))
      signalPassFailure();
  }
};
} // namespace
