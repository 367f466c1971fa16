//===- RoundingUnits.cpp - Units that round each operation ----------------===//

#include "UnitSteps.h"

using namespace mlir;
using namespace mlir::fmt;

using Values = SmallVector<Value>;

static Value emitMultiply(const UnitStep &step, ArrayRef<Expr> x,
                          FormatAttr format) {
  SiteBuilder &rounder = step.rounder;
  Value product = rounder.emit<MulOp>(
      format, "product", {x[0], x.size() == 2 ? x[1] : x[0].like(1.0)});
  if (x.size() == 2)
    mark::OperandFormats::set(
        product.getDefiningOp(),
        rounder.getArrayAttr({step.terms.formats[0], step.terms.formats[1]}));
  return product;
}

Value fmt::emitTreeStep(const UnitStep &step, Value sum) {
  SiteBuilder &rounder = step.rounder;
  FormatAttr format = getFormatOf(sum.getType());
  Values parts;
  for (unsigned offset : llvm::seq(step.unit.block))
    parts.push_back(emitMultiply(
        step, step.readPadded(step.getIndex(offset), rounder.getF32Type()),
        format));
  for (size_t next = 0; next + 1 < parts.size(); next += 2)
    parts.push_back(
        rounder.emit<AddOp>(format, "pair", {parts[next], parts[next + 1]}));
  return rounder.emit<AddOp>(format, "accumulate", {sum, parts.back()});
}

Value fmt::emitPairs(const UnitStep &step, Value sum) {
  auto [rounder, unit, terms, begin, end, isWhole] = step;
  FormatAttr format = getFormatOf(sum.getType());
  Type f32 = rounder.getF32Type();
  auto multiply = [&](Value position) {
    return emitMultiply(step, step.readFactors(position, f32), format);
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
