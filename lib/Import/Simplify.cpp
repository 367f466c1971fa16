//===- Simplify.cpp - Remove what exporters' lowerings leave --------------===//
//
// StableHLO's lowering to linalg keeps signed and unsigned integers behind
// casts, and computes the bodies of reductions on tensors of rank 0.
//
//===----------------------------------------------------------------------===//

#include "Builders.h"
#include "Steps.h"
#include "fmt-mlir/Dialect/Casts.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

//===----------------------------------------------------------------------===//
// Signless integers
//===----------------------------------------------------------------------===//

static bool isUnsigned(Type type) {
  return getElementTypeOrSelf(type).isUnsignedInteger();
}

static void markUnsignedValues(Operation *op) {
  Builder builder(op->getContext());
  if (auto function = dyn_cast<func::FuncOp>(op)) {
    for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
      if (isUnsigned(type))
        mark::Unsigned::setOnArgument(function, i, builder.getUnitAttr());
    for (auto [i, type] : llvm::enumerate(function.getResultTypes()))
      if (isUnsigned(type))
        mark::Unsigned::setOnResult(function, i, builder.getUnitAttr());
  } else if (!op->isRegistered()) {
    mark::UnsignedOperands::set(
        op, builder.getDenseBoolArrayAttr(
                llvm::map_to_vector(op->getOperandTypes(), isUnsigned)));
  }
}

LogicalResult fmt::makeIntegersSignless(ModuleOp module) {
  module.walk(markUnsignedValues);

  replaceElementTypes(module, [](Type type) -> Type {
    auto integer = dyn_cast<IntegerType>(type);
    return integer ? IntegerType::get(type.getContext(), integer.getWidth())
                   : nullptr;
  });

  WalkResult result = module.walk([](UnrealizedConversionCastOp cast) {
    if (!llvm::equal(cast.getOperandTypes(), cast.getResultTypes())) {
      emitError(cast.getLoc())
          << "cannot import an unfinished conversion from "
          << cast.getOperandTypes() << " to " << cast.getResultTypes()
          << "; run the exporter's lowering to its end";
      return WalkResult::interrupt();
    }
    cast.replaceAllUsesWith(cast.getOperands());
    cast.erase();
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

//===----------------------------------------------------------------------===//
// Scalar bodies
//===----------------------------------------------------------------------===//

static bool hasRankZero(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.getRank() == 0;
}

/// The element of a tensor of rank 0, if it can be had without reading memory.
static Value findElement(OpBuilder &builder, Value tensor) {
  if (auto elements = tensor.getDefiningOp<tensor::FromElementsOp>())
    return elements.getElements().front();
  DenseElementsAttr constant;
  if (matchPattern(tensor, m_Constant(&constant)) &&
      constant.getElementType().isIntOrIndexOrFloat())
    return arith::ConstantOp::create(builder, tensor.getLoc(),
                                     constant.getSplatValue<TypedAttr>());
  return {};
}

static void scalarize(tensor::ExtractOp op) {
  if (!hasRankZero(op.getTensor()))
    return;
  OpBuilder builder(op);
  if (Value element = findElement(builder, op.getTensor())) {
    op.replaceAllUsesWith(element);
    op.erase();
  }
}

/// Replaces a linalg op that has no loops with its body.
static void scalarize(linalg::LinalgOp op) {
  if (op.getNumLoops() != 0 || !op.hasPureTensorSemantics() ||
      llvm::any_of(op->getOperands(), [](Value operand) {
        return isa<ShapedType>(operand.getType()) && !hasRankZero(operand);
      }))
    return;

  ImplicitLocOpBuilder builder(op.getLoc(), op);
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    Value element = operand->get();
    if (hasRankZero(element)) {
      Value found = findElement(builder, element);
      element = found ? found : read(builder, element, {});
    }
    op.getMatchingBlockArgument(operand).replaceAllUsesWith(element);
  }
  Block &body = *op.getBlock();
  for (Operation &inner : llvm::make_early_inc_range(body.without_terminator()))
    inner.moveBefore(op);
  for (auto [result, yielded] :
       llvm::zip_equal(op->getResults(), body.back().getOperands()))
    result.replaceAllUsesWith(
        tensor::FromElementsOp::create(builder, result.getType(), yielded));
  op->erase();
}

void fmt::scalarizeBodies(ModuleOp module) {
  module.walk<WalkOrder::PreOrder>([](Operation *owner) {
    if (!isa<linalg::LinalgOp>(owner) && !mark::Reduction::isOn(owner) &&
        !mark::Move::isOn(owner))
      return WalkResult::advance();
    for (Region &region : owner->getRegions())
      region.walk([](Operation *op) {
        if (auto extract = dyn_cast<tensor::ExtractOp>(op))
          scalarize(extract);
        else if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
          scalarize(linalgOp);
      });
    return WalkResult::skip();
  });
}
