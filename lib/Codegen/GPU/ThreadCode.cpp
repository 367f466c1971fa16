//===- ThreadCode.cpp - A kernel's code, for several points ---------------===//

#include "ThreadCode.h"

#include "Accesses.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Dialect/Expr.h"

using namespace mlir;
using namespace mlir::fmt;

Value fmt::packLanes(ImplicitLocOpBuilder &builder, ValueRange lanes) {
  if (lanes.size() == 1)
    return lanes.front();
  return vector::FromElementsOp::create(
      builder, VectorType::get(std::ssize(lanes), lanes.front().getType()),
      lanes);
}

SmallVector<Value> fmt::unpackLanes(ImplicitLocOpBuilder &builder,
                                    Value packed) {
  auto type = dyn_cast<VectorType>(packed.getType());
  if (!type)
    return {packed};
  return llvm::map_to_vector(
      llvm::seq(type.getNumElements()), [&](int64_t lane) -> Value {
        return vector::ExtractOp::create(builder, packed, lane);
      });
}

ThreadCode::ThreadCode(ImplicitLocOpBuilder &builder, const IRMapping &first,
                       Value along, int64_t width, ArrayRef<Operation *> wide)
    : builder(builder), points(width, {first, nullptr}),
      wide(width > 1 ? wide : ArrayRef<Operation *>()) {
  for (int64_t lane = 1; lane < width; ++lane)
    points[lane].values.map(along,
                            Value(Expr(builder, first.lookup(along)) + lane));
}

SmallVector<Value> ThreadCode::get(ValueRange values) const {
  SmallVector<Value> all;
  for (Value value : values)
    for (const Point &point : points)
      all.push_back(point.values.lookup(value));
  return all;
}

void ThreadCode::set(ValueRange values, ValueRange replacements) {
  auto next = replacements.begin();
  for (Value value : values)
    for (Point &point : points)
      point.values.map(value, *next++);
}

bool ThreadCode::agreeOn(ValueRange values) const {
  return llvm::all_of(values,
                      [&](Value value) { return llvm::all_equal(get(value)); });
}

void ThreadCode::emitBody(Block &block) {
  for (Operation &op : block.without_terminator())
    emit(&op);
  scf::YieldOp::create(builder, get(block.back().getOperands()));
}

void ThreadCode::emitShared(scf::ForOp loop) {
  const IRMapping &first = points.front().values;
  // The callback is handed this same builder.
  auto shared = scf::ForOp::create(
      builder, first.lookup(loop.getLowerBound()),
      first.lookup(loop.getUpperBound()), first.lookup(loop.getStep()),
      get(loop.getInitArgs()),
      [&](OpBuilder &, Location, Value counter, ValueRange carried) {
        set(loop.getInductionVar(), SmallVector<Value>(points.size(), counter));
        set(loop.getRegionIterArgs(), carried);
        emitBody(*loop.getBody());
      },
      loop.getUnsignedCmp());
  set(loop.getResults(), shared.getResults());
}

void ThreadCode::emitInRounds(scf::ForOp loop, ArrayRef<Operation *> loads) {
  auto emitRound = [&](OpBuilder &, Location, Value first, ValueRange inits) {
    DenseMap<Operation *, SmallVector<Value>> elements;
    SmallVector<Value> carried(inits);
    for (int64_t step = 0; step < kWide; ++step) {
      set(loop.getInductionVar(), Value(Expr(builder, first) + step));
      set(loop.getRegionIterArgs(), carried);
      for (Operation &op : loop.getBody()->without_terminator()) {
        if (!llvm::is_contained(loads, &op)) {
          emit(&op);
          continue;
        }
        if (step == 0)
          elements[&op] = loadWide(&op);
        set(op.getResults(), elements[&op][step]);
      }
      carried = get(loop.getYieldedValues());
    }
    scf::YieldOp::create(builder, carried);
  };
  Expr begin(builder, get(loop.getLowerBound()).front());
  set(loop.getResults(),
      scf::ForOp::create(builder, begin, get(loop.getUpperBound()).front(),
                         begin.like(kWide), get(loop.getInitArgs()), emitRound,
                         loop.getUnsignedCmp())
          .getResults());
}

void ThreadCode::emitShared(scf::IfOp branch) {
  SmallVector<Type> types;
  for (Type type : branch.getResultTypes())
    types.append(points.size(), type);
  auto shared =
      scf::IfOp::create(builder, types, get(branch.getCondition()).front(),
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  OpBuilder::InsertionGuard guard(builder);
  for (auto [from, to] :
       llvm::zip_equal(branch->getRegions(), shared->getRegions()))
    for (Block &block : from) {
      builder.createBlock(&to);
      emitBody(block);
    }
  set(branch.getResults(), shared.getResults());
}

/// Starts at the element of the first point.
SmallVector<Value> ThreadCode::loadWide(Operation *load) {
  auto type = VectorType::get(kWide, load->getResult(0).getType());
  return unpackLanes(builder, vector::LoadOp::create(
                                  builder, type, get(getBuffer(load)).front(),
                                  get(getIndices(load)).front()));
}

void ThreadCode::emitWide(Operation *access) {
  auto store = dyn_cast<memref::StoreOp>(access);
  if (!store)
    return set(access->getResults(), loadWide(access));
  vector::StoreOp::create(builder, packLanes(builder, get(store.getValue())),
                          get(store.getMemref()).front(),
                          get(store.getIndices()).front());
}

/// A point that is not real gets zeros.
SmallVector<Value> ThreadCode::emitIfReal(Value isReal, TypeRange types,
                                          function_ref<ValueRange()> body) {
  if (!isReal)
    return body();
  auto yieldZeros = [&](OpBuilder &, Location) {
    scf::YieldOp::create(
        builder, llvm::map_to_vector(types, [&](Type type) -> Value {
          return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
        }));
  };
  auto yieldBody = [&](OpBuilder &, Location) {
    scf::YieldOp::create(builder, body());
  };
  return scf::IfOp::create(builder, isReal, yieldBody, yieldZeros).getResults();
}

/// Rounds or tallies a few points at once, so that they share their tests.
void ThreadCode::emitCounted(Operation *op) {
  for (MutableArrayRef<Point> rest = points; !rest.empty();) {
    Value isReal = rest.front().isReal;
    MutableArrayRef<Point> group = rest.take_front(kWide).take_while(
        [&](const Point &point) { return point.isReal == isReal; });
    rest = rest.drop_front(group.size());

    SmallVector<Value> operands;
    for (Value operand : op->getOperands())
      operands.push_back(packLanes(
          builder, llvm::map_to_vector(group, [&](const Point &point) {
            return point.values.lookup(operand);
          })));
    SmallVector<Type> types =
        llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
          return withElementType(operands.front().getType(), type);
        });
    SmallVector<Value> results = emitIfReal(isReal, types, [&] {
      return mlir::clone(builder, op, types, operands)->getResults();
    });
    for (auto [result, packed] : llvm::zip_equal(op->getResults(), results))
      for (auto [point, lane] :
           llvm::zip_equal(group, unpackLanes(builder, packed)))
        point.values.map(result, lane);
  }
}

void ThreadCode::emitApart(Operation *op) {
  for (Point &point : points)
    point.values.map(
        op->getResults(),
        emitIfReal(
            hasEffects(op) ? point.isReal : nullptr, op->getResultTypes(),
            [&] { return builder.clone(*op, point.values)->getResults(); }));
}

void ThreadCode::emitDistinct(Operation *op) {
  SmallVector<Operation *> copies;
  for (Point &point : points) {
    SmallVector<Value> operands =
        llvm::map_to_vector(op->getOperands(), [&](Value operand) {
          return point.values.lookup(operand);
        });
    auto *same = llvm::find_if(copies, [&](Operation *copy) {
      return llvm::equal(copy->getOperands(), operands);
    });
    if (same == copies.end())
      copies.push_back(builder.clone(*op, point.values));
    else
      point.values.map(op->getResults(), (*same)->getResults());
  }
}

void ThreadCode::emit(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  auto branch = dyn_cast<scf::IfOp>(op);
  if (loop && emitSpecialLoop && emitSpecialLoop(loop))
    return;
  if (loop &&
      agreeOn(op->getOperands().take_front(loop.getNumControlOperands())))
    emitShared(loop);
  else if (branch && agreeOn(branch.getCondition()))
    emitShared(branch);
  else if (llvm::is_contained(wide, op))
    emitWide(op);
  else if (getSiteOf(op))
    emitCounted(op);
  else if (op->getNumRegions() != 0 || hasEffects(op))
    emitApart(op);
  else
    emitDistinct(op);
}
