//===- MoveIntoBodies.cpp - Moving arithmetic into linalg bodies ----------===//

#include "fmt-mlir/Numerics/Expand.h"

#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FastMath.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/FmtOps.h"
#include "fmt-mlir/Numerics/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_MOVEINTOBODIESPASS
#include "fmt-mlir/Numerics/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Unlike upstream's pattern this keeps the op's properties, and never writes
/// into an operand.
static LogicalResult wrapInGeneric(RewriterBase &rewriter, Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type)
    return emitError(op->getLoc()) << "expected a tensor with a rank, but got "
                                   << op->getResult(0).getType();
  Location loc = op->getLoc();
  SmallVector<Value> inputs = llvm::filter_to_vector(
      op->getOperands(), [](Value v) { return isa<TensorType>(v.getType()); });
  SmallVector<Value> dynamicSizes, outputs;
  for (int64_t dim = 0; dim < type.getRank(); ++dim)
    if (type.isDynamicDim(dim))
      dynamicSizes.push_back(
          tensor::DimOp::create(rewriter, loc, inputs.front(), dim));
  for (Type result : op->getResultTypes())
    outputs.push_back(
        tensor::EmptyOp::create(rewriter, loc, result, dynamicSizes));

  rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, op->getResultTypes(), inputs, outputs,
      SmallVector<AffineMap>(inputs.size() + outputs.size(),
                             rewriter.getMultiDimIdentityMap(type.getRank())),
      SmallVector<utils::IteratorType>(type.getRank(),
                                       utils::IteratorType::parallel),
      [&](OpBuilder &builder, Location, ValueRange arguments) {
        IRMapping mapping;
        mapping.map(inputs, arguments);
        Operation *scalar = builder.clone(*op, mapping);
        for (Value result : scalar->getResults())
          result.setType(getElementTypeOrSelf(result));
        linalg::YieldOp::create(builder, loc, scalar->getResults());
      });
  return success();
}

/// Turns `sum + a * b` into an fma, where `sum` is a reduction's accumulator.
static void useFma(RewriterBase &rewriter, linalg::GenericOp op) {
  for (BlockArgument sum : op.getRegionOutputArgs()) {
    if (!sum.hasOneUse() || !isa<arith::AddFOp>(*sum.user_begin()))
      continue;
    Operation *add = *sum.user_begin();
    auto product = add->getOperand(1 - sum.use_begin()->getOperandNumber())
                       .getDefiningOp<arith::MulFOp>();
    if (!product || !product->hasOneUse() ||
        product->getBlock() != add->getBlock())
      continue;
    rewriter.setInsertionPoint(add);
    rewriter.replaceOpWithNewOp<math::FmaOp>(add, product.getLhs(),
                                             product.getRhs(), sum);
    rewriter.eraseOp(product);
  }
}

static bool computesOnTensors(Operation *op) {
  return OpTrait::hasElementwiseMappableTraits(op) &&
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

static bool containsRounding(Operation *op) {
  return anyOp(op, llvm::IsaPred<RoundingOpInterface>);
}

/// Whether the body of `op` only passes an operand on. Later passes may change
/// any other, and that of a named op would then be lost in print.
static bool onlyForwards(linalg::LinalgOp op) {
  return op.getBlock()->without_terminator().empty();
}

LogicalResult fmt::moveIntoBody(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (computesOnTensors(op))
    return wrapInGeneric(rewriter, op);
  if (auto generate = dyn_cast<tensor::GenerateOp>(op);
      generate && containsRounding(op))
    return linalg::rewriteInDestinationPassingStyle(rewriter, generate);

  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return success();
  bool reduces = structured.getNumReductionLoops() > 0;
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic && (reduces || containsRounding(op))) {
    FailureOr<linalg::GenericOp> generalized =
        linalg::generalizeNamedOp(rewriter, structured);
    if (failed(generalized))
      return emitError(op->getLoc()) << "cannot rewrite '" << op->getName()
                                     << "'; write it as a linalg.generic";
    generic = *generalized;
  }
  if (reduces)
    useFma(rewriter, generic);
  return success();
}

LogicalResult fmt::moveArithmeticIntoBodies(ModuleOp module) {
  dropFastMathFlags(module);
  IRRewriter rewriter(module.getContext());
  WalkResult result = module.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto named = dyn_cast<linalg::LinalgOp>(op);
        named && !onlyForwards(named))
      if (auto generic = linalg::generalizeNamedOp(rewriter, named);
          succeeded(generic))
        op = *generic;
    return WalkResult(moveIntoBody(rewriter, op));
  });
  return failure(result.wasInterrupted());
}

LogicalResult fmt::verifyArithmeticIsScalar(ModuleOp module) {
  auto visit = [](Operation *op) -> WalkResult {
    if (!computesOnTensors(op))
      return success();
    return emitError(op->getLoc())
           << "this pass takes '" << op->getName()
           << "' only on scalars; run --fmt-move-into-bodies first";
  };
  return failure(module.walk(visit).wasInterrupted());
}

namespace {
struct MoveIntoBodiesPass
    : fmt::impl::MoveIntoBodiesPassBase<MoveIntoBodiesPass> {
  void runOnOperation() override {
    if (failed(moveArithmeticIntoBodies(getOperation())))
      signalPassFailure();
  }
};
} // namespace
