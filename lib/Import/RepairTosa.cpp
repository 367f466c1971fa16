//===- RepairTosa.cpp - TOSA ops that upstream's patterns get wrong -------===//

#include "fmt-mlir/Import/Passes.h"

#include "fmt-mlir/Dialect/Dialects.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_REPAIRTOSAPASS
#include "fmt-mlir/Import/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

/// Whether the patterns would take an unsigned operand or result for signed.
static bool losesSign(Operation *op) {
  auto isUnsigned = [](Type type) {
    return getElementTypeOrSelf(type).isUnsignedInteger();
  };
  if (isa<tosa::CastOp>(op)) {
    Type from = getElementTypeOrSelf(op->getOperand(0)),
         to = getElementTypeOrSelf(op->getResult(0));
    return from.isFloat()
               ? isUnsigned(to)
               : isUnsigned(from) && to.isInteger() &&
                     to.getIntOrFloatBitWidth() > from.getIntOrFloatBitWidth();
  }
  return isa<tosa::AbsOp, tosa::ArgMaxOp, tosa::AvgPool2dOp, tosa::ClampOp,
             tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp,
             tosa::GreaterEqualOp, tosa::GreaterOp, tosa::MatMulOp,
             tosa::MaximumOp, tosa::MinimumOp, tosa::MulOp, tosa::ReduceMaxOp,
             tosa::ReduceMinOp, tosa::ResizeOp, tosa::TableOp,
             tosa::TransposeConv2DOp>(op) &&
         llvm::any_of(op->getOperandTypes(), isUnsigned);
}

/// The patterns expect a result's type to state just those sizes that follow
/// from the operands' types.
static void inferResultType(InferShapedTypeOpInterface op) {
  if (op->getNumResults() != 1 || op->getNumRegions() != 0)
    return;
  Value result = op->getResult(0);
  auto stated = dyn_cast<RankedTensorType>(result.getType());
  SmallVector<ShapedTypeComponents, 1> inferred;
  if (!stated ||
      failed(op.inferReturnTypeComponents(
          op.getContext(), std::nullopt, op->getOperands(),
          op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
          op->getRegions(), inferred)) ||
      inferred.size() != 1 || !inferred.front().hasRank())
    return;
  SmallVector<int64_t> shape(inferred.front().getDims());
  if (failed(verifyCompatibleShape(shape, stated.getShape())))
    return;
  // These become reshapes, which need every size that is known.
  bool keepsStated = isa<tosa::ReshapeOp, tosa::TileOp>(op);
  for (auto [size, given] : llvm::zip_equal(shape, stated.getShape()))
    if (size < 0)
      size = keepsStated ? given : ShapedType::kDynamic;
  if (shape == stated.getShape())
    return;
  result.setType(stated.clone(shape));
  OpBuilder builder(op->getNextNode());
  auto original = tensor::CastOp::create(builder, op.getLoc(), stated, result);
  result.replaceAllUsesExcept(original, original);
}

/// `arith` has no cast between two float types of one width.
static void castThroughF32(tosa::CastOp op) {
  auto from = dyn_cast<FloatType>(getElementTypeOrSelf(op.getInput()));
  auto to = dyn_cast<FloatType>(getElementTypeOrSelf(op.getType()));
  if (!from || !to || from == to || from.getWidth() != to.getWidth())
    return;
  OpBuilder builder(op);
  op.getInputMutable().set(tosa::CastOp::create(
      builder, op.getLoc(), op.getInput().getType().clone(builder.getF32Type()),
      op.getInput()));
}

/// For a stride, the patterns pad the filter with zeros. An input that has
/// overflowed would then make NaNs of outputs that do not depend on it. This
/// puts the zeros between the inputs instead.
static void spreadInput(tosa::TransposeConv2DOp op) {
  auto type = dyn_cast<RankedTensorType>(op.getInput().getType());
  if (!type || !type.hasStaticShape() || type.getNumElements() == 0 ||
      !type.getElementType().isFloat() ||
      llvm::all_of(op.getStride(), [](int64_t step) { return step == 1; }))
    return;
  SmallVector<int64_t> shape(type.getShape());
  SmallVector<int64_t> strides{1, op.getStride()[0], op.getStride()[1], 1};
  for (auto [size, stride] : llvm::zip_equal(shape, strides))
    size = (size - 1) * stride + 1;

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value zero = arith::ConstantOp::create(
      builder, builder.getZeroAttr(type.getElementType()));
  Value zeros = tensor::SplatOp::create(builder, zero, type.clone(shape));
  MLIRContext *context = op.getContext();
  op.getInputMutable().set(tensor::InsertSliceOp::create(
      builder, op.getInput(), zeros,
      getAsIndexOpFoldResult(context, {0, 0, 0, 0}),
      getAsIndexOpFoldResult(context, type.getShape()),
      getAsIndexOpFoldResult(context, strides)));
  op.setStride({1, 1});
}

static LogicalResult repairTosa(ModuleOp module) {
  WalkResult result = module.walk([](Operation *op) -> WalkResult {
    if (!isa_and_present<tosa::TosaDialect>(op->getDialect()))
      return success();
    if (losesSign(op))
      return emitError(op->getLoc())
             << "cannot import '" << op->getName()
             << "': MLIR would take its unsigned integers for signed; convert "
                "them with tosa.rescale, or cast them to floats first";
    if (auto shaped = dyn_cast<InferShapedTypeOpInterface>(op))
      inferResultType(shaped);
    if (auto cast = dyn_cast<tosa::CastOp>(op))
      castThroughF32(cast);
    if (auto convolution = dyn_cast<tosa::TransposeConv2DOp>(op))
      spreadInput(convolution);
    return success();
  });
  return failure(result.wasInterrupted());
}

namespace {
struct RepairTosaPass : fmt::impl::RepairTosaPassBase<RepairTosaPass> {
  void runOnOperation() override {
    if (failed(repairTosa(getOperation())))
      signalPassFailure();
  }
};
} // namespace
