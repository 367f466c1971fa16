//===- Polls.cpp - Loops that can be interrupted --------------------------===//
//
// Each loop that may be long counts its iterations, and now and then asks the
// runtime whether to return.
//
//===----------------------------------------------------------------------===//

#include "Polls.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fmt;

static constexpr int64_t kIterationsBetweenPolls = 1 << 16;

namespace {
class Poller {
public:
  Poller(Block &entry, Value state, Externals &externals)
      : entry(entry), state(state), externals(externals) {}

  /// Returns how many iterations `op` runs without counting them.
  int64_t visit(Operation *op);

private:
  void count(ImplicitLocOpBuilder &builder, Expr::Operand iterations);
  void countInStrips(scf::ForOp loop, int64_t step, int64_t each);

  Block &entry;
  Value state;
  Externals &externals;
  /// The iterations until the next poll. LLVM keeps them in a register.
  Value budget;
};
} // namespace

void Poller::count(ImplicitLocOpBuilder &builder, Expr::Operand iterations) {
  auto refill = [&] {
    storeSlot(
        builder, budget, 0,
        arith::ConstantIntOp::create(builder, kIterationsBetweenPolls, 64));
  };
  if (!budget) {
    OpBuilder::InsertionGuard guard(builder);
    budget = createStackArray(entry, builder.getI64Type(), 1);
    builder.setInsertionPointAfterValue(budget);
    refill();
  }
  Expr left =
      Expr(builder, loadSlot(builder, budget, 0, builder.getI64Type())) -
      iterations;
  storeSlot(builder, budget, 0, left);
  Expr isDue = left < 0;
  auto poll = scf::IfOp::create(
      builder, LLVM::ExpectOp::create(builder, isDue, isDue.like(0)));
  builder.setInsertionPointToStart(poll.thenBlock());
  refill();
  emitStopOnError(builder,
                  externals.call(builder, "fmtPoll", state.getType(), state));
}

/// Puts `loop` into one that counts for it, as even a test in each iteration
/// slows a contraction down by a tenth.
void Poller::countInStrips(scf::ForOp loop, int64_t step, int64_t each) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Expr end(builder, loop.getUpperBound());
  Expr length = end.like(step * (kIterationsBetweenPolls / each + 1));
  auto strips = scf::ForOp::create(builder, loop.getLowerBound(), end, length,
                                   loop.getInitArgs(), [](auto &&...) {});
  loop->replaceAllUsesWith(strips);
  loop->moveBefore(strips.getBody(), strips.getBody()->end());
  builder.setInsertionPointAfter(loop);
  scf::YieldOp::create(builder, loop.getResults());

  builder.setInsertionPoint(loop);
  Expr begin(builder, strips.getInductionVar());
  Expr size = (end - begin).min(length);
  loop.setLowerBound(begin);
  loop.setUpperBound(begin + size);
  loop.getInitArgsMutable().assign(strips.getRegionIterArgs());
  count(builder, size.cast<arith::IndexCastOp>(builder.getI64Type()) *
                     llvm::divideCeil(each, step));
}

int64_t Poller::visit(Operation *op) {
  int64_t inner = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : llvm::make_early_inc_range(region.getOps()))
      inner += visit(&nested);
  if (!isa<scf::ForOp, scf::WhileOp>(op))
    return inner;
  int64_t each = inner + 1;
  if (std::optional<APInt> trips =
          cast<LoopLikeOpInterface>(op).getStaticTripCount();
      trips && trips->ule(kIterationsBetweenPolls / each))
    return static_cast<int64_t>(trips->getZExtValue()) * each;
  // Kernels count from 0 in small steps, so a longer step cannot wrap around.
  auto loop = dyn_cast<scf::ForOp>(op);
  std::optional<APInt> step = loop ? loop.getConstantStep() : std::nullopt;
  if (step && step->ule(kIterationsBetweenPolls) &&
      step->isStrictlyPositive() && loop.getStep().getType().isIndex() &&
      !loop.getUnsignedCmp() && isZeroInteger(loop.getLowerBound()) &&
      isa<LLVM::LLVMFuncOp>(entry.getParentOp())) {
    countInStrips(loop, step->getSExtValue(), each);
    return 0;
  }
  auto builder = ImplicitLocOpBuilder::atBlockBegin(op->getLoc(),
                                                    &op->getRegion(0).front());
  count(builder, each);
  return 0;
}

void fmt::insertPolls(Block &entry, Value state, Externals &externals) {
  Poller(entry, state, externals).visit(entry.getParentOp());
}
