//===- EmitEntry.cpp - The code between the kernels -----------------------===//

#include "Counters.h"
#include "Polls.h"
#include "fmt-mlir/Codegen/CPU/Passes.h"
#include "fmt-mlir/Codegen/CPU/Target.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Numerics/Expand.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_CPUEMITENTRYPASS
#include "fmt-mlir/Codegen/CPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static void lowerRoundings(func::FuncOp entry, Value state, bool histogram,
                           Externals &externals) {
  ImplicitLocOpBuilder builder(entry.getLoc(), entry.getContext());
  builder.setInsertionPointAfterValue(state);
  Counters counters(builder, state, histogram, externals);
  auto getSite = [&](std::optional<uint64_t> site) -> Value {
    auto start =
        ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
    return site ? arith::ConstantIntOp::create(start, *site, 64) : Value();
  };
  auto flatten = [&](Value value) {
    auto type = value ? dyn_cast<VectorType>(value.getType()) : nullptr;
    if (!type)
      return value;
    return builder.createOrFold<vector::ShapeCastOp>(
        VectorType::get(type.getNumElements(), type.getElementType()), value);
  };

  SmallVector<Operation *> ops;
  entry.walk([&](Operation *op) {
    if (isa<RoundOp, TallyOp>(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    builder.setInsertionPoint(op);
    if (auto tally = dyn_cast<TallyOp>(op)) {
      counters.tally(getSite(tally.getSite()), tally.getColumn(),
                     flatten(tally.getAmount()), nullptr);
      continue;
    }
    auto round = cast<RoundOp>(op);
    Value result = counters.round(
        round, getSite(round.getSite()), flatten(round.getInput()),
        flatten(round.getRandom()), flatten(round.getLayout()), nullptr);
    if (result.getType() != round.getType())
      result = vector::ShapeCastOp::create(builder, round.getType(), result);
    round.replaceAllUsesWith(result);
  }
  builder.setInsertionPoint(entry.front().getTerminator());
  counters.flush();
  for (Operation *op : ops)
    op->erase();
}

static LogicalResult emitEntry(ModuleOp module) {
  FailureOr<CpuTargetAttr> target = getCpuTarget(module);
  if (failed(target))
    return failure();
  FailureOr<func::FuncOp> entry = getRuntimeEntry(module);
  if (failed(entry) || failed(verifyArithmeticIsScalar(module)))
    return failure();
  if (!collectKernels(*entry).empty())
    return emitError(entry->getLoc())
           << "the entry function still holds kernels; run "
              "--fmt-outline-kernels first";
  eraseDeadCode(*entry);
  Externals externals(module);
  Value state = externals.emitThreadState(*entry);
  lowerRoundings(*entry, state, target->getHistogram(), externals);
  insertPolls(entry->front(), state, externals);
  return success();
}

namespace {
struct CpuEmitEntryPass : fmt::impl::CpuEmitEntryPassBase<CpuEmitEntryPass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    if (failed(emitEntry(getOperation())))
      signalPassFailure();
  }
};
} // namespace
