//===- CountAbsorption.cpp - Count the terms that sums lose ---------------===//

#include "Probes.h"
#include "fmt-mlir/Conversion/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Dialect/Names.h"
#include "fmt-mlir/Format/Counts.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_COUNTABSORPTIONPASS
#include "fmt-mlir/Conversion/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// A scalar term of a sum: one value, or the product of two.
using Term = SmallVector<Value, 2>;

static void countAbsorbed(ImplicitLocOpBuilder &builder,
                          RoundingOpInterface site, Value sum,
                          ArrayRef<Term> terms) {
  Probes probes(builder, static_cast<int64_t>(site.getSite().value()));
  Format format = site.getFormat().getFormat();
  if (format.spec.isStochastic())
    format.spec.rounding = Rounding::NearestEven;
  Type type = FmtFloatType::get(FormatAttr::get(builder.getContext(), format));
  auto roundAlone = [&](const Term &term) -> Value {
    if (term.size() == 1 && term.front().getType() == sum.getType())
      return term.front();
    Operation *op = term.size() == 1
                        ? QuantizeOp::create(builder, type, term).getOperation()
                        : MulOp::create(builder, type, term).getOperation();
    mark::Uncounted::set(op);
    return op->getResult(0);
  };

  Expr result = probes.widen(sum);
  Expr absorbs = result.eq(probes.widen(roundAlone(terms[0]))) |
                 result.eq(probes.widen(roundAlone(terms[1])));
  for (Value factor : llvm::concat<const Value>(terms[0], terms[1]))
    absorbs = absorbs & probes.widen(factor).ne(0);
  probes.tally(absorbs, kNumCounts);
}

/// Takes a scalar `fmt.add`, `fmt.sub` or `fmt.fma`.
static void watchExactSum(RoundingOpInterface site) {
  ImplicitLocOpBuilder builder(site.getLoc(), site.getContext());
  builder.setInsertionPointAfter(site);
  Value last = site->getOperands().back();
  if (isa<SubOp>(site))
    last = -Probes(builder, 0).widen(last);
  countAbsorbed(builder, site, site->getResult(0),
                {Term(site->getOperands().drop_back()), {last}});
}

namespace {
/// A sum in a builtin type, on its way to the site that rounds it.
struct StoredSum {
  Operation *add;
  /// The op that is or holds `add`, and then those that pass its result on.
  SmallVector<Operation *> steps;
};
} // namespace

static std::optional<StoredSum> findStoredSum(QuantizeOp site) {
  PurposeAttr purpose = site.getPurposeAttr();
  if (!purpose || purpose.getRole() != "result")
    return std::nullopt;
  SetVector<Operation *> steps;
  for (Value value = site.getInput(); value; value = getSameElements(value)) {
    Operation *op = getOwner(value);
    Operation *step = site->getBlock()->findAncestorOpInBlock(*op);
    if (!step || anyOp(step, llvm::IsaPred<RoundingOpInterface, EdgeOp>))
      break;
    steps.insert(step);
    // A cast of a sum is another op.
    if (isa<arith::AddFOp, arith::SubFOp>(op) &&
        getLocationName(step->getLoc()) == getLocationName(site.getLoc()) &&
        getLocationLine(step->getLoc()) == getLocationLine(site.getLoc()))
      return StoredSum{op, llvm::to_vector(llvm::reverse(steps))};
  }
  return std::nullopt;
}

/// What would arrive at `site` if the sum had only its operand `index`.
static Value buildTerm(ImplicitLocOpBuilder &builder, QuantizeOp site,
                       const StoredSum &sum, unsigned index) {
  IRMapping mapping;
  for (Operation *step : sum.steps)
    builder.clone(*step, mapping);
  Value arriving = mapping.lookup(site.getInput());
  Operation *add = mapping.lookup(sum.add);
  IRRewriter rewriter(add);
  Value term = add->getOperand(index);
  if (index == 1 && isa<arith::SubFOp>(add))
    term = arith::NegFOp::create(rewriter, add->getLoc(), term);
  if (arriving == add->getResult(0))
    arriving = term;
  rewriter.replaceOp(add, term);
  return arriving;
}

static void watchStoredSum(QuantizeOp site) {
  std::optional<StoredSum> sum = findStoredSum(site);
  if (!sum)
    return;
  // A named op would lose a changed body.
  if (auto named = dyn_cast<linalg::LinalgOp>(sum->steps.front())) {
    IRRewriter rewriter(named);
    if (succeeded(linalg::generalizeNamedOp(rewriter, named)))
      return watchStoredSum(site);
  }
  ImplicitLocOpBuilder builder(site.getLoc(), site->getNextNode());
  Value lhs = buildTerm(builder, site, *sum, 0);
  Value rhs = buildTerm(builder, site, *sum, 1);
  Probes(builder, 0).forEachElement(site, {lhs, rhs}, [&](ValueRange x) {
    countAbsorbed(builder, site, x[0], {{x[1]}, {x[2]}});
  });
}

namespace {
struct CountAbsorptionPass
    : fmt::impl::CountAbsorptionPassBase<CountAbsorptionPass> {
  void runOnOperation() override;
};
} // namespace

void CountAbsorptionPass::runOnOperation() {
  ModuleOp module = getOperation();
  if (!mark::Sites::isOn(module) || mark::Watches::isOn(module)) {
    emitError(module.getLoc())
        << "fmt-count-absorption runs after fmt-instrument, and before "
           "fmt-watch";
    return signalPassFailure();
  }
  IRRewriter rewriter(&getContext());
  auto makeScalar = [&](Operation *op) -> WalkResult {
    return isa<AddOp, SubOp, FmaOp>(op) ? moveIntoBody(rewriter, op)
                                        : success();
  };
  if (module.walk(makeScalar).wasInterrupted())
    return signalPassFailure();

  SmallVector<RoundingOpInterface> sites;
  module.walk([&](RoundingOpInterface op) {
    if (op.getSite())
      sites.push_back(op);
  });
  for (RoundingOpInterface site : sites) {
    if (isa<AddOp, SubOp, FmaOp>(site))
      watchExactSum(site);
    else if (auto quantize = dyn_cast<QuantizeOp>(*site))
      watchStoredSum(quantize);
  }
}
