//===- Accumulate.cpp - How a reduction adds up ---------------------------===//

#include "Accumulate.h"

#include "Scalars.h"
#include "SumBuilder.h"
#include "fmt-mlir/Transforms/Sites.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

using Values = SmallVector<Value>;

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
  if (accumulator.align)
    add(Align, Twine(accumulator.align));
  if (accumulator.block)
    add(Block, Twine(accumulator.block));
  if (accumulator.chunk)
    add(Chunk, Twine(accumulator.chunk));
  if (accumulator.isUnit())
    add(FlushInputs, accumulator.flushInputs ? "true" : "false");
  if (accumulator.kind != Accumulator::Kind::Plain &&
      (!settings.empty() || !accumulator.origins.empty()))
    add(Format, accumulator.format.name);
  if (accumulator.outer)
    add(Outer, accumulator.outer->name);
  if (accumulator.product)
    add(Product, accumulator.product->name);
  if (accumulator.rescale)
    add(Rescale, toKeyword(*accumulator.rescale));
  if (!accumulator.unit.empty())
    add(Unit, accumulator.unit);
  return settings;
}

static Operation *replace(Operation *op, Operation *replacement) {
  mark::Emulated::set(replacement);
  op->replaceAllUsesWith(replacement);
  op->erase();
  return replacement;
}

/// Rounds each step of a reduction that keeps its own loops and body.
static void setAccumulateTargets(SiteBuilder &rounder, Operation *op,
                                 const Accumulator &accumulator) {
  FormatAttr format = rounder.getAttr(accumulator.getResultFormat());
  if (accumulator.isUnit() || accumulator.chunk)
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
                                       ArrayRef<ScaledInput> scaled) {
  const Accumulator *accumulator =
      model.rule && model.rule->accumulate ? &*model.rule->accumulate : nullptr;
  rounder.setInsertionPoint(op);
  std::optional<Sum> sum = matchSum(op);
  if (accumulator && sum && hasExplicitForm(op)) {
    SumBuilder builder(rounder, cast<linalg::LinalgOp>(op), *sum, *accumulator,
                       scaled);
    if (failed(builder.resolve(model)))
      return failure();
    Operation *ordered = builder.build();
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
