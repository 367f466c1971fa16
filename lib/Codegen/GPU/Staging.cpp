//===- Staging.cpp - Operands through shared memory -----------------------===//

#include "Staging.h"

#include "Indices.h"
#include "Threads.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/Common/Pointers.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

Expr TileAxis::getOffset(Expr number) const {
  return (number.apply<arith::DivUIOp>(getRun()) * kSide + thread) * getRun() +
         number.apply<arith::RemUIOp>(getRun());
}

void TileAxis::bind(IRMapping &point, Value position) const {
  ImplicitLocOpBuilder &builder = size.getBuilder();
  for (auto [index, digit] :
       llvm::zip_equal(indices, emitDigits(builder, position, sizes)))
    point.map(index, Value(toIndex({builder, digit})));
}

static int64_t getBytes(memref::LoadOp load) {
  return getElementBytes(load.getMemRefType());
}

StagedLoop::StagedLoop(scf::ForOp loop, ArrayRef<Contraction::Operand> operands,
                       const TileAxis &rows, const TileAxis &columns,
                       const Alignment &alignment)
    : loop(loop), rows(rows), columns(columns) {
  // Any more are read from global memory, and so shared memory always suffices.
  constexpr size_t kMaxOperands = 4;
  for (Contraction::Operand operand : operands.take_front(kMaxOperands)) {
    const TileAxis &axis = operand.isOfRow ? rows : columns;
    bool allowsWide =
        operand.isDenseAcross
            ? axis.hasWholeRuns &&
                  alignment.allowsWide(operand.load, axis.indices.back())
            : alignment.allowsWideInLoop(operand.load);
    stages.push_back(
        {operand.load, &axis, !operand.isDenseAcross, allowsWide ? kWide : 1});
  }
  if (std::optional<APInt> trips = loop.getStaticTripCount())
    staticSteps = trips->getSExtValue();

  // A deep slice needs few barriers, but registers for what is on its way.
  constexpr int64_t kMaxBytes = 18 << 10;
  depth = rows.perThread * columns.perThread > 32 ? 8 : 16;
  for (layOut(); depth > kWide && (sharedBytes > kMaxBytes ||
                                   staticSteps.value_or(depth) <= depth / 2);
       layOut())
    depth /= 2;
}

void StagedLoop::layOut() {
  sharedBytes = 0;
  for (Stage &stage : stages) {
    stage.firstByte = sharedBytes;
    sharedBytes += depth * stage.getStride() * getBytes(stage.load);
  }
}

SmallVector<StagedLoop::Piece> StagedLoop::getPieces(const Stage &stage) const {
  Expr thread = rows.thread * kSide + columns.thread;
  int64_t length = stage.axis->getLength();
  int64_t count = depth * length / stage.width;
  int64_t perLine = (stage.runsAlong ? depth : length) / stage.width;
  SmallVector<Piece> pieces;
  for (int64_t first = 0; first < count; first += kMaxThreads) {
    Expr number = thread + first;
    Expr inLine = number.apply<arith::RemUIOp>(perLine) * stage.width;
    Expr line = number.apply<arith::DivUIOp>(perLine);
    pieces.push_back({stage.runsAlong ? inLine : line,
                      stage.runsAlong ? line : inLine,
                      count < kMaxThreads ? number < count : Expr()});
  }
  return pieces;
}

Value StagedLoop::getAddress(const Stage &stage, Expr step, Expr offset) const {
  ImplicitLocOpBuilder &builder = step.getBuilder();
  Type i32 = builder.getI32Type();
  Value start = emitAddress(builder, shared, builder.getI8Type(),
                            builder.getIndexAttr(stage.firstByte));
  return emitAddress(
      builder, start, memref::LoadOp(stage.load).getType(),
      Value(step.resize(i32) * stage.getStride() + offset.resize(i32)));
}

Expr StagedLoop::getCounter(Expr step) const {
  return begin +
         toIndex(step) * *getConstantIntValue(scf::ForOp(loop).getStep());
}

/// Beyond the last step, row or column, this loads that one again.
SmallVector<Value> StagedLoop::fetch(Expr firstStep) const {
  ImplicitLocOpBuilder &builder = firstStep.getBuilder();
  Value counter = scf::ForOp(loop).getInductionVar();
  SmallVector<Value> fetched;
  for (const Stage &stage : stages) {
    const TileAxis &axis = *stage.axis;
    Operation *load = stage.load;
    SmallVector<Operation *> ops = collectSources(
        load->getResults(), load->getParentOfType<KernelFuncOp>());
    int64_t stepWidth = stage.runsAlong ? stage.width : 1;
    for (const Piece &piece : getPieces(stage)) {
      IRMapping point = code->getPoints().front().values;
      Expr step = firstStep + piece.step.resize(firstStep.getElementType());
      point.map(counter, Value(getCounter(step.min(numSteps - stepWidth))));
      axis.bind(
          point,
          (axis.first + piece.offset).min(axis.size - stage.width / stepWidth));
      ThreadCode loader(builder, point,
                        stage.runsAlong ? counter : axis.indices.back(),
                        stage.width, load);
      for (Operation *op : ops)
        loader.emit(op);
      llvm::append_range(fetched, loader.get(load->getResults()));
    }
  }
  return fetched;
}

static unsigned getAlignment(memref::LoadOp load, int64_t lanes) {
  return std::min(lanes * getBytes(load), cuda::kAlignment);
}

void StagedLoop::share(ValueRange fetched) const {
  ImplicitLocOpBuilder &builder = begin.getBuilder();
  for (const Stage &stage : stages)
    for (const Piece &piece : getPieces(stage)) {
      ValueRange lanes = fetched.take_front(stage.width);
      fetched = fetched.drop_front(stage.width);
      auto store = [&] {
        int64_t count = stage.runsAlong ? 1 : stage.width;
        for (int64_t lane = 0; lane < stage.width; lane += count)
          LLVM::StoreOp::create(
              builder,
              toStorage(builder, packLanes(builder, lanes.slice(lane, count))),
              getAddress(stage, piece.step + lane, piece.offset),
              getAlignment(stage.load, count));
      };
      if (piece.exists)
        emitIf(piece.exists, store);
      else
        store();
    }
}

SmallVector<Value> StagedLoop::emitStep(Expr firstStep, Expr step,
                                        ValueRange carried) const {
  ImplicitLocOpBuilder &builder = step.getBuilder();
  scf::ForOp original = loop;
  size_t numPoints = code->getPoints().size();
  code->set(
      original.getInductionVar(),
      SmallVector<Value>(
          numPoints,
          getCounter(firstStep + step.resize(firstStep.getElementType()))));
  code->set(original.getRegionIterArgs(), carried);
  for (Operation &op : original.getBody()->without_terminator()) {
    const Stage *stage = llvm::find_if(
        stages, [&](const Stage &each) { return each.load == &op; });
    if (stage == stages.end()) {
      code->emit(&op);
      continue;
    }
    const TileAxis &axis = *stage->axis;
    Type element = op.getResult(0).getType(), type = getStorageType(element);
    if (axis.getRun() > 1)
      type = VectorType::get(axis.getRun(), type);
    SmallVector<Value> own;
    for (int64_t first = 0; first < axis.perThread; first += axis.getRun()) {
      Value run = LLVM::LoadOp::create(
          builder, type,
          getAddress(*stage, step, axis.getOffset(axis.thread.like(first))),
          getAlignment(stage->load, axis.getRun()));
      llvm::append_range(
          own, unpackLanes(builder, fromStorage(builder, run, element)));
    }
    code->set(op.getResults(),
              llvm::map_to_vector(llvm::seq(numPoints), [&](size_t point) {
                return own[&axis == &rows ? point / columns.perThread
                                          : point % columns.perThread];
              }));
  }
  return code->get(original.getYieldedValues());
}

// From here on, the callbacks of loops and branches are handed the same
// builder.

SmallVector<Value> StagedLoop::emitSteps(Expr firstStep,
                                         ValueRange inits) const {
  ImplicitLocOpBuilder &builder = firstStep.getBuilder();
  Expr left = numSteps - firstStep;
  Expr count = left.min(depth).resize(builder.getI32Type());
  auto emitRolled = [&]() -> SmallVector<Value> {
    return scf::ForOp::create(
               builder, count.like(0), count, count.like(1), inits,
               [&](OpBuilder &, Location, Value step, ValueRange carried) {
                 scf::YieldOp::create(
                     builder, emitStep(firstStep, {builder, step}, carried));
               })
        .getResults();
  };
  auto emitUnrolled = [&] {
    SmallVector<Value> carried(inits);
    for (int64_t step = 0; step < depth; ++step)
      carried = emitStep(firstStep, count.like(step), carried);
    return carried;
  };
  // In a large tile of plain arithmetic, a loop would take a quarter of the
  // time.
  if (hasEffects(loop) || anyOp(loop, llvm::IsaPred<RoundOp, fmt::CallOp>) ||
      code->getPoints().size() < kWide * kWide)
    return emitRolled();
  if (staticSteps && *staticSteps % depth == 0)
    return emitUnrolled();
  return scf::IfOp::create(
             builder, left >= depth,
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(builder, emitUnrolled());
             },
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(builder, emitRolled());
             })
      .getResults();
}

void StagedLoop::emit(ImplicitLocOpBuilder &builder, ThreadCode &points,
                      Value memory) {
  code = &points;
  shared = memory;
  begin = Expr(builder, code->get(loop.getLowerBound()).front());
  if (staticSteps) {
    numSteps =
        begin.constant(getPositionType(builder, *staticSteps), *staticSteps);
  } else {
    Expr length =
        Expr(builder, code->get(loop.getUpperBound()).front()).max(begin) -
        begin;
    numSteps = Expr(builder, emitCeilDiv(builder, length,
                                         *getConstantIntValue(loop.getStep())))
                   .cast<arith::IndexCastOp>(builder.getI64Type());
  }
  SmallVector<Value> inits = code->get(loop.getInitArgs());
  size_t numCarried = inits.size();

  auto emitSlice = [&](OpBuilder &, Location, Value first, ValueRange state) {
    Expr firstStep(builder, first);
    gpu::BarrierOp::create(builder);
    share(state.drop_front(numCarried));
    gpu::BarrierOp::create(builder);
    SmallVector<Value> next = fetch(firstStep + depth);
    SmallVector<Value> results =
        emitSteps(firstStep, state.take_front(numCarried));
    llvm::append_range(results, next);
    scf::YieldOp::create(builder, results);
  };
  auto emitSlices = [&](OpBuilder &, Location) {
    SmallVector<Value> state = inits;
    llvm::append_range(state, fetch(numSteps.like(0)));
    auto slices = scf::ForOp::create(builder, numSteps.like(0), numSteps,
                                     numSteps.like(depth), state, emitSlice);
    scf::YieldOp::create(builder, slices.getResults().take_front(numCarried));
  };
  auto emitNothing = [&](OpBuilder &, Location) {
    scf::YieldOp::create(builder, inits);
  };
  code->set(loop.getResults(),
            scf::IfOp::create(builder, numSteps > 0, emitSlices, emitNothing)
                .getResults());
}
