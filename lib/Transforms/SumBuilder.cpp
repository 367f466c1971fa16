//===- SumBuilder.cpp - A sum, as its accumulator adds it -----------------===//

#include "SumBuilder.h"

#include "Scalars.h"
#include "Units.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include <numeric>

using namespace mlir;
using namespace mlir::fmt;

using Values = SmallVector<Value>;

bool fmt::hasExplicitForm(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured && ExplicitLoops::isSupported(structured);
}

/// The input of `op` whose elements are `factor`, or null.
static OpOperand *findInput(linalg::LinalgOp op, Value factor) {
  while (isa_and_present<arith::ExtFOp>(factor.getDefiningOp()))
    factor = factor.getDefiningOp()->getOperand(0);
  auto argument = dyn_cast<BlockArgument>(factor);
  return argument && argument.getOwner() == op.getBlock()
             ? op.getMatchingOpOperand(argument)
             : nullptr;
}

/// The mode of the op's unit that takes the scales of its blocks, if it has
/// one.
static std::optional<Accumulator> findScaledUnit(const ModelOp &model) {
  if (model.inputs.size() != 2)
    return std::nullopt;
  const auto *lhs = std::get_if<BlockFormat>(model.inputs[0]);
  const auto *rhs = std::get_if<BlockFormat>(model.inputs[1]);
  if (!lhs || !rhs || !canSplit(*lhs) || !canSplit(*rhs))
    return std::nullopt;
  return resolveScaledUnit(*model.rule->accumulate, *lhs, *rhs);
}

bool fmt::takesElements(const ModelOp &model, Operation *op, OpOperand &input,
                        const BlockFormat &format) {
  const std::optional<Accumulator> &accumulator = model.rule->accumulate;
  std::optional<Sum> sum = matchSum(op);
  if (!accumulator || !canSplit(format) || !sum || !sum->rhs ||
      !hasExplicitForm(op))
    return false;
  auto structured = cast<linalg::LinalgOp>(op);
  OpOperand *lhs = findInput(structured, sum->lhs);
  OpOperand *rhs = findInput(structured, sum->rhs);
  if (!lhs || !rhs || lhs == rhs || (lhs != &input && rhs != &input))
    return false;
  if (format.block == BlockFormat::kWholeTensor)
    return accumulator->rescale || accumulator->isUnit();
  // A block must be a run of the sum's terms.
  auto hasRuns = [&](OpOperand *factor) {
    return getBlockDim(model.opClass, *factor).has_value();
  };
  return structured.getNumReductionLoops() == 1 && hasRuns(lhs) &&
         hasRuns(rhs) && (accumulator->rescale || findScaledUnit(model));
}

SumBuilder::SumBuilder(SiteBuilder &rounder, linalg::LinalgOp op, Sum sum,
                       Accumulator accumulator, ArrayRef<ScaledInput> scaled)
    : rounder(rounder), op(op), sum(std::move(sum)),
      accumulator(std::move(accumulator)), loops(rounder, op) {
  for (const ScaledInput &input : scaled) {
    tensorScales.append(input.scales.ofTensor);
    if (!input.scales.ofBlocks)
      continue;
    blocked.push_back(&input);
    if (input.format->block != BlockFormat::kWholeRow)
      run = std::gcd<int64_t>(run, input.format->block);
  }
  if (blocked.size() == 2 &&
      blocked[0]->format->rows > blocked[1]->format->rows)
    std::swap(blocked[0], blocked[1]);
}

LogicalResult SumBuilder::checkRescale(const ModelOp &model) {
  for (auto [uses, format] : llvm::zip(getInputs(op), model.inputs))
    if (const auto *blocks = std::get_if<BlockFormat>(format);
        blocks && !takesElements(model, op, *uses.front(), *blocks))
      return rounder.emitError()
             << "'rescale' cannot apply the scales of '" << blocks->name
             << "' to this sum: "
             << (canSplit(*blocks)
                     ? "it is no product of two matrices"
                     : "that format has 'flatten', or a step 'value'");
  if (blocked.empty() && tensorScales.empty() && model.inputs.empty())
    return rounder.emitError() << "'rescale' needs block formats as 'inputs'";
  return success();
}

LogicalResult SumBuilder::resolve(const ModelOp &model) {
  if (accumulator.rescale && failed(checkRescale(model)))
    return failure();
  if (!accumulator.isUnit())
    return success();
  // A unit reads each term twice, which would count its roundings twice.
  if (holdsTarget(op))
    return rounder.emitError()
           << "a unit cannot compute its factors inside the sum; compute them "
              "in an op of their own";

  SmallVector<SmallVector<OpOperand *, 1>> inputs = getInputs(op);
  SmallVector<Format, 2> named;
  bool hasBlockScales = false;
  for (Value factor : {sum.lhs, sum.rhs}) {
    if (!factor)
      continue;
    FormatAttr format = Sources(factor).getFormat();
    factorFormats.push_back(format ? format : getNativeFormat(factor));
    named.push_back(factorFormats.back().getFormat());
    for (auto [uses, inputFormat] : llvm::zip(inputs, model.inputs))
      if (const auto *blocks = std::get_if<BlockFormat>(inputFormat);
          blocks && uses.front() == findInput(op, factor)) {
        named.back() = blocks->element;
        hasBlockScales |=
            blocks->block != BlockFormat::kWholeTensor && blocked.empty();
      }
  }
  llvm::Expected<Accumulator> unit =
      blocked.empty() || accumulator.rescale
          ? resolveUnit(accumulator, named.front(), named.back())
          : findScaledUnit(model).value();
  if (!unit)
    return rounder.emitError() << llvm::toString(unit.takeError());
  if (hasBlockScales && accumulator.kind == Accumulator::Kind::NamedUnit)
    for (auto parameter :
         {AccumulatorParameter::Block, AccumulatorParameter::Align})
      unit->origins[parameter] = {
          Provenance::Assumed,
          "as for the elements alone; no recording shows block scales"};
  accumulator = std::move(*unit);
  return checkUnit(rounder, accumulator, factorFormats);
}

SmallVector<Value, 2> SumBuilder::readFactors(ValueRange point) {
  IRMapping mapping = loops.bindArguments(point, {});
  // An op whose result is mapped is not cloned.
  for (Operation *step : sum.ops)
    mapping.map(step->getResults(), step->getResults());
  loops.cloneBody(point, mapping);
  SmallVector<Value, 2> factors{mapping.lookupOrDefault(sum.lhs)};
  if (sum.subtracts)
    factors.front() = arith::NegFOp::create(rounder, factors.front());
  if (sum.rhs)
    factors.push_back(mapping.lookupOrDefault(sum.rhs));
  return factors;
}

Value SumBuilder::addTerm(ValueRange point, Value running) {
  FormatAttr format = getFormatOf(running.getType());
  SmallVector<Value, 2> x = readFactors(point);
  if (x.size() == 2 && !accumulator.product)
    return rounder.emit<FmaOp>(format, "accumulate", {x[0], x[1], running});
  Value term = x.front();
  if (x.size() == 2)
    term = rounder.emit<MulOp>(rounder.getAttr(*accumulator.product), "product",
                               x);
  return rounder.emit<AddOp>(format, "accumulate", {running, term});
}

bool SumBuilder::isMultipleOf(int64_t size) const {
  std::optional<int64_t> count = getConstantIntValue(length);
  return count && *count % size == 0;
}

Value SumBuilder::addRange(Value begin, Value end, Value running) {
  if (!accumulator.isUnit()) {
    auto step = [&](Value position, ValueRange carried) -> Values {
      return {addTerm(loops.delinearize(position), carried.front())};
    };
    return buildLoop(rounder, begin, end, 1, running, step).front();
  }
  unsigned size = accumulator.kind == Accumulator::Kind::PairwiseDot
                      ? 2
                      : accumulator.block;
  auto read = [&](Value position) {
    return readFactors(loops.delinearize(position));
  };
  auto readScales = [&](Value position) {
    return SmallVector<Value, 2>{readScale(*blocked[0], position),
                                 readScale(*blocked[1], position)};
  };
  Terms terms{read, factorFormats};
  SmallVector<FormatAttr, 2> scaleFormats;
  if (!blocked.empty() && !accumulator.rescale) {
    for (const ScaledInput *input : blocked)
      scaleFormats.push_back(rounder.getAttr(input->format->scale));
    terms = {read, factorFormats, readScales, scaleFormats};
  }
  int64_t part = accumulator.rescale ? run : accumulator.chunk;
  return emitUnitSum(rounder, accumulator, terms, begin, end,
                     isMultipleOf(size) && part % size == 0, running);
}

Value SumBuilder::buildZero(const Format &format) {
  FormatAttr attr = rounder.getAttr(format);
  return rounder.retype(
      arith::ConstantOp::create(rounder,
                                rounder.getZeroAttr(attr.getCarrierType())),
      attr);
}

Value SumBuilder::addAll(Value initial) {
  if (!accumulator.isUnit() && !accumulator.chunk) {
    auto step = [&](ValueRange point, ValueRange carried) -> Values {
      return {addTerm(point, carried.front())};
    };
    return loops.buildNest(initial, step).front();
  }
  Value begin = arith::ConstantIndexOp::create(rounder, 0);
  Value end = getValueOrCreateConstantIndexOp(rounder, op.getLoc(), length);
  if (!accumulator.chunk)
    return addRange(begin, end, initial);
  auto addChunk = [&](Value first, Value last, Value running) {
    Value part = addRange(first, last, buildZero(accumulator.format));
    return rounder.emit<AddOp>(getFormatOf(running.getType()), "outer",
                               {running, part});
  };
  return buildRuns(rounder, begin, end, accumulator.chunk,
                   isMultipleOf(accumulator.chunk), initial, addChunk);
}

/// The scale of the block of `input` that has the term at `position`, in f32.
Value SumBuilder::readScale(const ScaledInput &input, Value position) {
  Expr term(rounder, position);
  unsigned size = input.format->block;
  Value block = size == BlockFormat::kWholeRow
                    ? term.like(0)
                    : term.apply<arith::DivUIOp>(size);
  return rounder.convert(loops.read(*input.use, block, input.scales.ofBlocks),
                         rounder.getF32Type());
}

/// The sum of some products of elements, from zero, in f32.
Expr SumBuilder::addElements(Value begin, Value end) {
  Type f32 = rounder.getF32Type();
  if (accumulator.kind != Accumulator::Kind::Plain)
    return {rounder,
            rounder.convert(addRange(begin, end, buildZero(accumulator.format)),
                            f32)};
  auto step = [&](Value position, ValueRange carried) -> Values {
    SmallVector<Value, 2> x = readFactors(loops.delinearize(position));
    Expr lhs(rounder, rounder.convert(x.front(), f32));
    return {lhs.apply<math::FmaOp>(
        x.size() == 2 ? Expr(rounder, rounder.convert(x[1], f32))
                      : lhs.like(1.0),
        Expr(rounder, carried.front()))};
  };
  Value zero = arith::ConstantOp::create(rounder, rounder.getZeroAttr(f32));
  return {rounder, buildLoop(rounder, begin, end, 1, zero, step).front()};
}

Expr SumBuilder::addBlocks() {
  Value begin = arith::ConstantIndexOp::create(rounder, 0);
  Value end = getValueOrCreateConstantIndexOp(rounder, op.getLoc(), length);
  if (blocked.empty())
    return addElements(begin, end);
  auto addBlock = [&](Value first, Value last, Value total) -> Value {
    Expr part = addElements(first, last);
    Expr scale(rounder, readScale(*blocked.back(), first));
    if (blocked.size() == 2) {
      Expr &scaled = accumulator.rescale == Rescale::Product ? scale : part;
      scaled = scaled * Expr(rounder, readScale(*blocked.front(), first));
    }
    return part.apply<math::FmaOp>(scale, Expr(rounder, total));
  };
  Value zero = arith::ConstantOp::create(rounder, rounder.getF32FloatAttr(0));
  return {rounder, run == 0 ? addBlock(begin, end, zero)
                            : buildRuns(rounder, begin, end, run,
                                        isMultipleOf(run), zero, addBlock)};
}

/// As in the epilogue of a GPU kernel, the initial value comes last.
Expr SumBuilder::applyTensorScales(Expr total) {
  Type type = total.getElementType();
  Expr factor = total.like(1.0);
  for (Value scale : tensorScales) {
    Value element = tensor::ExtractOp::create(rounder, scale, ValueRange());
    Expr &scaled = accumulator.rescale == Rescale::InTurn ? total : factor;
    scaled = scaled * Expr(rounder, rounder.convert(element, type));
  }
  return total * factor +
         Expr(rounder,
              rounder.convert(loops.read(*op.getDpsInitOperand(0)), type));
}

Operation *SumBuilder::build() {
  length = loops.getReductionLength();
  const Format &format = accumulator.getResultFormat();
  auto type = FmtFloatType::get(rounder.getAttr(format));
  Type carrier = type.getFormat().getCarrierType();
  OpOperand &init = *op.getDpsInitOperand(0);
  if (accumulator.rescale)
    return loops.create(rounder.getF32Type(), [&]() -> Values {
      Value total = applyTensorScales(addBlocks());
      // Its one site shows what the sums came to, and how they were made.
      if (accumulator.kind == Accumulator::Kind::Plain)
        total = rounder.emit<QuantizeOp>(type.getFormat(), "accumulate", total);
      return {rounder.convert(total, rounder.getF32Type())};
    });
  if (tensorScales.empty()) {
    Value initial = rounder.convert(init.get(), type, "initial");
    return loops.create(type, [&]() -> Values {
      return {addAll(loops.read(init, {}, initial))};
    });
  }
  return loops.create(carrier, [&]() -> Values {
    return {applyTensorScales(
        {rounder, rounder.convert(addAll(buildZero(format)), carrier)})};
  });
}
