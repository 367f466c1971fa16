//===- Units.cpp - Sums of products, as hardware adds them ----------------===//
//
// Each step of a matrix unit is exact in f64, or for narrow factors in f32 and
// i32: a product, its scaling by a power of two, and the sum of the integers
// that are left once their fractions are cut.
//
//===----------------------------------------------------------------------===//

#include "Units.h"

#include "fmt-mlir/Format/Counts.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

using Values = SmallVector<Value>;

/// The column of fmt.tally for terms that were cut to nothing.
static constexpr uint64_t kCutColumn = kNumCounts;

Values fmt::buildLoop(ImplicitLocOpBuilder &builder, Value begin, Value end,
                      int64_t step, ValueRange inits,
                      function_ref<Values(Value, ValueRange)> body) {
  auto loop =
      scf::ForOp::create(builder, begin, end,
                         arith::ConstantIndexOp::create(builder, step), inits);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(builder,
                       body(loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop.getResults();
}

Value fmt::buildRuns(ImplicitLocOpBuilder &builder, Value begin, Value end,
                     int64_t size, bool isWhole, Value init,
                     function_ref<Value(Value, Value, Value)> body) {
  auto step = [&](Value first, ValueRange carried) -> Values {
    Value last = arith::AddIOp::create(
        builder, first, arith::ConstantIndexOp::create(builder, size));
    if (!isWhole)
      last = arith::MinSIOp::create(builder, last, end);
    return {body(first, last, carried.front())};
  };
  return buildLoop(builder, begin, end, size, init, step).front();
}

/// The factors at `position` in the type `element`, flushed if `unit` does so.
static SmallVector<Expr, 2> readFactors(SiteBuilder &rounder,
                                        const Accumulator &unit, Terms terms,
                                        Value position, Type element) {
  SmallVector<Expr, 2> factors;
  for (auto [value, format] :
       llvm::zip_equal(terms.read(position), terms.formats)) {
    Expr x(rounder, rounder.convert(value, element));
    if (unit.flushInputs)
      x = x.unless(x.apply<math::AbsFOp>() < format.getSpec().getMinNormal(),
                   x * 0.0);
    factors.push_back(x);
  }
  return factors;
}

//===----------------------------------------------------------------------===//
// Matrix units
//===----------------------------------------------------------------------===//

LogicalResult fmt::checkUnit(SiteBuilder &rounder, const Accumulator &unit,
                             ArrayRef<FormatAttr> factors) {
  SmallVector<FormatAttr> formats(factors);
  formats.push_back(rounder.getAttr(unit.format));
  for (FormatAttr format : formats)
    if (!format.getCarrierType().isF32())
      return rounder.emitError()
             << "a unit's factors and sum must fit f32, but '"
             << format.getName()
             << "' does not; choose other 'inputs' or another 'format'";
  // A product is below 4 times its power of two, and the running sum below 2.
  unsigned bits = unit.align + llvm::Log2_64_Ceil(4 * uint64_t{unit.block} + 2);
  if (bits > APFloat::semanticsPrecision(APFloat::IEEEdouble()))
    return rounder.emitError()
           << "a unit's exact sum may have at most 53 bits, but 'block: "
           << unit.block << "' and 'align: " << unit.align << "' need " << bits;
  return success();
}

/// 2 to the exponent that `x` has in `format`, or 0 for 0. It is always finite,
/// so infinities and NaNs pass through the sum as they do in IEEE 754.
static Expr emitPower(Expr x, FormatAttr format) {
  FloatSpec spec = format.getSpec();
  Expr power =
      (x.toBitsOfNumber() & FloatLayout(x.getElementType()).getInfinity())
          .toFloat()
          .max(std::ldexp(1.0, spec.getMinExponent()))
          .min(std::ldexp(1.0, spec.getMaxExponent()));
  return power.unless(x.eq(0), 0.0);
}

/// The power of two of the smallest non-zero product.
static double getLeastPower(ArrayRef<FormatAttr> factors) {
  int exponent = 0;
  for (FormatAttr factor : factors)
    exponent += factor.getSpec().getMinExponent();
  return std::ldexp(1.0, exponent);
}

/// Whether f32 holds each product, power and plain sum of a block as a normal
/// number, and i32 the sum of its products' quanta. Vectors of those are twice
/// as long.
static bool fitsIn32Bits(const Accumulator &unit,
                         ArrayRef<FormatAttr> factors) {
  constexpr int kPrecision = 24, kMinExponent = -126;
  // The limits leave room for `align` and `block` on either side.
  constexpr int kMaxFactorExponent = 40;
  unsigned precision = 0;
  for (FormatAttr factor : factors) {
    FloatSpec spec = factor.getSpec();
    precision += spec.mantissa + 1;
    if (std::max(-spec.getMinExponent(), spec.getMaxExponent()) >
        kMaxFactorExponent)
      return false;
  }
  return precision <= kPrecision &&
         unit.format.spec.getMinExponent() >= kMinExponent &&
         unit.align + 2 + llvm::Log2_32_Ceil(unit.block) <= 31;
}

/// Whether alignment leaves nothing of a non-zero `term`, as an i32.
static Expr isCut(Expr term, Expr quanta) {
  return ((quanta.apply<math::AbsFOp>() < 1.0) & term.ne(0))
      .resize(term.getBuilder().getI32Type());
}

/// One step of a matrix unit.
static Value emitBlock(SiteBuilder &rounder, const Accumulator &unit,
                       Terms terms, Value begin, Value end, Value sum) {
  Type f64 = rounder.getF64Type(), i32 = rounder.getI32Type();
  bool isNarrow = fitsIn32Bits(unit, terms.formats);
  Type type = isNarrow ? rounder.getF32Type() : f64;
  FormatAttr format = getFormatOf(sum.getType());
  Expr running(rounder, rounder.convert(sum, type));

  auto raise = [&](Value position, ValueRange largest) -> Values {
    Expr power;
    for (auto [x, own] : llvm::zip_equal(
             readFactors(rounder, unit, terms, position, type), terms.formats))
      power = power ? power * emitPower(x, own) : emitPower(x, own);
    return {power.max(Expr(rounder, largest.front()))};
  };
  Value first = emitPower(running, format);
  Expr largest(rounder,
               buildLoop(rounder, begin, end, 1, first, raise).front());
  // The floors keep zeros from dividing. Below them, no term is affected.
  double numQuanta = std::ldexp(1.0, static_cast<int>(unit.align));
  Expr perQuantum =
      largest.like(numQuanta) / largest.max(getLeastPower(terms.formats));
  Expr quantum = largest.resize(f64).max(0x1p-400) * (1 / numQuanta);

  // A narrow sum of quanta is an integer, so a plain sum beside it tells
  // whether an infinity or a NaN has made it meaningless.
  auto add = [&](Value position, ValueRange carried) -> Values {
    SmallVector<Expr, 2> x = readFactors(rounder, unit, terms, position, type);
    Expr term = x.size() == 2 ? x[0] * x[1] : x[0], quanta = term * perQuantum;
    Value numCut = Expr(rounder, carried[0]) + isCut(term, quanta);
    Expr total(rounder, carried[1]);
    if (!isNarrow)
      return {numCut, total + quanta.apply<math::TruncOp>()};
    Expr whole = quanta.cast<arith::FPToSIOp>(i32);
    mark::InBounds::set(Value(whole).getDefiningOp());
    return {numCut, total + term, Expr(rounder, carried[2]) + whole};
  };
  Expr ownQuanta = running.resize(f64) / quantum;
  Values inits{isCut(running, ownQuanta), running.like(0)};
  if (isNarrow)
    inits.push_back(running.constant(i32, 0));
  Values totals = buildLoop(rounder, begin, end, 1, inits, add);
  Expr total(rounder, totals[1]);
  if (isNarrow)
    total = total.resize(f64).unless(
        total.apply<math::AbsFOp>() < HUGE_VAL,
        Expr(rounder, totals[2]).cast<arith::SIToFPOp>(f64));

  Value exact = (total + ownQuanta.apply<math::TruncOp>()) * quantum;
  Value rounded = rounder.emit<QuantizeOp>(format, "accumulate", exact);
  // fmt-instrument gives a tally the site of the op before it.
  TallyOp::create(rounder, totals[0], 0, kCutColumn);
  return rounded;
}

//===----------------------------------------------------------------------===//
// Pairwise dot products
//===----------------------------------------------------------------------===//

static Value emitPairs(SiteBuilder &rounder, const Accumulator &unit,
                       Terms terms, Value begin, Value end, bool isWhole,
                       Value sum) {
  FormatAttr format = getFormatOf(sum.getType());
  Type f32 = rounder.getF32Type();
  auto multiply = [&](Value position) {
    SmallVector<Expr, 2> x = readFactors(rounder, unit, terms, position, f32);
    Value product = rounder.emit<MulOp>(
        format, "product", {x[0], x.size() == 2 ? x[1] : x[0].like(1.0)});
    if (x.size() == 2)
      mark::OperandFormats::set(
          product.getDefiningOp(),
          rounder.getArrayAttr({terms.formats[0], terms.formats[1]}));
    return product;
  };
  auto addPair = [&](Value first, Value second, Value running) -> Values {
    Value pair = rounder.emit<AddOp>(format, "pair", {first, second});
    return {rounder.emit<AddOp>(format, "accumulate", {running, pair})};
  };

  Value one = arith::ConstantIndexOp::create(rounder, 1);
  Value pairsEnd = end;
  if (!isWhole) {
    Value count = arith::SubIOp::create(rounder, end, begin);
    pairsEnd = arith::SubIOp::create(
        rounder, end, arith::AndIOp::create(rounder, count, one));
  }
  auto addTwo = [&](Value position, ValueRange carried) {
    Value first = multiply(position);
    return addPair(first,
                   multiply(arith::AddIOp::create(rounder, position, one)),
                   carried.front());
  };
  sum = buildLoop(rounder, begin, pairsEnd, 2, sum, addTwo).front();
  if (isWhole)
    return sum;
  // A last product on its own is paired with zero.
  auto addOne = [&](Value position, ValueRange carried) {
    Value zero = arith::ConstantOp::create(rounder, rounder.getZeroAttr(f32));
    return addPair(multiply(position), zero, carried.front());
  };
  return buildLoop(rounder, pairsEnd, end, 1, sum, addOne).front();
}

Value fmt::emitUnitSum(SiteBuilder &rounder, const Accumulator &unit,
                       Terms terms, Value begin, Value end, bool isWhole,
                       Value sum) {
  if (unit.kind == Accumulator::Kind::PairwiseDot)
    return emitPairs(rounder, unit, terms, begin, end, isWhole, sum);
  return buildRuns(rounder, begin, end, unit.block, isWhole, sum,
                   [&](Value first, Value last, Value running) {
                     return emitBlock(rounder, unit, terms, first, last,
                                      running);
                   });
}
