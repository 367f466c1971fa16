//===- Counters.cpp - Rounding that counts --------------------------------===//

#include "Counters.h"

#include "fmt-mlir/Numerics/Emitters.h"
#include "fmt-mlir/Runtime/Symbols.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fmt;

static constexpr int64_t kPendingBins = 1024;

static int64_t getNumLanes(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type ? type.getNumElements() : 1;
}

Counters::Counters(ImplicitLocOpBuilder &builder, Value state, bool histogram,
                   Externals &externals)
    : builder(builder), entry(*builder.getInsertionBlock()),
      externals(externals) {
  Type pointer = getPointerType(builder);
  counts =
      loadSlot(builder, state, offsetof(FmtThreadState, counts) / 8, pointer);
  if (histogram)
    histograms = loadSlot(builder, state,
                          offsetof(FmtThreadState, histograms) / 8, pointer);
}

Expr Counters::getConstant(int64_t value) {
  return {builder, arith::ConstantIntOp::create(builder, value, 64)};
}

Expr Counters::countLanes(Value lanes, Value active) {
  Expr mask(builder, lanes);
  if (active)
    mask = mask & Expr(builder, active);
  if (isa<VectorType>(lanes.getType()))
    mask = Expr(builder,
                LLVM::BitcastOp::create(
                    builder, builder.getIntegerType(getNumLanes(lanes)), mask));
  if (mask.getWidth() < 64)
    mask = mask.resize(builder.getI64Type());
  return mask.apply<math::CtPopOp>().resize(builder.getI64Type());
}

Value Counters::createSum() {
  Value sum = createStackArray(entry, builder.getI64Type(), 1);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfterValue(sum);
  LLVM::StoreOp::create(builder, getConstant(0), sum);
  return sum;
}

Value Counters::getSum(Value site, unsigned column) {
  Value &sum = sums[{site, column}];
  if (!sum)
    sum = createSum();
  return sum;
}

Value Counters::getCounter(Value site, unsigned column) {
  return emitAddress(
      builder, counts, builder.getI64Type(),
      Value(Expr(builder, site) * int{FMT_COUNTERS_PER_SITE} + column));
}

Value Counters::getHistogram(Value site) {
  return emitAddress(builder, histograms, builder.getI64Type(),
                     Value(Expr(builder, site) * HistogramLayout::kNumBins));
}

void Counters::add(Value address, Value amount) {
  Expr old(builder, LLVM::LoadOp::create(builder, amount.getType(), address));
  LLVM::StoreOp::create(builder, old + Expr(builder, amount), address);
}

void Counters::countTotal(RoundOp op, Value site, Value input, Value active) {
  Total &total = totals[{op->getBlock(), getNumLanes(input)}];
  if (!total.first) {
    total.first = op;
    total.sum = createSum();
  }
  total.sites[op] = site;
  if (total.first == op)
    add(total.sum,
        active ? countLanes(active, nullptr) : getConstant(getNumLanes(input)));
}

void Counters::emptyBins(Value site) {
  auto [bins, length] = pendingBins[site];
  externals.call(builder, "fmtTallyBins", nullptr,
                 {getHistogram(site), bins,
                  LLVM::LoadOp::create(builder, builder.getI64Type(), length)});
  LLVM::StoreOp::create(builder, getConstant(0), length);
}

void Counters::sample(Value site, Expr input, Value active) {
  Type i32 = builder.getI32Type();
  Expr bin = emitHistogramBin(input);
  int64_t lanes = getNumLanes(input);
  if (active) {
    // Idle lanes go to the first bin, which gives them back here.
    bin = bin.like(0).unless(Expr(builder, active), bin);
    add(getHistogram(site), countLanes(active, nullptr) - lanes);
  }

  auto &[bins, length] = pendingBins[site];
  if (!bins) {
    bins = createStackArray(entry, i32, kPendingBins + lanes);
    length = createSum();
  }
  Expr used(builder,
            LLVM::LoadOp::create(builder, builder.getI64Type(), length));
  LLVM::StoreOp::create(builder, bin,
                        emitAddress(builder, bins, i32, Value(used)),
                        /*alignment=*/4);
  LLVM::StoreOp::create(builder, used + lanes, length);
  auto full = scf::IfOp::create(builder, used + lanes >= kPendingBins);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(full.thenBlock());
  emptyBins(site);
}

/// LLVM needs far more than linear time for a long run of inlined roundings.
/// Fusion makes no kernel that has so many.
bool Counters::isCrowded(Block *block) {
  constexpr size_t kMaxInlinedRoundings = 128;
  auto [found, isNew] = crowded.try_emplace(block);
  if (isNew)
    found->second =
        llvm::range_size(block->getOps<RoundOp>()) > kMaxInlinedRoundings;
  return found->second;
}

Value Counters::roundInHelper(FormatAttr format, Value site, Value input,
                              Value random, Value layout, Value active) {
  Value row = site ? getCounter(site, 0) : nullptr;
  SmallVector<Value> arguments{input, random, layout, row, active};
  std::string name;
  llvm::raw_string_ostream os(name);
  os << "round " << format;
  for (Value argument : arguments)
    os << ", " << (argument ? argument.getType() : builder.getNoneType());
  llvm::erase(arguments, Value());

  auto emitBody = [&](ImplicitLocOpBuilder &body, ValueRange values) -> Value {
    auto next = values.begin();
    auto take = [&](Value argument) { return argument ? *next++ : Value(); };
    Value x = take(input), bits = take(random), chosen = take(layout),
          counters = take(row), mask = take(active);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(body.getInsertionBlock());
    EmittedRounding rounding = emitRounding(
        format, Expr(builder, x), Expr(builder, bits), Expr(builder, chosen));
    rounding.events[Count::Total] =
        Expr(builder, x).constant(builder.getI1Type(), 1);
    for (unsigned column = 0; counters && column < kNumCounts; ++column)
      if (Expr happens = rounding.events[column])
        add(emitAddress(builder, counters, builder.getI64Type(),
                        builder.getIndexAttr(column)),
            countLanes(happens, mask));
    return rounding.value;
  };
  return externals.callHelper(
      builder, name, withElementType(input.getType(), format.getCarrierType()),
      arguments, emitBody);
}

Value Counters::round(RoundOp op, Value site, Value input, Value random,
                      Value layout, Value active) {
  Expr x(builder, input), bits(builder, random), chosen(builder, layout);
  if (site && histograms)
    sample(site, x, active);
  if (isCrowded(op->getBlock()))
    return roundInHelper(op.getFormat(), site, input, random, layout, active);

  // A model has thousands of roundings that run once, such as its constants'.
  // A branch and local sums for each would only cost time to compile.
  bool runsOnce = op->getBlock() == &entry;
  if (site && runsOnce)
    add(getCounter(site, static_cast<unsigned>(Count::Total)),
        getConstant(getNumLanes(input)));
  else if (site)
    countTotal(op, site, input, active);

  auto count = [&](const EmittedRounding &rounding) -> Value {
    for (unsigned column = 0; site && column < kNumCounts; ++column)
      if (Expr happens = rounding.events[column])
        add(Count(column) == Count::Inexact && !runsOnce
                ? getSum(site, column)
                : getCounter(site, column),
            countLanes(happens, active));
    return rounding.value;
  };
  FormatAttr format = op.getFormat();
  Expr isRare = runsOnce ? Expr() : emitIsRare(format, x, chosen);
  if (!isRare)
    return count(emitRounding(format, x, bits, chosen));

  Expr anyRare = emitAny(active ? isRare & Expr(builder, active) : isRare);
  auto branch = scf::IfOp::create(
      builder, withElementType(input.getType(), format.getCarrierType()),
      LLVM::ExpectOp::create(builder, anyRare, anyRare.like(false)),
      /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(builder, count(emitRounding(format, x, bits, chosen)));
  builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(builder,
                       count(emitOrdinaryRounding(format, x, bits, chosen)));
  return branch.getResult(0);
}

void Counters::tally(Value site, unsigned column, Value amount, Value active) {
  Expr term(builder, amount);
  if (term.getWidth() == 1)
    return add(getSum(site, column), countLanes(amount, active));
  if (active)
    term = term.like(0).unless(Expr(builder, active), term);
  term = term.resize(builder.getI64Type());
  if (isa<VectorType>(amount.getType()))
    term = Expr(builder, vector::ReductionOp::create(
                             builder, vector::CombiningKind::ADD, term));
  add(getSum(site, column), term);
}

void Counters::flush() {
  auto addTo = [&](Value site, unsigned column, Value sum) {
    add(getCounter(site, column),
        LLVM::LoadOp::create(builder, builder.getI64Type(), sum));
  };
  for (auto [counter, sum] : sums)
    addTo(counter.first, counter.second, sum);
  for (const Total &total : llvm::make_second_range(totals))
    for (Value site : llvm::make_second_range(total.sites))
      addTo(site, static_cast<unsigned>(Count::Total), total.sum);
  for (Value site : llvm::make_first_range(pendingBins))
    emptyBins(site);
}
