//===- Count.cpp - Roundings, counts and checks on a GPU ------------------===//

#include "Histograms.h"
#include "ThreadCode.h"
#include "ThreadCounts.h"
#include "Threads.h"
#include "fmt-mlir/Codegen/CPU/Target.h"
#include "fmt-mlir/Codegen/Common/Pointers.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Numerics/Emitters.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUCOUNTPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static constexpr auto kInexact = static_cast<unsigned>(Count::Inexact);

namespace {
/// Lowers one kernel after another.
class Lowerer {
public:
  Lowerer(gpu::GPUModuleOp kernels, bool histogram, int64_t numRows)
      : symbols(kernels), builder(kernels.getLoc(), kernels.getContext()),
        histogram(histogram), numRows(numRows) {}

  void lower(gpu::GPUFuncOp kernel);

  SetVector<Attribute> messages;

private:
  func::FuncOp getGeneralRounding(RoundOp op);
  Value round(RoundOp op, ThreadCounts &counters);
  void tally(TallyOp op, ThreadCounts &counters);
  void report(cf::AssertOp op, gpu::GPUFuncOp kernel);

  SymbolTable symbols;
  ImplicitLocOpBuilder builder;
  bool histogram;
  int64_t numRows;
  DenseMap<std::pair<Attribute, Type>, func::FuncOp> roundings;
};
} // namespace

/// A function that rounds any values. It also gives their rare events, as
/// ThreadCounts::addRare takes them, and how many are inexact.
func::FuncOp Lowerer::getGeneralRounding(RoundOp op) {
  func::FuncOp &function =
      roundings[{op.getFormat(),
                 FunctionType::get(op.getContext(), op.getOperandTypes(), {})}];
  if (function)
    return function;
  ImplicitLocOpBuilder body(op.getLoc(), op.getContext());
  Type i32 = body.getI32Type();
  function = func::FuncOp::create(
      body, "round",
      body.getFunctionType(op->getOperandTypes(), {op.getType(), i32, i32}));
  function.setPrivate();
  symbols.insert(function);
  body.setInsertionPointToStart(function.addEntryBlock());
  Expr x(body, function.getArgument(0));
  auto [value, events] = emitRounding(
      op.getFormat(), x,
      {body, op.getRandom() ? function.getArgument(1) : nullptr},
      {body, op.getVaries() ? function.getArguments().back() : nullptr});
  // A GPU's conversion need not keep the bits of the NaN.
  if (value.getWidth() != x.getWidth())
    value = value.like(double{NAN}).unless(value.eq(value), value);
  Expr rare(body, arith::ConstantIntOp::create(body, 0, 32));
  for (auto [byte, count] : llvm::enumerate(std::array{
           Count::Underflow, Count::Subnormal, Count::Overflow, Count::NaN}))
    if (events[count])
      rare = rare + (countLanes(events[count]) << 8 * byte);
  func::ReturnOp::create(
      body, ValueRange{value, rare, countLanes(events[Count::Inexact])});
  return function;
}

/// Values of the normal range take a few instructions here. Others take a call,
/// which keeps the kernels small and so quick for the driver to compile.
Value Lowerer::round(RoundOp op, ThreadCounts &counters) {
  std::optional<uint64_t> site = op.getSite();
  auto emitGeneral = [&]() -> SmallVector<Value> {
    auto call = func::CallOp::create(builder, getGeneralRounding(op),
                                     op->getOperands());
    if (site)
      counters.addRare(*site, {builder, call.getResult(1)});
    return {call.getResult(0), call.getResult(2)};
  };
  Expr x(builder, op.getInput()), layout(builder, op.getLayout());
  SmallVector<Value> results;
  if (Expr isRare = emitIsRare(op.getFormat(), x, layout)) {
    Expr anyRare;
    for (Value lane : unpackLanes(builder, isRare))
      anyRare = anyRare ? anyRare | Expr(builder, lane) : Expr(builder, lane);
    // The callbacks are handed this same builder.
    results = scf::IfOp::create(
                  builder, anyRare,
                  [&](OpBuilder &, Location) {
                    scf::YieldOp::create(builder, emitGeneral());
                  },
                  [&](OpBuilder &, Location) {
                    auto [value, events] = emitOrdinaryRounding(
                        op.getFormat(), x, {builder, op.getRandom()}, layout);
                    scf::YieldOp::create(
                        builder,
                        ValueRange{value, countLanes(events[Count::Inexact])});
                  })
                  .getResults();
  } else {
    results = emitGeneral();
  }
  if (site) {
    counters.addTotal(op);
    counters.add(*site, kInexact, {builder, results[1]});
  }
  return results[0];
}

void Lowerer::tally(TallyOp op, ThreadCounts &counters) {
  for (Value lane : unpackLanes(builder, op.getAmount()))
    counters.add(op.getSite(), op.getColumn(), {builder, lane});
}

/// The first failure of a call stays.
void Lowerer::report(cf::AssertOp op, gpu::GPUFuncOp kernel) {
  if (op.getMsg().empty())
    return;
  messages.insert(op.getMsgAttr());
  int64_t number = llvm::find(messages, op.getMsgAttr()) - messages.begin() + 1;
  Expr holds(builder, op.getArg());
  emitIf(~holds, [&] {
    Type i64 = builder.getI64Type();
    LLVM::AtomicCmpXchgOp::create(
        builder,
        emitAddress(builder, getCallState(kernel), i64,
                    builder.getIndexAttr(cuda::kFailureSlot)),
        holds.constant(i64, 0), holds.constant(i64, number),
        LLVM::AtomicOrdering::monotonic, LLVM::AtomicOrdering::monotonic);
  });
}

void Lowerer::lower(gpu::GPUFuncOp kernel) {
  SmallVector<Operation *> ops, counting;
  uint64_t numSampled = 0;
  kernel.walk([&](Operation *op) {
    if (isa<RoundOp, TallyOp, cf::AssertOp>(op))
      ops.push_back(op);
    if (std::optional<uint64_t> site = getSiteOf(op)) {
      counting.push_back(op);
      if (histogram && isa<RoundOp>(op))
        numSampled = std::max(numSampled, *site + 1);
    }
  });
  // The others would wait for a thread that leaves a contraction.
  bool canLeave = !anyOp(kernel, llvm::IsaPred<gpu::BarrierOp>);
  ThreadCounts counters(builder, kernel, counting);
  std::optional<Histograms> histograms;
  builder.setLoc(kernel.getLoc());
  builder.setInsertionPointToStart(&kernel.front());
  if (numSampled)
    histograms.emplace(builder, kernel, numSampled, numRows);

  for (Operation *op : ops) {
    builder.setInsertionPoint(op);
    if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
      report(assertion, kernel);
      if (canLeave)
        continue;
    } else if (auto rounding = dyn_cast<RoundOp>(op)) {
      if (histograms && rounding.getSite())
        histograms->sample(rounding);
      rounding.replaceAllUsesWith(round(rounding, counters));
    } else {
      tally(cast<TallyOp>(op), counters);
    }
    op->erase();
  }

  // fmt-gpu-to-nvvm sends a thread that fails an assertion to this block.
  Block *work = &kernel.back(), *end = work->splitBlock(work->getTerminator());
  builder.setInsertionPointToEnd(work);
  cf::BranchOp::create(builder, end);
  builder.setInsertionPointToStart(end);
  counters.flush();
  if (histograms)
    histograms->flush();
}

static LogicalResult count(ModuleOp module) {
  FailureOr<CpuTargetAttr> target = getCpuTarget(module);
  if (failed(target))
    return failure();
  FailureOr<gpu::GPUModuleOp> kernels = getKernels(module);
  if (failed(kernels))
    return failure();
  Lowerer lowerer(*kernels, target->getHistogram(), getNumCounterRows(module));
  for (auto kernel : llvm::to_vector(kernels->getOps<gpu::GPUFuncOp>())) {
    if (!kernel.getKnownBlockSize() || kernel.getNumArguments() < 2 ||
        !kernel.getBody().hasOneBlock())
      return emitError(kernel.getLoc())
             << "expected a kernel as --fmt-gpu-distribute leaves it";
    lowerer.lower(kernel);
  }
  mark::Failures::set(module, ArrayAttr::get(module.getContext(),
                                             lowerer.messages.getArrayRef()));
  return success();
}

namespace {
struct GpuCountPass : fmt::impl::GpuCountPassBase<GpuCountPass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    if (failed(count(getOperation())))
      signalPassFailure();
  }
};
} // namespace
