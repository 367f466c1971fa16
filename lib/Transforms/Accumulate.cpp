//===- Accumulate.cpp - How a reduction adds up ---------------------------===//

#include "Accumulate.h"

#include "Scalars.h"
#include "Units.h"
#include "fmt-mlir/Dialect/ExplicitLoops.h"
#include "fmt-mlir/Transforms/Sites.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

using Values = SmallVector<Value>;

static bool isUnit(const Accumulator &accumulator) {
  return accumulator.kind != Accumulator::Kind::Sequential;
}

/// The parameters of an accumulator that is more than a format, by name.
static std::vector<Setting> getSettings(const Accumulator &accumulator) {
  using enum AccumulatorParameter;
  std::vector<Setting> settings;
  auto add = [&](AccumulatorParameter parameter, const Twine &value) {
    auto origin = accumulator.origins.find(parameter);
    settings.push_back(
        {toKeyword(parameter).str(), value.str(),
         origin == accumulator.origins.end() ? Origin() : origin->second});
  };
  if (accumulator.block) {
    add(Align, Twine(accumulator.align));
    add(Block, Twine(accumulator.block));
  }
  if (accumulator.chunk)
    add(Chunk, Twine(accumulator.chunk));
  if (isUnit(accumulator))
    add(FlushInputs, accumulator.flushInputs ? "true" : "false");
  if (!settings.empty() || !accumulator.origins.empty())
    add(Format, accumulator.format.name);
  if (accumulator.outer)
    add(Outer, accumulator.outer->name);
  if (accumulator.product)
    add(Product, accumulator.product->name);
  if (!accumulator.unit.empty())
    add(Unit, accumulator.unit);
  return settings;
}

static bool hasExplicitForm(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured && ExplicitLoops::isSupported(structured);
}

static Operation *replace(Operation *op, Operation *replacement) {
  mark::Emulated::set(replacement);
  op->replaceAllUsesWith(replacement);
  op->erase();
  return replacement;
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

bool fmt::takesElements(const Accumulator &accumulator, Operation *op,
                        OpOperand &input) {
  std::optional<Sum> sum = matchSum(op);
  if (!isUnit(accumulator) || !sum || !sum->rhs || !hasExplicitForm(op))
    return false;
  auto structured = cast<linalg::LinalgOp>(op);
  OpOperand *lhs = findInput(structured, sum->lhs);
  OpOperand *rhs = findInput(structured, sum->rhs);
  return lhs && rhs && lhs != rhs && (lhs == &input || rhs == &input);
}

//===----------------------------------------------------------------------===//
// Sums
//===----------------------------------------------------------------------===//

namespace {
class SumBuilder {
public:
  SumBuilder(SiteBuilder &rounder, linalg::LinalgOp op, Sum sum,
             Accumulator accumulator)
      : rounder(rounder), op(op), sum(std::move(sum)),
        accumulator(std::move(accumulator)), loops(rounder, op) {}

  /// Finds the formats of the factors, and the unit for them.
  LogicalResult resolve(ArrayRef<const AnyFormat *> inputFormats);
  Operation *build(ValueRange scales);
  const Accumulator &getAccumulator() const { return accumulator; }

private:
  SmallVector<Value, 2> readFactors(ValueRange point);
  Value addTerm(ValueRange point, Value running);
  Value addRange(Value begin, Value end, Value running);
  Value addAll(Value initial);
  Value buildZero(const Format &format);
  bool isMultipleOf(int64_t size) const;

  SiteBuilder &rounder;
  linalg::LinalgOp op;
  Sum sum;
  Accumulator accumulator;
  ExplicitLoops loops;
  SmallVector<FormatAttr, 2> factorFormats;
  OpFoldResult length;
};
} // namespace

LogicalResult SumBuilder::resolve(ArrayRef<const AnyFormat *> inputFormats) {
  if (!isUnit(accumulator))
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
    for (auto [uses, inputFormat] : llvm::zip(inputs, inputFormats))
      if (const auto *blocks = std::get_if<BlockFormat>(inputFormat);
          blocks && uses.front() == findInput(op, factor)) {
        named.back() = blocks->element;
        hasBlockScales |= blocks->block != BlockFormat::kWholeTensor;
      }
  }
  llvm::Expected<Accumulator> unit =
      resolveUnit(accumulator, named.front(), named.back());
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
  if (!isUnit(accumulator)) {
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
  return emitUnitSum(rounder, accumulator, {read, factorFormats}, begin, end,
                     isMultipleOf(size) && accumulator.chunk % size == 0,
                     running);
}

Value SumBuilder::buildZero(const Format &format) {
  FormatAttr attr = rounder.getAttr(format);
  return rounder.retype(
      arith::ConstantOp::create(rounder,
                                rounder.getZeroAttr(attr.getCarrierType())),
      attr);
}

Value SumBuilder::addAll(Value initial) {
  if (!isUnit(accumulator) && !accumulator.chunk) {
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

Operation *SumBuilder::build(ValueRange scales) {
  length = loops.getReductionLength();
  const Format &format = accumulator.getResultFormat();
  auto type = FmtFloatType::get(rounder.getAttr(format));
  Type carrier = type.getFormat().getCarrierType();
  OpOperand &init = *op.getDpsInitOperand(0);
  if (scales.empty()) {
    Value initial = rounder.convert(init.get(), type, "initial");
    return loops.create(type, [&]() -> Values {
      return {addAll(loops.read(init, {}, initial))};
    });
  }
  // As in the epilogue of a GPU kernel, the initial value comes last.
  return loops.create(carrier, [&]() -> Values {
    Expr total(rounder, rounder.convert(addAll(buildZero(format)), carrier));
    Expr factor = total.like(1.0);
    for (Value scale : scales) {
      Value element = tensor::ExtractOp::create(rounder, scale, ValueRange());
      factor = factor * Expr(rounder, rounder.convert(element, carrier));
    }
    return {total * factor +
            Expr(rounder, rounder.convert(loops.read(init), carrier))};
  });
}

//===----------------------------------------------------------------------===//
// Other reductions
//===----------------------------------------------------------------------===//

/// Rounds each step of a reduction that keeps its own loops and body.
static void setAccumulateTargets(SiteBuilder &rounder, Operation *op,
                                 const Accumulator &accumulator) {
  FormatAttr format = rounder.getAttr(accumulator.getResultFormat());
  if (isUnit(accumulator) || accumulator.chunk)
    rounder.emitWarning()
        << "chunks and units apply only to plain sums and contractions, so "
           "this reduction rounds each step to '"
        << format.getName() << "'";
  for (Operation *step : getAccumulatingOps(op))
    setTarget(step, format, "accumulate");

  // The running values must not pass through a narrower type.
  FloatType carrier = format.getCarrierType();
  widenTypes(rounder, op, [&](Type type) -> Type {
    auto own = dyn_cast<FloatType>(type);
    return own && own.getWidth() < carrier.getWidth() ? carrier : type;
  });
  for (OpOperand &operand : op->getOpOperands())
    if (isInitialValue(operand))
      operand.set(
          rounder.convert(rounder.round(operand.get(), format, "initial"),
                          getElementTypeOrSelf(operand.get())));
}

static Operation *buildInOrder(SiteBuilder &rounder, linalg::LinalgOp op) {
  ExplicitLoops loops(rounder, op);
  auto step = [&](ValueRange point, ValueRange carried) {
    IRMapping mapping = loops.bindArguments(point, carried);
    return loops.cloneBody(point, mapping);
  };
  return loops.create(ValueRange(op.getRegionOutputArgs()).getTypes(), [&] {
    Values inits;
    for (OpOperand &init : op.getDpsInitsMutable())
      inits.push_back(loops.read(init));
    return loops.buildNest(inits, step);
  });
}

FailureOr<Operation *> fmt::accumulate(SiteBuilder &rounder, Operation *op,
                                       const ModelOp &model,
                                       ValueRange scales) {
  const Accumulator *accumulator =
      model.rule && model.rule->accumulate ? &*model.rule->accumulate : nullptr;
  rounder.setInsertionPoint(op);
  std::optional<Sum> sum = matchSum(op);
  if (accumulator && sum && hasExplicitForm(op)) {
    SumBuilder builder(rounder, cast<linalg::LinalgOp>(op), *sum, *accumulator);
    if (failed(builder.resolve(model.inputs)))
      return failure();
    Operation *ordered = builder.build(scales);
    if (std::vector<Setting> settings = getSettings(builder.getAccumulator());
        !settings.empty())
      mark::Accumulator::set(ordered,
                             writeSettings(op->getContext(), settings));
    return replace(op, ordered);
  }
  if (accumulator)
    setAccumulateTargets(rounder, op, *accumulator);
  if (!hasExplicitForm(op))
    return op;
  return replace(op, buildInOrder(rounder, cast<linalg::LinalgOp>(op)));
}
