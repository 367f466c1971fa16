//===- Vectorizer.cpp - One point's code, for many points at once ---------===//

#include "Vectorizer.h"

#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::fmt;

Vectorizer::Vectorizer(KernelContext &context, ArrayRef<Value> laneMasks,
                       ArrayRef<Value> rowMasks)
    : context(context), builder(context.builder), width(context.schedule.width),
      vectors(laneMasks.size()), rowMasks(rowMasks) {
  for (int row = 0; row < std::ssize(rowMasks); ++row)
    for (int vector = 0; vector < vectors; ++vector) {
      places.push_back({row, vector});
      masks.push_back(laneMasks[vector]);
    }
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

bool Vectorizer::isVector(Value value) const {
  return context.slopes.get(value, context.schedule.laneDim) ==
         Slopes::kVarying;
}

size_t Vectorizer::getIndex(Place place) const {
  return place.row * vectors + place.vector;
}

Value &Vectorizer::getSlot(Value value, Place place) {
  if (context.slopes.get(value, context.schedule.rowDim) == 0)
    place.row = 0;
  if (!isVector(value))
    place.vector = 0;
  SmallVector<Value, 1> &slots = emitted[value];
  if (slots.size() <= getIndex(place))
    slots.resize(getIndex(place) + 1);
  return slots[getIndex(place)];
}

void Vectorizer::bind(Value value, Place place, Value emittedValue) {
  getSlot(value, place) = emittedValue;
}

Value Vectorizer::getScalar(Value value, Place place) {
  Value first = getSlot(value, place);
  if (isVector(value))
    return vector::ExtractOp::create(builder, first, 0);
  uint64_t slope = context.slopes.get(value, context.schedule.laneDim);
  uint64_t offset = slope * width * place.vector;
  return offset ? Expr(builder, first) + offset : first;
}

Value Vectorizer::broadcast(Value scalar) {
  auto type = VectorType::get(width, scalar.getType());
  if (Attribute constant; matchPattern(scalar, m_Constant(&constant)))
    return arith::ConstantOp::create(builder,
                                     DenseElementsAttr::get(type, constant));
  return vector::BroadcastOp::create(builder, type, scalar);
}

/// The vector 0, slope, 2 * slope, and so on.
Value Vectorizer::getSteps(Type element, int64_t slope) {
  unsigned bits = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  SmallVector<APInt> steps;
  for (int lane = 0; lane < width; ++lane)
    steps.push_back((APInt(64, slope) * lane).trunc(bits));
  return arith::ConstantOp::create(
      builder, DenseElementsAttr::get(VectorType::get(width, element), steps));
}

Value Vectorizer::getVector(Value value, Place place) {
  if (isVector(value))
    return getSlot(value, place);
  Value first = broadcast(getScalar(value, place));
  int64_t slope = context.slopes.get(value, context.schedule.laneDim);
  if (slope == 0)
    return first;
  return arith::AddIOp::create(builder, first,
                               getSteps(value.getType(), slope));
}

SmallVector<Value> Vectorizer::getAll(ValueRange values) {
  SmallVector<Value> all;
  for (Value value : values)
    for (Place place : places)
      all.push_back(getVector(value, place));
  return all;
}

void Vectorizer::bindAll(ValueRange values, ValueRange all) {
  for (auto [index, value] : llvm::enumerate(values))
    for (Place place : places)
      bind(value, place, all[index * places.size() + getIndex(place)]);
}

Value Vectorizer::intersect(Value mask, Value other) {
  return mask ? arith::AndIOp::create(builder, mask, other) : other;
}

Value Vectorizer::getCountedLanes(Place place) {
  Value lanes = masks[getIndex(place)], row = rowMasks[place.row];
  return row ? intersect(lanes, broadcast(row)) : lanes;
}

/// Whether any lane of the tile takes the branch that is being emitted.
Value Vectorizer::emitAnyLane() {
  Expr anywhere(builder, masks.front());
  for (Value mask : llvm::drop_begin(masks))
    anywhere = anywhere | Expr(builder, mask);
  return emitAny(anywhere);
}

Value Vectorizer::getFullMask(Place place) {
  if (Value mask = masks[getIndex(place)])
    return mask;
  return broadcast(arith::ConstantIntOp::create(builder, 1, 1));
}

//===----------------------------------------------------------------------===//
// Ops without regions
//===----------------------------------------------------------------------===//

void Vectorizer::emitElementwise(Operation *op, Place place) {
  bool onVectors = isVector(op->getResult(0));
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(onVectors ? getVector(operand, place)
                                 : getScalar(operand, place));

  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  for (auto [original, result] :
       llvm::zip_equal(op->getResults(), copy->getResults())) {
    if (onVectors)
      result.setType(VectorType::get(width, result.getType()));
    bind(original, place, result);
  }
}

void Vectorizer::emitEffect(Operation *op, Place place) {
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return emitStore(store, place);
  Value operand = getVector(op->getOperand(0), place);
  Value active = getCountedLanes(place);
  if (auto tally = dyn_cast<TallyOp>(op))
    return context.counters.tally(context.sites[tally.getSite()],
                                  tally.getColumn(), operand, active);
  Expr fails(builder, intersect(active, ~Expr(builder, operand)));
  auto branch = scf::IfOp::create(builder, emitAny(fails));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  context.externals.emitFailure(builder, context.state,
                                cast<cf::AssertOp>(op).getMsg());
}

void Vectorizer::emitAt(Operation *op, Place place) {
  if (op->getNumResults() == 0)
    return emitEffect(op, place);
  Value result = op->getResult(0);
  if (getSlot(result, place))
    return;
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return bind(result, place,
                fromStorage(builder, emitLoad(load, place), load.getType()));
  auto round = dyn_cast<RoundOp>(op);
  if (!round)
    return emitElementwise(op, place);

  auto get = [&](Value operand) -> Value {
    if (!operand)
      return nullptr;
    return isVector(result) ? getVector(operand, place)
                            : getScalar(operand, place);
  };
  // Rows share a result that does not count, and each of them needs it right.
  std::optional<uint64_t> site = round.getSite();
  bind(result, place,
       context.counters.round(round, site ? context.sites[*site] : nullptr,
                              get(round.getInput()), get(round.getRandom()),
                              get(round.getLayout()),
                              site ? getCountedLanes(place) : nullptr));
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void Vectorizer::emitFor(scf::ForOp loop) {
  Place first = places.front();
  Value lower = getScalar(loop.getLowerBound(), first);
  Value upper = getScalar(loop.getUpperBound(), first);
  if (isInBranch) {
    upper = arith::SelectOp::create(builder, emitAnyLane(), upper, lower);
  }
  auto emitBody = [&](OpBuilder &, Location, Value counter,
                      ValueRange carried) {
    Value variable = loop.getInductionVar();
    bind(variable, first, isVector(variable) ? broadcast(counter) : counter);
    bindAll(loop.getRegionIterArgs(), carried);
    emitBlock(*loop.getBody());
    prefetchStrided(loop);
    scf::YieldOp::create(builder, getAll(loop.getYieldedValues()));
  };
  // The callback is handed this same builder.
  auto copy = scf::ForOp::create(
      builder, lower, upper, getScalar(loop.getStep(), first),
      getAll(loop.getInitArgs()), emitBody, loop.getUnsignedCmp());
  bindAll(loop.getResults(), copy.getResults());
}

/// Whether `block` is worth a test that skips it, as the rare path of an
/// elementary function is.
static bool isLongAndPure(Block &block) {
  constexpr size_t kLong = 24;
  return llvm::hasNItemsOrMore(block, kLong) &&
         llvm::all_of(block, [](Operation &op) {
           return isMemoryEffectFree(&op) && !hasLoops(&op);
         });
}

/// Emits `block`, for the tiles in which a lane takes it.
void Vectorizer::emitSkippable(Block &block) {
  SmallVector<Value> yielded = llvm::filter_to_vector(
      llvm::SetVector<Value>(llvm::from_range, block.back().getOperands()),
      [&](Value value) { return value.getParentBlock() == &block; });
  if (!llvm::all_of(yielded, [&](Value value) { return isVector(value); }))
    return emitBlock(block);
  SmallVector<Value> zeros;
  for (Value value : yielded)
    zeros.append(
        places.size(),
        arith::ConstantOp::create(builder, builder.getZeroAttr(VectorType::get(
                                               width, value.getType()))));
  auto emitThen = [&](OpBuilder &, Location) {
    emitBlock(block);
    scf::YieldOp::create(builder, getAll(yielded));
  };
  auto emitElse = [&](OpBuilder &, Location) {
    scf::YieldOp::create(builder, zeros);
  };
  // Each callback is handed this same builder.
  bindAll(yielded, scf::IfOp::create(builder, emitAnyLane(), emitThen, emitElse)
                       .getResults());
}

void Vectorizer::emitIf(scf::IfOp branch) {
  Value condition = branch.getCondition();
  for (auto [region, isThen] : {std::pair(&branch.getThenRegion(), true),
                                std::pair(&branch.getElseRegion(), false)}) {
    if (region->empty())
      continue;
    SmallVector<Value> narrowed;
    for (auto [place, mask] : llvm::zip_equal(places, masks)) {
      Expr holds(builder, getVector(condition, place));
      narrowed.push_back(intersect(mask, isThen ? holds : ~holds));
    }
    llvm::SaveAndRestore inMasks(masks, narrowed);
    llvm::SaveAndRestore inBranch(isInBranch, true);
    if (isLongAndPure(region->front()))
      emitSkippable(region->front());
    else
      emitBlock(region->front());
  }
  for (OpResult result : branch.getResults())
    for (Place place : places) {
      if (getSlot(result, place))
        continue;
      auto get = [&](Value value) {
        return isVector(result) ? getVector(value, place)
                                : getScalar(value, place);
      };
      unsigned index = result.getResultNumber();
      bind(result, place,
           arith::SelectOp::create(builder, get(condition),
                                   get(branch.thenYield().getOperand(index)),
                                   get(branch.elseYield().getOperand(index))));
    }
}

void Vectorizer::emitBlock(Block &block) {
  emit(llvm::to_vector(llvm::make_pointer_range(block.without_terminator())));
}

void Vectorizer::emit(ArrayRef<Operation *> ops) {
  while (!ops.empty()) {
    // Finishing one place before the next keeps few values alive.
    ArrayRef<Operation *> straight =
        ops.take_while([](Operation *op) { return op->getNumRegions() == 0; });
    for (Place place : places)
      for (Operation *op : straight) {
        builder.setLoc(op->getLoc());
        emitAt(op, place);
      }
    ops = ops.drop_front(straight.size());
    if (ops.empty())
      return;
    if (auto loop = dyn_cast<scf::ForOp>(ops.front()))
      emitFor(loop);
    else
      emitIf(cast<scf::IfOp>(ops.front()));
    ops = ops.drop_front();
  }
}
