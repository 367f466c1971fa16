//===- ExpandRoundings.cpp - From the dialect to fmt.round ----------------===//

#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Numerics/Expand.h"

#include "Rounding/ExactArithmetic.h"
#include "Rounding/RandomBits.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Numerics/Emitters.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/TypeSwitch.h"
#include <cmath>

namespace mlir::fmt {
#define GEN_PASS_DEF_EXPANDROUNDINGSPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

void fmt::getExpansionDialects(DialectRegistry &registry) {
  registry
      .insert<affine::AffineDialect, arith::ArithDialect, FmtDialect,
              func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
              scf::SCFDialect, tensor::TensorDialect, vector::VectorDialect>();
}

/// A format that holds every value of each float operand of `op`.
static SmallVector<FloatSpec> getOperandValues(Operation *op) {
  auto hints = mark::OperandFormats::get(op);
  SmallVector<FloatSpec> specs;
  for (auto [index, type] : llvm::enumerate(op->getOperandTypes())) {
    FormatAttr format = getFormatOf(type);
    if (!format && hints && index < hints.size())
      format = dyn_cast<FormatAttr>(hints[index]);
    if (format)
      specs.push_back(format.getSpec());
    else if (auto builtin = dyn_cast<FloatType>(getElementTypeOrSelf(type)))
      specs.push_back(*FloatSpec::get(builtin.getFloatSemantics()));
  }
  return specs;
}

/// The value of `x`, which may have any float type, in f32 or f64.
static Expr emitWidened(ImplicitLocOpBuilder &builder, Value x) {
  if (FormatAttr format = getFormatOf(x.getType()))
    return {
        builder,
        DequantizeOp::create(
            builder, withElementType(x.getType(), format.getCarrierType()), x)};
  Expr builtin(builder, x);
  return builtin.getWidth() < 32 ? builtin.resize(builder.getF32Type())
                                 : builtin;
}

static ExactResult emitExactResult(ImplicitLocOpBuilder &builder,
                                   RoundingOpInterface op) {
  FloatSpec target = op.getFormat().getSpec();
  if (auto quantize = dyn_cast<QuantizeOp>(*op)) {
    Value input = quantize.getInput();
    if (getElementTypeOrSelf(input).isInteger())
      return emitExactInteger({builder, input}, quantize.getIsUnsigned());
    return {emitWidened(builder, input), {}};
  }

  SmallVector<ExactOperand> x;
  for (auto [operand, values] :
       llvm::zip_equal(op->getOperands(), getOperandValues(op)))
    x.push_back({emitWidened(builder, operand), values});
  return TypeSwitch<Operation *, ExactResult>(op)
      .Case([&](AddOp) { return emitExactSum(target, x[0], x[1]); })
      .Case([&](SubOp) {
        return emitExactSum(target, x[0], {-x[1].value, x[1].values});
      })
      .Case([&](MulOp) { return emitExactProduct(x[0], x[1]); })
      .Case([&](DivOp) { return emitExactQuotient(x[0], x[1]); })
      .Case([&](SqrtOp) { return emitExactRoot(x[0]); })
      .Case([&](FmaOp) { return emitExactFma(target, x[0], x[1], x[2]); })
      .DefaultUnreachable("unknown rounding op");
}

/// The value whose rounding by `op` gives the result and counts of `exact`.
static FailureOr<Expr> emitRoundable(ImplicitLocOpBuilder &builder,
                                     RoundingOpInterface op,
                                     const ExactResult &exact) {
  FloatSpec target = op.getFormat().getSpec();
  if (!exact.error || hasSpareBitsInDouble(target))
    return exact.roundToOdd();
  if (target != FloatSpec::get(APFloat::IEEEdouble()))
    return emitError(op.getLoc())
           << "cannot round this exactly to '" << op.getFormat().getName()
           << "': apart from f64 itself, a format may have at most 50 mantissa "
              "and random bits together here";

  // The FPU has already rounded, so fmt.round will see nothing to count.
  if (std::optional<uint64_t> site = op.getSite()) {
    Expr isInexact = exact.error.ne(0);
    Expr magnitude = exact.nearest.apply<math::AbsFOp>();
    auto tally = [&](Count count, Expr happens) {
      TallyOp::create(builder, happens, *site, static_cast<uint64_t>(count));
    };
    tally(Count::Inexact, isInexact);
    tally(Count::Underflow, isInexact & magnitude.eq(0));
    tally(Count::Overflow, isInexact & magnitude.eq(HUGE_VAL));
  }
  return exact.nearest;
}

/// Rewrites `op` as arithmetic and a fmt.round, in the carrier type.
static LogicalResult expandRounding(RoundingOpInterface op,
                                    std::optional<RandomBits> &randomBits) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  FormatAttr format = op.getFormat();
  FailureOr<Expr> input =
      emitRoundable(builder, op, emitExactResult(builder, op));
  FailureOr<Expr> random = Expr();
  if (format.getSpec().isStochastic())
    random = randomBits->emit(builder, op);
  if (failed(input) || failed(random))
    return failure();

  // The result keeps its !fmt.float for now, which tells its users its values.
  auto round = RoundOp::create(builder, op->getResult(0).getType(), *input,
                               *random, format, nullptr, nullptr);
  round.setSite(op.getSite());
  op->replaceAllUsesWith(round);
  op.erase();
  return success();
}

/// Rewrites a conversion whose `!fmt.float` has become a carrier.
static void expandConversion(Operation *op, FormatAttr format) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Expr input(builder, op->getOperand(0));
  Type element = getElementTypeOrSelf(op->getResult(0));
  Value result;
  if (!isa<BitcastOp>(op))
    result = input.resize(element);
  else if (auto codeType = dyn_cast<IntegerType>(element))
    result = emitEncode(format, input, codeType,
                        /*keepsNaN=*/mark::Exact::isOn(op));
  else
    result = emitDecode(format, input);
  op->replaceAllUsesWith(ValueRange(result));
  op->erase();
}

static bool onlyRetypes(Operation *op) {
  return isa<QuantizeOp>(op) && mark::Exact::isOn(op) &&
         !getElementTypeOrSelf(op->getOperand(0)).isInteger();
}

static LogicalResult verifySite(Operation *op, std::optional<uint64_t> site,
                                uint64_t numSites) {
  if (!site || *site < numSites)
    return success();
  return emitError(op->getLoc())
         << "site " << *site << " is not among the " << numSites << " in '"
         << mark::Sites::kName << "'; run --fmt-instrument to number the sites";
}

LogicalResult fmt::expandToCarriers(ModuleOp module) {
  SmallVector<RoundingOpInterface> roundings;
  bool isStochastic = false;
  int64_t numSites = getNumCounterRows(module);
  if (!mark::Sites::isOn(module))
    module.walk([](TallyOp tally) { tally.erase(); });
  WalkResult found = module.walk([&](Operation *op) -> WalkResult {
    auto rounding = dyn_cast<RoundingOpInterface>(op);
    if (rounding && !isa<RoundOp>(op) && !onlyRetypes(op)) {
      roundings.push_back(rounding);
      isStochastic |= rounding.getFormat().getSpec().isStochastic();
    }
    return verifySite(op, getSiteOf(op), numSites);
  });
  if (found.wasInterrupted())
    return failure();

  std::optional<RandomBits> randomBits;
  if (isStochastic) {
    FailureOr<func::FuncOp> entry = getEntryFunction(module);
    if (failed(entry))
      return failure();
    randomBits.emplace(*entry);
    mark::AddedArguments::set(
        module,
        Builder(module).getStrArrayAttr({kSeedArgument, kCallNumberArgument}));
  }
  for (RoundingOpInterface op : roundings)
    if (failed(expandRounding(op, randomBits)))
      return failure();

  SmallVector<std::pair<Operation *, FormatAttr>> conversions;
  module.walk([&](Operation *op) {
    if (!isa<DequantizeOp, BitcastOp>(op) && !onlyRetypes(op))
      return;
    FormatAttr format = getFormatOf(op->getOperand(0).getType());
    conversions.emplace_back(
        op, format ? format : getFormatOf(op->getResult(0).getType()));
  });
  replaceElementTypes(module, [](Type type) -> Type {
    auto rounded = dyn_cast<FmtFloatType>(type);
    return rounded ? rounded.getFormat().getCarrierType() : nullptr;
  });
  for (auto [op, format] : conversions)
    expandConversion(op, format);
  return success();
}

LogicalResult fmt::verifyRoundsScalars(Operation *root) {
  auto visit = [](RoundingOpInterface op) -> WalkResult {
    if (isa<RoundOp>(op) && !isa<ShapedType>(op->getResult(0).getType()))
      return success();
    return emitError(op.getLoc())
           << "this pass takes only 'fmt.round' on "
              "scalars; run --fmt-expand-roundings first";
  };
  return failure(root->walk(visit).wasInterrupted());
}

namespace {
struct ExpandRoundingsPass
    : fmt::impl::ExpandRoundingsPassBase<ExpandRoundingsPass> {
  void runOnOperation() override {
    DefaultFloatEnvironment environment;
    if (failed(verifyArithmeticIsScalar(getOperation())) ||
        failed(expandToCarriers(getOperation())))
      signalPassFailure();
  }
};
} // namespace
