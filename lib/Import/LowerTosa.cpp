//===- LowerTosa.cpp - Import TOSA ----------------------------------------===//
//
// Upstream's pipeline canonicalizes, and its conversions fold each op before
// they lower it. Both evaluate float arithmetic, so only their patterns are
// used.
//
//===----------------------------------------------------------------------===//

#include "fmt-mlir/Dialect/Expr.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "fmt-mlir/Import/Passes.h"

#include "fmt-mlir/Dialect/Dialects.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Transforms/DialectConversion.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_LOWERTOSAPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static Operation *findTosaOp(ModuleOp module) {
  Operation *found = nullptr;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    // Constant shapes are dead once their users are lowered.
    if (!isa_and_present<tosa::TosaDialect>(op->getDialect()) ||
        isa<tosa::ConstShapeOp>(op))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

/// Whether the lowering of `op` has constants that are limits of its types, and
/// not numbers of the model. Exporters write a ReLU as a clamp up to a type's
/// maximum.
static bool usesTypeLimits(Operation *op) {
  if (auto clamp = dyn_cast<tosa::ClampOp>(op))
    return llvm::any_of(std::array{clamp.getMinVal(), clamp.getMaxVal()},
                        [](Attribute bound) {
                          auto number = dyn_cast<FloatAttr>(bound);
                          return number && number.getValue().isLargest();
                        });
  return isa<tosa::CastOp>(op) &&
         getElementTypeOrSelf(op->getOperand(0)).isFloat() &&
         getElementTypeOrSelf(op->getResult(0)).isInteger();
}

namespace {
/// Corrects what upstream's patterns build.
struct Corrector : RewriterBase::Listener {
  void notifyPatternBegin(const Pattern &, Operation *op) override {
    isExtreme = isa<tosa::ArgMaxOp, tosa::MaxPool2dOp, tosa::ReduceMaxOp,
                    tosa::ReduceMinOp>(op);
    isOneFunction = usesTypeLimits(op);
  }

  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (auto constant = dyn_cast<arith::ConstantFloatOp>(op);
        constant && isExtreme)
      widenIdentity(constant);
    if (isa<linalg::GenericOp>(op) && isOneFunction)
      mark::Function::set(op);
    if (auto size = dyn_cast<arith::MaxUIOp>(op);
        size && size.getType().isIndex())
      broadcastSizes.push_back(size);
  }

  /// A maximum or a minimum starts at the furthest finite value, which would
  /// count as an overflow of a narrower format. This makes it infinite.
  static void widenIdentity(arith::ConstantFloatOp constant) {
    APFloat value = constant.value();
    if (value.isLargest() && APFloat::semanticsHasInf(value.getSemantics()))
      constant.setValueAttr(FloatAttr::get(
          constant.getType(),
          APFloat::getInf(value.getSemantics(), value.isNegative())));
  }

  /// A broadcast takes the larger of two sizes, but 0 and 1 give 0.
  void allowEmptyBroadcasts() {
    for (arith::MaxUIOp size : broadcastSizes) {
      ImplicitLocOpBuilder builder(size.getLoc(), size);
      Expr lhs(builder, size.getLhs()), rhs(builder, size.getRhs());
      size.replaceAllUsesWith(Value(lhs.unless(lhs.eq(1), rhs)));
      size.erase();
    }
  }

  bool isExtreme = false, isOneFunction = false;
  SmallVector<arith::MaxUIOp> broadcastSizes;
};
} // namespace

static LogicalResult lowerTosa(ModuleOp module) {
  if (!findTosaOp(module))
    return success();

  MLIRContext *context = module.getContext();
  TypeConverter converter;
  tosa::populateTosaTypeConversion(converter);
  RewritePatternSet patterns(context);
  tosa::populateTosaDecomposeTransposeConv(context, patterns);
  tosa::populateTosaToLinalgNamedConversionPatterns(converter, &patterns, {});
  tosa::populateTosaToLinalgConversionPatterns(converter, &patterns);
  tosa::populateTosaToTensorConversionPatterns(converter, &patterns);
  tosa::populateTosaToArithConversionPatterns(&patterns);
  tosa::populateTosaRescaleToArithConversionPatterns(&patterns);
  tosa::populateTosaToSCFConversionPatterns(&patterns);

  // An op that is neither legal nor illegal is converted if a pattern fits.
  ConversionTarget target(*context);
  target.addLegalOp<tosa::ConstShapeOp>();
  for (Dialect *dialect : context->getLoadedDialects())
    if (!isa<tosa::TosaDialect>(dialect))
      target.addLegalDialect(dialect->getNamespace());
  Corrector corrector;
  ConversionConfig config;
  config.listener = &corrector;
  config.allowPatternRollback = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(
          applyPartialConversion(module, target, std::move(patterns), config)))
    return failure();

  corrector.allowEmptyBroadcasts();
  Operation *left = findTosaOp(module);
  if (!left)
    return success();
  bool isUnranked = llvm::any_of(
      llvm::concat<Value>(left->getOperands(), left->getResults()),
      [](Value value) { return isa<UnrankedTensorType>(value.getType()); });
  return emitError(left->getLoc())
         << "cannot import '" << left->getName() << "': "
         << (isUnranked ? "a tensor has no rank; run --tosa-infer-shapes first"
                        : "MLIR has no lowering to linalg for it with these "
                          "operands; replace it in the model");
}

namespace {
struct LowerTosaPass : fmt::impl::LowerTosaPassBase<LowerTosaPass> {
  void runOnOperation() override {
    if (failed(lowerTosa(getOperation())))
      signalPassFailure();
  }
};
} // namespace
