//===- Polls.cpp - Loops that can be interrupted --------------------------===//
//
// Each loop that may be long counts its iterations, and now and then asks the
// runtime whether to return.
//
//===----------------------------------------------------------------------===//

#include "Externals.h"
#include "Steps.h"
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
  void count(Block &body, int64_t iterations);

  Block &entry;
  Value state;
  Externals &externals;
  /// The iterations until the next poll. LLVM keeps them in a register.
  Value budget;
};
} // namespace

void Poller::count(Block &body, int64_t iterations) {
  ImplicitLocOpBuilder builder(body.getParentOp()->getLoc(),
                               state.getContext());
  auto refill = [&] {
    storeSlot(
        builder, budget, 0,
        arith::ConstantIntOp::create(builder, kIterationsBetweenPolls, 64));
  };
  if (!budget) {
    budget = createStackArray(entry, builder.getI64Type(), 1);
    builder.setInsertionPointAfterValue(budget);
    refill();
  }
  builder.setInsertionPointToStart(&body);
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

int64_t Poller::visit(Operation *op) {
  int64_t inner = 0;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      inner += visit(&nested);
  if (!isa<scf::ForOp, scf::WhileOp>(op))
    return inner;
  int64_t each = inner + 1;
  if (std::optional<APInt> trips =
          cast<LoopLikeOpInterface>(op).getStaticTripCount();
      trips && trips->ule(kIterationsBetweenPolls / each))
    return static_cast<int64_t>(trips->getZExtValue()) * each;
  count(op->getRegion(0).front(), each);
  return 0;
}

void fmt::insertPolls(Block &entry, Value state, Externals &externals) {
  Poller(entry, state, externals).visit(entry.getParentOp());
}
