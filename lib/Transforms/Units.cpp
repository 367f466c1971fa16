//===- Units.cpp - Sums of products, as hardware adds them ----------------===//

#include "UnitSteps.h"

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

SmallVector<Expr, 2> UnitStep::readFactors(Value position, Type element) const {
  SmallVector<Expr, 2> factors;
  for (auto [value, format] :
       llvm::zip_equal(terms.read(position), terms.formats)) {
    Expr x(rounder, rounder.convert(value, element));
    if (unit.flushInputs)
      x = x.unless(x.apply<math::AbsFOp>() < format.getSpec().getMinNormal(),
                   unit.kind == Accumulator::Kind::TreeDot ? x.like(0)
                                                           : x * 0.0);
    factors.push_back(x);
  }
  return factors;
}

SmallVector<Expr, 2> UnitStep::readPadded(Expr offset, Type element) const {
  Expr position = Expr(rounder, begin) + offset, last = Expr(rounder, end) - 1;
  if (isWhole)
    return readFactors(position, element);
  SmallVector<Expr, 2> factors =
      readFactors(position.apply<arith::MinSIOp>(last), element);
  for (Expr &factor : factors)
    factor = factor.unless(position > last, 0.0);
  return factors;
}

Expr UnitStep::getIndex(int64_t number) const {
  return {rounder, arith::ConstantIndexOp::create(rounder, number)};
}

Value UnitStep::finish(Expr exact, Value numCut, FormatAttr format) const {
  Value rounded = rounder.emit<QuantizeOp>(format, "accumulate", Value(exact));
  // fmt-instrument gives a tally the site of the op before it.
  TallyOp::create(rounder, numCut, 0, kCutColumn);
  if (!unit.leastExponent)
    return rounded;
  Expr value(rounder, rounder.convert(rounded, format.getCarrierType()));
  return rounder.retype(value + 0.0, format);
}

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

Expr fmt::emitPower(Expr x, FormatAttr format) {
  FloatSpec spec = format.getSpec();
  Expr power =
      (x.toBitsOfNumber() & FloatLayout(x.getElementType()).getInfinity())
          .toFloat()
          .max(std::ldexp(1.0, spec.getMinExponent()))
          .min(std::ldexp(1.0, spec.getMaxExponent()));
  return power.unless(x.eq(0), 0.0);
}

Expr fmt::emitPower(ArrayRef<Expr> factors, ArrayRef<FormatAttr> formats) {
  SmallVector<Expr, 4> powers;
  for (auto [x, format] : llvm::zip_equal(factors, formats))
    powers.push_back(emitPower(x, format));
  return emitProduct(powers);
}

Expr fmt::emitProduct(ArrayRef<Expr> factors) {
  return llvm::accumulate(factors.drop_front(), factors.front(),
                          [](Expr lhs, Expr rhs) { return lhs * rhs; });
}

Expr fmt::isCut(Expr term, Expr quanta) {
  return ((quanta.apply<math::AbsFOp>() < 1.0) & term.ne(0))
      .resize(term.getBuilder().getI32Type());
}

static Value emitStep(const UnitStep &step, Value sum) {
  switch (step.unit.kind) {
  case Accumulator::Kind::TreeDot:
    return emitTreeStep(step, sum);
  case Accumulator::Kind::FlooringUnit:
  case Accumulator::Kind::FlooringHalves:
    return emitFlooringStep(step, sum);
  case Accumulator::Kind::SplitUnit:
    return emitSplitStep(step, sum);
  case Accumulator::Kind::GroupedUnit:
    return emitGroupedStep(step, sum);
  default:
    return emitAlignedStep(step, sum);
  }
}

Value fmt::emitUnitSum(SiteBuilder &rounder, const Accumulator &unit,
                       Terms terms, Value begin, Value end, bool isWhole,
                       Value sum) {
  if (unit.kind == Accumulator::Kind::PairwiseDot)
    return emitPairs({rounder, unit, terms, begin, end, isWhole}, sum);
  return buildRuns(rounder, begin, end, unit.block, isWhole, sum,
                   [&](Value first, Value last, Value running) {
                     return emitStep(
                         {rounder, unit, terms, first, last, isWhole}, running);
                   });
}
