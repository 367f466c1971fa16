//===- AlignedUnits.cpp - Units that cut their terms ----------------------===//
//
// Each step of a matrix unit is exact in f64, or for narrow factors in f32 and
// i32: a product, its scaling by a power of two, and the sum of the integers
// that are left once their fractions are cut.
//
//===----------------------------------------------------------------------===//

#include "UnitSteps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fmt;

using Values = SmallVector<Value>;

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

Value fmt::emitAlignedStep(const UnitStep &step, Value sum) {
  auto [rounder, unit, terms, begin, end, isWhole] = step;
  // A scale is one more factor.
  SmallVector<FormatAttr> formats(terms.formats);
  llvm::append_range(formats, terms.scaleFormats);
  Type f64 = rounder.getF64Type(), i32 = rounder.getI32Type();
  bool isNarrow = fitsIn32Bits(unit, formats);
  Type type = isNarrow ? rounder.getF32Type() : f64;
  FormatAttr format = getFormatOf(sum.getType());
  Expr running(rounder, rounder.convert(sum, type));

  auto read = [&](Value position) {
    SmallVector<Expr, 4> factors(step.readFactors(position, type));
    if (terms.readScales)
      for (Value scale : terms.readScales(position))
        factors.emplace_back(rounder, rounder.convert(scale, type));
    return factors;
  };
  auto raise = [&](Value position, ValueRange largest) -> Values {
    return {
        emitPower(read(position), formats).max(Expr(rounder, largest.front()))};
  };
  Expr first = emitPower(running, format);
  if (unit.leastExponent)
    first = first.max(std::ldexp(1.0, *unit.leastExponent));
  Expr largest(rounder,
               buildLoop(rounder, begin, end, 1, Value(first), raise).front());
  // The floors keep zeros from dividing. Below them, no term is affected.
  double numQuanta = std::ldexp(1.0, static_cast<int>(unit.align));
  Expr perQuantum =
      largest.like(numQuanta) / largest.max(getLeastPower(formats));
  Expr quantum = largest.resize(f64).max(0x1p-400) * (1 / numQuanta);

  // A narrow sum of quanta is an integer, so a plain sum beside it tells
  // whether an infinity or a NaN has made it meaningless.
  auto add = [&](Value position, ValueRange carried) -> Values {
    Expr term = emitProduct(read(position)), quanta = term * perQuantum;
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

  return step.finish((total + ownQuanta.apply<math::TruncOp>()) * quantum,
                     totals[0], format);
}

Value fmt::emitSplitStep(const UnitStep &step, Value sum) {
  SiteBuilder &rounder = step.rounder;
  FormatAttr format = getFormatOf(sum.getType());
  Type f32 = rounder.getF32Type();
  // The factors are widened to f16, where none is subnormal that was not there.
  SmallVector<FormatAttr, 2> formats(
      step.terms.formats.size(),
      rounder.getAttr(getBuiltinFormat(APFloat::IEEEhalf()).value()));
  Accumulator half = step.unit;
  half.block /= 2;
  half.flushInputs = false;
  Value part = rounder.retype(
      arith::ConstantOp::create(rounder, rounder.getZeroAttr(f32)), format);
  for (int first : {0, 2}) {
    auto read = [&](Value position) {
      Expr index(rounder, position);
      return llvm::to_vector_of<Value, 2>(
          step.readPadded(index * 2 - (index & 1) + first, f32));
    };
    part = emitAlignedStep({rounder,
                            half,
                            {read, formats},
                            step.getIndex(0),
                            step.getIndex(half.block),
                            true},
                           part);
  }
  Format nearest = format.getFormat();
  if (nearest.spec.rounding != Rounding::NearestEven)
    llvm::cantFail(nearest.override(Parameter::Rounding, "nearest_even"));
  nearest.origins = format.getFormat().origins;
  return rounder.retype(
      rounder.emit<AddOp>(rounder.getAttr(nearest), "outer", {sum, part}),
      format);
}

Value fmt::emitGroupedStep(const UnitStep &step, Value sum) {
  constexpr int kGroup = 16;
  SiteBuilder &rounder = step.rounder;
  FormatAttr format = getFormatOf(sum.getType());
  Type f32 = rounder.getF32Type(), f64 = rounder.getF64Type();
  Expr running(rounder, rounder.convert(sum, f64));
  Expr largest = emitPower(running, format)
                     .max(std::ldexp(1.0, step.unit.leastExponent.value()));
  SmallVector<Expr> terms{running};
  for (int64_t first = 0; first < step.unit.block; first += kGroup) {
    auto add = [&](Value offset, ValueRange carried) -> Values {
      Expr product = emitProduct(step.readPadded({rounder, offset}, f32));
      return {Expr(rounder, carried[0]) + product,
              Expr(rounder, carried[1]) + product.apply<math::AbsFOp>()};
    };
    Value zero = running.constant(f32, 0);
    Values sums =
        buildLoop(rounder, step.getIndex(first), step.getIndex(first + kGroup),
                  1, {zero, zero}, add);
    Expr position = Expr(rounder, step.begin) + first;
    if (!step.isWhole)
      position = position.apply<arith::MinSIOp>(Expr(rounder, step.end) - 1);
    SmallVector<Expr, 2> scales;
    for (Value scale : step.terms.readScales(position))
      scales.emplace_back(rounder, rounder.convert(scale, f64));
    // A group whose products cancel still has its scales' exponent.
    largest = largest.max(emitPower(scales, step.terms.scaleFormats)
                              .unless(Expr(rounder, sums[1]).eq(0), 0.0));
    terms.push_back(Expr(rounder, sums[0]).resize(f64) * emitProduct(scales));
  }
  Expr quantum = largest * std::ldexp(1.0, -static_cast<int>(step.unit.align));
  Expr total = running.like(0),
       numCut = running.constant(rounder.getI32Type(), 0);
  for (Expr term : terms) {
    Expr quanta = term / quantum;
    total = total + quanta.apply<math::TruncOp>();
    numCut = numCut + isCut(term, quanta);
  }
  return step.finish(total * quantum, numCut, format);
}

namespace {
/// The sum of some products, and 2 to the largest of their exponents.
struct AlignedSum {
  Expr value, power, numCut;
};
} // namespace

/// Aligns every `stride`-th product from `first` on, and cuts toward zero.
static AlignedSum alignProducts(const UnitStep &step, int first, int stride) {
  SiteBuilder &rounder = step.rounder;
  Type f64 = rounder.getF64Type();
  Expr zero(rounder,
            arith::ConstantOp::create(rounder, rounder.getZeroAttr(f64)));
  auto loop = [&](ValueRange inits, auto body) {
    return buildLoop(
        rounder, step.getIndex(first), step.getIndex(step.unit.block), stride,
        inits, [&](Value offset, ValueRange carried) {
          return body(step.readPadded({rounder, offset}, f64), carried);
        });
  };
  auto raise = [&](ArrayRef<Expr> x, ValueRange largest) -> Values {
    return {emitPower(x, step.terms.formats).max(Expr(rounder, largest[0]))};
  };
  Expr power(rounder, loop(Value(zero.like(0x1p-400)), raise).front());
  Expr quantum = power * std::ldexp(1.0, -static_cast<int>(step.unit.align));
  Expr perQuantum = zero.like(1.0) / quantum;
  auto add = [&](ArrayRef<Expr> x, ValueRange carried) -> Values {
    Expr term = emitProduct(x);
    // A product has the range of f32.
    term = term.unless(term.apply<math::AbsFOp>() >= 0x1p128, term * HUGE_VAL);
    Expr quanta = term * perQuantum;
    return {Expr(rounder, carried[0]) + quanta.apply<math::TruncOp>(),
            Expr(rounder, carried[1]) + isCut(term, quanta)};
  };
  Values totals =
      loop(Values{zero, zero.constant(rounder.getI32Type(), 0)}, add);
  return {Expr(rounder, totals[0]) * quantum, power, {rounder, totals[1]}};
}

/// Rounds `x` down to a multiple of `power` / 2^bits.
static Expr floorAt(Expr x, Expr power, unsigned bits) {
  Expr quantum = power * std::ldexp(1.0, -static_cast<int>(bits));
  return (x / quantum).apply<math::FloorOp>() * quantum;
}

Value fmt::emitFlooringStep(const UnitStep &step, Value sum) {
  constexpr unsigned kSumBits = 31;
  SiteBuilder &rounder = step.rounder;
  FormatAttr format = getFormatOf(sum.getType());
  unsigned align = step.unit.align;
  bool hasHalves = step.unit.kind == Accumulator::Kind::FlooringHalves;
  AlignedSum dot = alignProducts(step, 0, hasHalves ? 2 : 1);
  if (hasHalves) {
    AlignedSum odd = alignProducts(step, 1, 2);
    Expr power = dot.power.max(odd.power);
    dot = {floorAt(dot.value, power, align) + floorAt(odd.value, power, align),
           power, dot.numCut + odd.numCut};
  }
  Expr running(rounder, rounder.convert(sum, rounder.getF64Type()));
  double least = format.getSpec().getMinNormal();
  Expr own = emitPower(running, format).max(least), power = own.max(dot.power);
  Expr kept = floorAt(running, power, align);
  if (hasHalves)
    kept = kept.unless(own < power * std::ldexp(0.5, -static_cast<int>(align)),
                       0.0);
  Expr total = floorAt(dot.value, power, kSumBits + 1) + kept;
  Expr isLost = kept.eq(0) & running.ne(0);
  return step.finish(
      floorAt(total, emitPower(total, format).max(least), kSumBits),
      dot.numCut + isLost.resize(rounder.getI32Type()), format);
}
